from django.db import migrations

PARENTS = [
    ("index_generation", "collection_id", "retrieval_collection"),
    ("index_bundle", "generation_id", "index_generation"),
    ("index_segment", "generation_id", "index_generation"),
    ("index_segment", "version_id", "retrieval_documentversion"),
    ("index_passage", "segment_id", "index_segment"),
    ("index_embedding", "segment_id", "index_segment"),
    ("index_posting", "segment_id", "index_segment"),
    ("index_posting", "bundle_id", "index_bundle"),
]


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
            ]
        )
    ]
