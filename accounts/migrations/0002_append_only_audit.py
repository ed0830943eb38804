from django.db import migrations

APPEND_ONLY = """
CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- The one change that is allowed: a member who has been erased loses the network address of their sign-ins.
    IF TG_OP = 'UPDATE' AND OLD.target LIKE 'member:%' THEN
        IF to_jsonb(NEW) = to_jsonb(OLD) #- '{details,address}'
            AND NOT EXISTS (SELECT FROM accounts_member WHERE id = split_part(OLD.target, ':', 2)::uuid)
        THEN
            RETURN NEW;
        END IF;
    END IF;
    RAISE EXCEPTION 'The audit log is append-only' USING ERRCODE = 'restrict_violation';
END $$;
CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON accounts_auditentry
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change();
CREATE TRIGGER unchanged BEFORE UPDATE ON accounts_auditentry
    FOR EACH ROW EXECUTE FUNCTION refuse_audit_change();
"""


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [migrations.RunSQL([APPEND_ONLY], "DROP FUNCTION refuse_audit_change CASCADE")]
