"""Whether the material has anything to say about a question."""

import numpy as np
import regex

from retrieval.index.candidates import Candidates
from retrieval.index.evidence import Evidence
from retrieval.index.questions import Question
from retrieval.index.ranking import weighed

# Added to the margin of questions that say little by themselves. Too few of them are labelled to fit these.
IN_CONVERSATION, MAY_LEAN, ABOUT_THE_COURSE = 1.0, 2.0, 2.5
COURSE_WORDS = regex.compile(
    r"(?i)\b(?:we|our|class(?:es)?|courses?|syllabus|semester|lectures?|exams?|quiz(?:zes)?|midterms?|assignments?"
    r"|homework|due|deadlines?|grades?|grading|instructors?|professor|attendance|textbooks?)\b"
)


def floor_evidence(found: Candidates, evidence: Evidence, logits: np.ndarray) -> dict[str, float]:
    keywords, meanings = found.keywords, np.sort(evidence["meaning"])
    return {
        "base": 1.0,
        "best_meaning": meanings[-1],
        "meaning_of_the_best_eight": meanings[-8:].mean(),
        "logit": logits.max() / 3,
        "window_coverage": evidence["window_coverage"].max(),
        "phrases": evidence["phrases"].max(),
        "known_share": keywords.weights @ keywords.known / (keywords.weights.sum() or 1.0),
        "unknown_names": np.log1p((keywords.is_name & ~keywords.known).sum()) * (not found.crosses_languages),
        # Among more passages, one is likelier to seem close by chance.
        "passages": np.log(np.clip(found.scope_size, 30, 300)),
    }


def margin_of(question: Question, evidence: dict[str, float], *, multilingual: bool) -> float:
    """Above 0 is above the floor."""
    margin = weighed(evidence, "multilingual_floor" if multilingual else "floor")
    return float(margin) + allowance(question)


def allowance(question: Question) -> float:
    following = IN_CONVERSATION * bool(question.earlier) + MAY_LEAN * question.may_lean
    return max(following, ABOUT_THE_COURSE * bool(COURSE_WORDS.search(question.text)))
