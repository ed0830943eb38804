"""What other apps may use of the index."""

from retrieval.index.course_models import embed, prepare_models, relevance, warm_up
from retrieval.index.indexing import add_passages, copy_passages, describe, drop_passages, embed_passages, publish
from retrieval.index.inference.loading import ModelUnavailable
from retrieval.index.languages import language_of
from retrieval.index.passages import passages_of
from retrieval.index.reindexing import CannotReindex, reindex, roll_back
from retrieval.index.results import Hit, Ranking, SearchFailed
from retrieval.index.scope import Filters
from retrieval.index.search import Stages, search
from retrieval.index.sentences import sentences

__all__ = [
    "CannotReindex",
    "Filters",
    "Hit",
    "ModelUnavailable",
    "Ranking",
    "SearchFailed",
    "Stages",
    "add_passages",
    "copy_passages",
    "describe",
    "drop_passages",
    "embed",
    "embed_passages",
    "language_of",
    "passages_of",
    "prepare_models",
    "publish",
    "reindex",
    "relevance",
    "roll_back",
    "search",
    "sentences",
    "warm_up",
]
