"""Nearest passages by meaning: an exact scan of a small scope, HNSW for a large one."""

import numpy as np

from retrieval.index import sql
from retrieval.index.scope import Scope

# Up to here a scan misses nothing, and is as fast as a walk that must pass over a million passages out of scope.
MOST_SCANNED = 50_000
LEAST_BEAM = 400
# A filtered walk yields rows only roughly in order, so it is taken further than needed.
OVERSHOOT = 3

SCAN = """
    SELECT id, -(vector <#> %(vector)s::halfvec) AS cosine FROM index_embedding
    WHERE segment_id = ANY(%(segments)s::bigint[]) ORDER BY cosine DESC, id LIMIT %(count)s
"""
# A plain HNSW scan stops after ef_search rows, before the filter has had its say. The iterative one goes on.
WALK = """
    SET LOCAL hnsw.iterative_scan = relaxed_order;
    SET LOCAL hnsw.ef_search = %(beam)s;
    SET LOCAL hnsw.max_scan_tuples = 100000;
    SET LOCAL hnsw.scan_mem_multiplier = 8
"""
WALK_ROWS = """
    SELECT id, -(vector::halfvec(%(dimensions)s) <#> %(vector)s::halfvec) FROM index_embedding
    WHERE generation_id = %(generation)s AND segment_id + 0 = ANY(%(segments)s::bigint[])
    ORDER BY vector::halfvec(%(dimensions)s) <#> %(vector)s::halfvec LIMIT %(count)s
"""


def nearest(scope: Scope, vector: np.ndarray, count: int, *, exact: bool = False) -> dict[int, float]:
    """Passage ids with their cosines, nearest first. Call it inside a transaction."""
    parameters = {
        "vector": sql.vector_literal(vector),
        "segments": scope.ids_literal,
        "count": count,
        "generation": scope.generation.id,
        "dimensions": scope.generation.graph_dimensions,
    }
    if scope.generation.graph_dimensions and scope.passage_count > MOST_SCANNED and not exact:
        sql.run(WALK, {"beam": min(max(LEAST_BEAM, OVERSHOOT * count), 1000)})
        rows = sql.run(WALK_ROWS, parameters | {"count": OVERSHOOT * count})
        if len(rows) >= count:  # Otherwise the walk gave up among passages that are out of scope.
            return dict(sorted(rows, key=lambda row: -row[1])[:count])
    return dict(sql.run(SCAN, parameters))
