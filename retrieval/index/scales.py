"""Put any model's scores on the scale of the default model, for which the weights and the floor were made.

Models differ widely: one gives unrelated texts a cosine of 0.0, another 0.7. So a model is measured on a few
questions, against their own answers and against those of the others.
"""

from functools import cache

import numpy as np

from retrieval.index.inference.loading import embedder, reranker
from retrieval.index.ranking import weights

PAIRS = {
    "When is the essay due?": "Hand in your paper by noon on Friday, 3 March. Late work loses a tenth of its marks.",
    "Why do leaves look green?": "Chlorophyll absorbs red and blue light, and reflects the green part of the spectrum.",
    "How does binary search work?": "Compare the target with the middle item, then discard half of the sorted list.",
    "What caused the French Revolution?": "By 1789 debt, hunger and unfair taxes had turned France against its king.",
    "Where did the fox hide?": "Hearing the hounds, the fox crept under the roots of an old oak and waited for dusk.",
    "What is inflation?": "When prices rise across an economy, each unit of money buys less than it did before.",
    "Who wrote the Ninth Symphony?": "Beethoven, by then almost deaf, finished his last symphony in Vienna in 1824.",
    "How do I solve a quadratic equation?": "Complete the square, or put the coefficients into the quadratic formula.",
}

# The default models give two unrelated questions a mean cosine a little under this.
MOST_LIKENESS_BY_FORM = 0.1


@cache
def levels(kind: str, name: str) -> dict[str, float]:
    """A model's mean score for a question with its answer, and with another's."""
    questions, answers = [*PAIRS], [*PAIRS.values()]
    if kind == "embedder":
        scores = embedder(name).embed(questions, as_query=True) @ embedder(name).embed(answers).T
    else:
        scores = np.array([reranker(name).score(question, answers) for question in questions])
    own = np.eye(len(PAIRS), dtype=bool)
    return {"related": float(scores[own].mean()), "unrelated": float(scores[~own].mean())}


@cache
def common_part(name: str) -> np.ndarray:
    """What to take from each of a model's vectors, for unrelated texts to be as far apart as the default model's."""
    wanted, measured = weights()["embedder"]["unrelated"], levels("embedder", name)["unrelated"]
    kept = np.sqrt(wanted * (1 - measured) / (measured * (1 - wanted))) if measured > wanted else 1.0
    return (1 - kept) * embedder(name).embed([*PAIRS, *PAIRS.values()], as_query=True).mean(axis=0)


def scale_of(kind: str, name: str, *, multilingual: bool) -> tuple[float, float]:
    """A factor and an offset."""
    wanted, measured = weights()[f"multilingual_{kind}" if multilingual else kind], levels(kind, name)
    factor = (wanted["related"] - wanted["unrelated"]) / (measured["related"] - measured["unrelated"])
    return factor, wanted["unrelated"] - factor * measured["unrelated"]


@cache
def scale_between_questions(name: str, *, multilingual: bool) -> tuple[float, float]:
    """As `scale_of`. To some embedders any two questions are much closer than a question and a passage."""
    factor, offset = scale_of("embedder", name, multilingual=multilingual)
    questions = embedder(name).embed([*PAIRS], as_query=True)
    unrelated = float((questions @ questions.T)[~np.eye(len(PAIRS), dtype=bool)].mean())
    return factor, min(offset, MOST_LIKENESS_BY_FORM - factor * unrelated)
