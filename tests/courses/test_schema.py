from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from tests.cast import ROOT_HOST


def test_the_schema_needs_no_key_is_valid_and_has_no_warnings(database, client):
    GENERATOR_STATS.reset()
    schema = client.get("/api/v1/schema", headers={"host": ROOT_HOST}).json()

    validate_schema(schema)
    assert [*GENERATOR_STATS._warn_cache, *GENERATOR_STATS._error_cache] == []
    assert set(schema["paths"]["/api/v1/ingest/document"]["post"]["responses"]) == {"202", "4XX", "5XX"}
