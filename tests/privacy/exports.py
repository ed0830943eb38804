import io
import json
import zipfile

from tests.database import execute


def unzipped(reply):
    assert (reply.status_code, reply["Content-Type"]) == (200, "application/zip")
    with zipfile.ZipFile(io.BytesIO(reply.getvalue())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows(files, name):
    return [json.loads(line) for line in files[name].splitlines()]


def tables_holding(school, text):
    """Asks the database itself, so it also finds what no model accounts for."""
    schema = school.organization.schema_name
    tables = [name for (name,) in execute(f"SELECT tablename FROM pg_tables WHERE schemaname = '{schema}'")]
    found = [f"SELECT '{table}' FROM {schema}.{table} t WHERE t::text ILIKE '%{text}%'" for table in tables]
    return {name for (name,) in execute(" UNION ".join(found))}
