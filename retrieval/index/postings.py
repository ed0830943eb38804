"""The keyword index: writing postings, and BM25 over those of a question's terms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from retrieval.index import sql
from retrieval.index.models import POSITION_BITS, Bundle, Segment
from retrieval.index.scope import Scope

ENTRY = np.dtype([("passage", "<i8"), ("count", "u1"), ("length", "<u2")])
K1, B = 1.2, 0.75
# Past this many entries a question's commonest terms find no passages. They still count in the ranking.
MOST_ENTRIES = 60_000

READ = """
    SELECT term, bytes, CASE WHEN bytes_so_far <= %(most_bytes)s OR bytes_so_far = bytes THEN (
        SELECT string_agg(entries, '') FROM index_posting
        WHERE generation_id = %(generation)s AND term = sized.term AND part + 0 = ANY(%(parts)s::bigint[])
    ) END FROM (
        SELECT term, sum(octet_length(entries)) AS bytes,
            sum(sum(octet_length(entries))) OVER (ORDER BY sum(octet_length(entries)), term) AS bytes_so_far
        FROM index_posting
        WHERE generation_id = %(generation)s AND term = ANY(%(terms)s::bigint[]) AND part + 0 = ANY(%(parts)s::bigint[])
        GROUP BY term
    ) sized
"""


def write(segment: Segment, passages: list[np.ndarray]) -> None:
    """`passages` holds the terms of each passage, in order."""
    columns = {"generation_id": "int8", "part": "int8", "segment_id": "int8", "term": "int8", "entries": "bytea"}
    rows = ((segment.generation_id, segment.id, segment.id, *posting) for posting in invert(segment.id, passages))
    sql.copy("index_posting", columns, rows)


def write_bundle(bundle: Bundle, postings: Iterable[tuple[int, bytes]]) -> None:
    columns = {"generation_id": "int8", "part": "int8", "bundle_id": "int8", "term": "int8", "entries": "bytea"}
    sql.copy("index_posting", columns, ((bundle.generation_id, -bundle.id, bundle.id, *each) for each in postings))


def invert(segment_id: int, passages: list[np.ndarray]) -> Iterator[tuple[int, bytes]]:
    lengths = np.array([len(terms) for terms in passages], np.int64)
    vocabulary, numbers = np.unique(np.concatenate(passages), return_inverse=True)
    pairs, counts = np.unique(
        numbers << POSITION_BITS | np.repeat(np.arange(len(lengths)), lengths), return_counts=True
    )
    positions = pairs & (1 << POSITION_BITS) - 1
    entries = np.empty(len(pairs), ENTRY)
    entries["passage"] = segment_id << POSITION_BITS | positions
    entries["count"] = counts.clip(max=255)
    entries["length"] = lengths[positions]
    edges = (np.searchsorted(pairs >> POSITION_BITS, np.arange(len(vocabulary) + 1)) * ENTRY.itemsize).tolist()
    packed = entries.tobytes()
    for term, start, end in zip(vocabulary.tolist(), edges, edges[1:], strict=False):
        yield term, packed[start:end]


def inverse_frequency(holders: np.ndarray, total: int) -> np.ndarray:
    return np.log1p((total - holders + 0.5) / (holders + 0.5))


def saturated(counts: np.ndarray, relative_length: np.ndarray | float = 1.0) -> np.ndarray:
    return counts * (K1 + 1) / (counts + K1 * (1 - B + B * relative_length))


@dataclass(frozen=True)
class Matches:
    idf: np.ndarray  # Of each term.
    known: np.ndarray  # Whether each term occurs at all.
    best: dict[int, float]  # Passage ids with their BM25 scores, best first.


def match(scope: Scope, weights: dict[int, float], count: int) -> Matches:
    """`weights` has a factor for each term. Text out of scope does not even sway the statistics."""
    rows = {term: row for row, term in enumerate(weights)}
    parameters = {
        "generation": scope.generation.id,
        "parts": scope.parts_literal,
        "terms": sql.array_literal(np.array([*weights])),
        "most_bytes": MOST_ENTRIES * ENTRY.itemsize,
    }
    holders = np.zeros(len(weights))
    read = {}
    for term, size, packed in sql.fetch_bytes(READ, parameters):
        if packed:
            read[rows[term]] = packed
        else:
            holders[rows[term]] = min(size // ENTRY.itemsize, scope.passage_count / 2)
    entries = np.frombuffer(b"".join(read.values()), ENTRY)
    terms = np.repeat(np.array([*read], int), [len(packed) // ENTRY.itemsize for packed in read.values()])
    readable = scope.place(entries["passage"])[1]
    entries, terms = entries[readable], terms[readable]
    holders += np.bincount(terms, minlength=len(weights))

    idf = inverse_frequency(holders, scope.passage_count)
    parts = saturated(entries["count"].astype(float), entries["length"] / scope.mean_length)
    passages, places = np.unique(entries["passage"], return_inverse=True)
    scores = np.bincount(places, parts * (idf * [*weights.values()])[terms], len(passages)).astype(float)
    best = np.flatnonzero(scores >= np.sort(scores)[-count:].min(initial=np.inf))  # Far cheaper than ordering them all.
    best = best[np.argsort(-scores[best], kind="stable")[:count]]
    return Matches(idf, holders > 0, dict(zip(passages[best].tolist(), scores[best].tolist(), strict=True)))
