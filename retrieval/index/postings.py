"""The keyword index: writing postings, and BM25 over those of a question's terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from retrieval.index import sql
from retrieval.index.models import POSITION_BITS, Segment
from retrieval.index.scope import Scope

ENTRY = np.dtype([("passage", "<i8"), ("count", "u1"), ("length", "<u2")])
K1, B = 1.2, 0.75
# Past this many entries a question's commonest terms, which weigh least, are left unread.
MOST_ENTRIES = 100_000

READ = """
    SELECT term, (
        SELECT string_agg(entries, '') FROM index_posting WHERE generation_id = %(generation)s AND term = sized.term
    )
    FROM (
        SELECT term, sum(sum(octet_length(entries))) OVER rarest AS bytes, row_number() OVER rarest AS place
        FROM index_posting WHERE generation_id = %(generation)s AND term = ANY(%(terms)s::bigint[])
        GROUP BY term WINDOW rarest AS (ORDER BY sum(octet_length(entries)), term)
    ) sized WHERE bytes <= %(bytes)s OR place = 1
    UNION ALL SELECT DISTINCT term, NULL::bytea FROM unnest(%(terms)s::bigint[]) term
    WHERE NOT EXISTS (SELECT FROM index_posting p WHERE generation_id = %(generation)s AND p.term = term.term)
"""
READ_ALL = """
    SELECT term, string_agg(entries, '') FROM index_posting
    WHERE generation_id = %(generation)s AND term = ANY(%(terms)s::bigint[]) GROUP BY term
"""


def write(segment: Segment, passages: list[list[int]]) -> None:
    """`passages` holds the terms of each passage, in order."""
    columns = {"generation_id": "int8", "part": "int8", "segment_id": "int8", "term": "int8", "entries": "bytea"}
    rows = ((segment.generation_id, segment.id, segment.id, *posting) for posting in invert(segment.id, passages))
    sql.copy("index_posting", columns, rows)


def invert(segment_id: int, passages: list[list[int]]) -> Iterator[tuple[int, bytes]]:
    lengths = np.array([len(terms) for terms in passages], np.int64)
    vocabulary, numbers = np.unique(np.fromiter(chain.from_iterable(passages), np.int64), return_inverse=True)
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
    """Every occurrence of some terms in what the audience may read. Hidden text does not even sway the statistics."""

    terms: np.ndarray
    idf: np.ndarray  # Of each term.
    found: np.ndarray  # Whether each term occurs at all.
    rows: np.ndarray  # Of each entry: its term's place in `terms`.
    entries: np.ndarray
    segments: np.ndarray  # Of each entry: its segment's place in the scope.
    scope: Scope

    def weights(self) -> np.ndarray:
        """What each entry adds to the BM25 score of its passage."""
        return self.idf[self.rows] * saturated(
            self.entries["count"] * 1.0, self.entries["length"] / self.scope.mean_length
        )

    def passage_scores(self, term_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        passages, places = np.unique(self.entries["passage"], return_inverse=True)
        return passages, np.bincount(places, self.weights() * term_weights[self.rows], len(passages))

    def document_scores(self, term_weights: np.ndarray) -> np.ndarray:
        """BM25 with whole documents as the unit, for each segment of the scope."""
        lengths = self.scope.segments["terms"]
        pairs, places = np.unique(self.rows * len(lengths) + self.segments, return_inverse=True)
        rows, segments = np.divmod(pairs, len(lengths))
        idf = inverse_frequency(np.bincount(rows, minlength=len(self.terms)), len(lengths)) * term_weights
        counts = np.bincount(places, self.entries["count"], len(pairs))
        weights = idf[rows] * saturated(counts, lengths[segments] / max(lengths.mean(), 1))
        return np.bincount(segments, weights, len(lengths))

    def tables(self, passages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Counts and BM25 weights, with a row for each term and a column for each of the sorted `passages`."""
        columns = np.searchsorted(passages, self.entries["passage"]).clip(max=len(passages) - 1)
        held = passages[columns] == self.entries["passage"]
        counts, weights = np.zeros((2, len(self.terms), len(passages)))
        counts[self.rows[held], columns[held]] = self.entries["count"][held]
        weights[self.rows[held], columns[held]] = self.weights()[held]
        return counts, weights


def match(scope: Scope, terms: list[int]) -> Matches:
    parameters = {
        "generation": scope.generation.id,
        "terms": sql.array_literal(np.array(terms, np.int64)),
        "bytes": MOST_ENTRIES * ENTRY.itemsize,
    }
    if scope.generation.graph_dimensions:
        packed = dict(sql.run(READ, parameters))
    else:
        packed = dict.fromkeys(terms) | dict(sql.run(READ_ALL, parameters))
    entries = np.frombuffer(b"".join(part or b"" for part in packed.values()), ENTRY)
    sizes = np.array([len(part or b"") // ENTRY.itemsize for part in packed.values()], np.int64)
    segments, readable = scope.place(entries["passage"])
    rows = np.repeat(np.arange(len(packed)), sizes)[readable]
    holders = np.bincount(rows, minlength=len(packed))
    idf = inverse_frequency(holders, scope.passage_count)
    return Matches(np.array([*packed], np.int64), idf, holders > 0, rows, entries[readable], segments[readable], scope)
