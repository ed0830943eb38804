"""The first stage: the best passages by words and by meaning, with their neighbours."""

from dataclasses import dataclass

import numpy as np
import regex

from retrieval.index import postings, sql, vectors
from retrieval.index.inference.loading import embedder
from retrieval.index.inference.threads import threads
from retrieval.index.questions import Question, question_terms
from retrieval.index.scope import Scope
from retrieval.index.terms import identifiers

SEEDS = 20  # From each retriever.
REACH = 2  # Neighbours on each side of a seed.
EARLIER_TERM_WEIGHT = 0.4

NAME = regex.compile(r"(?<=[\p{L},] )\p{Lu}\w+")

MEASURE = """
    SELECT passage.id, paragraph, section, wording, -(vector <#> %s::halfvec), -(vector <#> %s::halfvec)
    FROM index_passage passage LEFT JOIN index_embedding embedding ON embedding.id = passage.id
    WHERE passage.id = ANY(%s::bigint[]) ORDER BY passage.id
"""


@dataclass(frozen=True)
class Keywords:
    """Each array has an entry for each distinct term."""

    terms: np.ndarray
    weights: np.ndarray  # Inverse frequency; less for a term of the earlier question.
    known: np.ndarray  # Whether the material has it.
    is_identifier: np.ndarray
    is_name: np.ndarray
    order: list[int]  # The question's own terms as they follow each other, by their places in `terms`.
    mean_length: float  # Of a passage, in terms.


@dataclass(frozen=True)
class Candidates:
    """Each array has an entry for each passage, in the order of their ids."""

    question: Question
    keywords: Keywords
    ids: np.ndarray
    paragraphs: np.ndarray
    sections: np.ndarray
    wordings: tuple[bytes, ...]
    document_sizes: np.ndarray  # In passages.
    cosines: np.ndarray  # To the question. Not a number while a passage's vector is still to be made.
    cosines_in_context: np.ndarray  # To the question with the earlier one in front.
    cosine_to_earlier: float  # Of the question to the one before, or 0.
    crosses_languages: bool  # Whether no material is in the question's language.
    scope_size: int  # In passages.
    by_words: dict[int, float]  # The seeds, best first.
    by_meaning: dict[int, float]


def gather(scope: Scope, question: Question, at_least: int) -> Candidates | None:
    seeds = max(SEEDS, at_least)
    texts = [question.text, question.in_context, question.earlier] if question.earlier else [question.text]
    embedding = threads("questions").submit(embedder(scope.generation.embedder).embed, texts, as_query=True)
    keywords, by_words = find_words(scope, question, seeds)
    crosses_languages = question.language not in scope.languages

    alone, *of_conversation = embedding.result()
    in_context, earlier = of_conversation or (alone, np.zeros_like(alone))
    blend = alone + (2 if question.lean == "refers" else 0.5) * in_context
    by_meaning = vectors.nearest(scope, blend / np.linalg.norm(blend), seeds)
    if not by_words and not by_meaning:
        return None

    around = np.unique(np.add.outer([*[*by_words][:SEEDS], *[*by_meaning][:SEEDS]], np.arange(-REACH, REACH + 1)))
    wanted = np.union1d(around[scope.place(around)[1]], [*by_words, *by_meaning])
    second = sql.vector_literal(in_context) if question.earlier else None
    rows = sql.run(MEASURE, [sql.vector_literal(alone), second, sql.array_literal(wanted)])
    ids, paragraphs, sections, wordings, cosines, cosines_in_context = zip(*rows, strict=True)
    return Candidates(
        question=question,
        keywords=keywords,
        ids=np.array(ids),
        paragraphs=np.array(paragraphs),
        sections=np.array(sections),
        wordings=wordings,
        document_sizes=scope.segments["passages"][scope.place(np.array(ids))[0]],
        cosines=np.array(cosines, float),
        cosines_in_context=np.array(cosines_in_context if question.earlier else cosines, float),
        cosine_to_earlier=float(alone @ earlier),
        crosses_languages=crosses_languages,
        scope_size=scope.passage_count,
        by_words=by_words,
        by_meaning=by_meaning,
    )


def find_words(scope: Scope, question: Question, count: int) -> tuple[Keywords, dict[int, float]]:
    own = question_terms(question.text, scope.languages)
    earlier = question_terms(question.earlier, scope.languages) if question.leans else []
    factors = dict.fromkeys(earlier, EARLIER_TERM_WEIGHT) | dict.fromkeys(own, 1.0)
    matches = postings.match(scope, factors, count)
    places = {term: place for place, term in enumerate(factors)}
    codes = identifiers(question.text)
    names = question_terms(" ".join(NAME.findall(question.text)), scope.languages)
    keywords = Keywords(
        terms=np.array([*factors], np.int64),
        weights=matches.idf * [*factors.values()],
        known=matches.known,
        is_identifier=np.array([term in codes for term in factors], bool),
        is_name=np.array([term in names for term in factors], bool),
        order=[places[term] for term in own],
        mean_length=scope.mean_length,
    )
    return keywords, matches.best
