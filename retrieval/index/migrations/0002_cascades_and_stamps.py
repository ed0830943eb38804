from django.db import migrations

PARENTS = [
    ("index_generation", "collection_id", "retrieval_collection"),
    ("index_stamp", "collection_id", "retrieval_collection"),
    ("index_bundle", "generation_id", "index_generation"),
    ("index_segment", "generation_id", "index_generation"),
    ("index_segment", "version_id", "retrieval_documentversion"),
    ("index_passage", "segment_id", "index_segment"),
    ("index_embedding", "segment_id", "index_segment"),
    ("index_posting", "segment_id", "index_segment"),
    ("index_posting", "bundle_id", "index_bundle"),
]
# The time makes a stamp differ from those of another cluster, from which a backup may have come.
STAMPING = """
    CREATE FUNCTION stamp_for_{table}() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
        INSERT INTO index_stamp SELECT *, pg_current_xact_id() || ' ' || extract(epoch FROM now()) FROM ({collections}) changed
        ON CONFLICT (collection_id) DO UPDATE SET stamp = excluded.stamp WHERE index_stamp.stamp <> excluded.stamp;
        RETURN NULL;
    END $$;
    CREATE CONSTRAINT TRIGGER stamp AFTER INSERT OR UPDATE OR DELETE ON {table}
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION stamp_for_{table}()
"""
COLLECTIONS = {
    "retrieval_document": "SELECT id FROM retrieval_collection WHERE id IN (OLD.collection_id, NEW.collection_id)",
    "index_segment": "SELECT collection_id FROM index_generation WHERE id IN (OLD.generation_id, NEW.generation_id)",
}


class Migration(migrations.Migration):
    dependencies = [("index", "0001_initial")]
    operations = [
        migrations.RunSQL(
            [
                *(
                    f"ALTER TABLE {table} ADD FOREIGN KEY ({column}) REFERENCES {parent} ON DELETE CASCADE"
                    for table, column, parent in PARENTS
                ),
                # Packed entries hardly compress, and a question reads them all.
                "ALTER TABLE index_posting ALTER entries SET STORAGE EXTERNAL",
                *(STAMPING.format(table=table, collections=changed) for table, changed in COLLECTIONS.items()),
            ]
        )
    ]
