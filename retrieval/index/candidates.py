"""The first stage: the best passages by words and by meaning, with their neighbours and the evidence for each."""

from dataclasses import dataclass

import numpy as np

from retrieval.index import postings, sql, vectors
from retrieval.index.inference.loading import embedder
from retrieval.index.questions import Question, question_terms
from retrieval.index.scope import Scope

SEEDS = 20  # From each retriever.
REACH = 2  # Neighbours on each side of a seed.
EARLIER_TERM_WEIGHT = 0.5

MEASURE = """
    SELECT passage.id, opens, "end" - start, -(vector <#> %s::halfvec), -(vector <#> %s::halfvec)
    FROM index_passage passage LEFT JOIN index_embedding embedding ON embedding.id = passage.id
    WHERE passage.id = ANY(%s::bigint[]) ORDER BY passage.id
"""


@dataclass(frozen=True)
class Candidates:
    """Each array has an entry, or a column, for each passage, in the order of their ids."""

    ids: np.ndarray
    opens: np.ndarray
    lengths: np.ndarray
    cosines: np.ndarray  # To the question. Not a number while a passage's vector is still to be made.
    cosines_in_context: np.ndarray  # To the question with the earlier one in front.
    counts: np.ndarray  # A row for each term.
    bm25_parts: np.ndarray
    document_bm25: np.ndarray
    terms: np.ndarray
    idf: np.ndarray
    term_weights: np.ndarray  # 1 for the question's own terms.
    found: np.ndarray
    by_words: dict[int, float]  # The seeds, best first.
    by_meaning: dict[int, float]


def gather(scope: Scope, question: Question, at_least: int) -> Candidates | None:
    seeds = max(SEEDS, at_least)
    own = question_terms(question.text, scope.languages)
    matches = postings.match(scope, own + question_terms(question.earlier, scope.languages) * question.leans)
    term_weights = np.where(np.isin(matches.terms, own), 1.0, EARLIER_TERM_WEIGHT)
    passages, scores = matches.passage_scores(term_weights)
    best = np.argsort(-scores, kind="stable")[:seeds]
    by_words = dict(zip(passages[best].tolist(), scores[best].tolist(), strict=True))

    texts = list(dict.fromkeys([question.text, question.in_context]))
    alone, in_context = embedder(scope.generation.embedder).embed(texts, as_query=True)[[0, -1]]
    by_meaning = vectors.nearest(scope, in_context if question.leans else (2 * alone + in_context) / 3, seeds)
    if not by_words and not by_meaning:
        return None

    around = np.unique(np.add.outer([*by_words, *by_meaning], np.arange(-REACH, REACH + 1)))
    around = around[scope.place(around)[1]]
    second = sql.vector_literal(in_context) if question.earlier else None
    ids, *columns = zip(*sql.run(MEASURE, [sql.vector_literal(alone), second, sql.array_literal(around)]), strict=True)
    opens, lengths, cosines, cosines_in_context = np.array(columns, float)
    counts, bm25_parts = matches.tables(np.array(ids))
    return Candidates(
        ids=np.array(ids),
        opens=opens,
        lengths=lengths,
        cosines=cosines,
        cosines_in_context=cosines_in_context if question.earlier else cosines,
        counts=counts,
        bm25_parts=bm25_parts,
        document_bm25=matches.document_scores(term_weights)[scope.place(np.array(ids))[0]],
        terms=matches.terms,
        idf=matches.idf,
        term_weights=term_weights,
        found=matches.found,
        by_words=by_words,
        by_meaning=by_meaning,
    )
