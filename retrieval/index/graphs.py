"""The HNSW index that a generation gets once it is too large to scan."""

from django.db.models import Sum

from retrieval.index import sql, vectors
from retrieval.index.models import Generation

MOST_DIMENSIONS = 4000  # pgvector's limit for halfvec. Wider vectors are always scanned.
BYTES_OF_LINKS = 1000
MOST_BUILD_KILOBYTES = 2_000_000


def embedded_count(generation: Generation) -> int:
    return generation.segments.filter(embedded=True).aggregate(count=Sum("passage_count", default=0))["count"]


def needs_graph(generation: Generation) -> bool:
    if generation.graph_dimensions:
        return False
    return embedded_count(generation) > vectors.MOST_SCANNED and dimensions_of(generation) <= MOST_DIMENSIONS


def dimensions_of(generation: Generation) -> int:
    query = "SELECT vector_dims(vector) FROM index_embedding WHERE generation_id = %s LIMIT 1"
    return sql.run(query, [generation.id])[0][0]


def build_graph_if_large(generation: Generation) -> None:
    """Searches and uploads go on meanwhile. Call it outside any transaction."""
    if not needs_graph(generation):
        return
    name, dimensions = f"index_graph_{generation.id}", dimensions_of(generation)
    sql.run(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")  # A build that was killed leaves an invalid one.
    kilobytes = min(embedded_count(generation) * (2 * dimensions + BYTES_OF_LINKS) // 1024, MOST_BUILD_KILOBYTES)
    # A graph that outgrows this memory is built many times slower. Parallel workers would want it as shared memory,
    # of which a container has little.
    sql.run(f"SET maintenance_work_mem = {max(kilobytes, 65536)}; SET max_parallel_maintenance_workers = 0")
    try:
        sql.run(f"""
            CREATE INDEX CONCURRENTLY {name} ON index_embedding
            USING hnsw ((vector::halfvec({dimensions})) halfvec_ip_ops) WHERE generation_id = {generation.id}
        """)
    finally:
        sql.run("RESET maintenance_work_mem; RESET max_parallel_maintenance_workers")
    sql.run("ANALYZE index_embedding")
    generation.graph_dimensions = dimensions
    Generation.objects.filter(id=generation.id).update(graph_dimensions=dimensions)


def drop_orphaned_graphs() -> None:
    for (name,) in sql.run("""
        SELECT indexname FROM pg_indexes WHERE schemaname = current_schema() AND indexname ~ '^index_graph_[0-9]+$'
        AND indexname NOT IN (SELECT 'index_graph_' || id FROM index_generation)
    """):
        sql.run(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")
