"""Whether the material has anything to say about a question."""

import numpy as np
import regex

from retrieval.index.candidates import Candidates
from retrieval.index.evidence import Evidence
from retrieval.index.questions import REFERS
from retrieval.index.ranking import weighed

# Added to the margin where a question, or the material, says little. Too few such cases are labelled to fit these.
IN_CONVERSATION, ONE_PAGE, ABOUT_THE_COURSE, REFERS_BACK = 1.5, 1.5, 2.5, 3.0
PASSAGES_OF_A_PAGE = 15
COURSE_WORDS = regex.compile(
    r"""(?ix)
      \b (?: we|our|(?:am|can|may|must|will|if)\ i|do\ i\ (?:have|need|get|lose)|class(?:es)?|courses?|syllabus
           | semest\w+|lectures?|exams?|quiz(?:zes)?|midterms?|assignments?|homework|due|deadlines?|grades?|grading
           | instructors?|professor|attendance|textbooks?
           | kurs(?:es)?|klausur|prüfung|curso|cours|corso|examen|esame|exame|курс[ае]?|экзамен\w* ) \b
    | 课程|考试|作业|授業|試験|宿題
    """
)


def floor_evidence(found: Candidates, evidence: Evidence, logits: np.ndarray) -> dict[str, float]:
    keywords = found.keywords
    best = np.where(evidence["reranked"], evidence["logit_above_mean"], -np.inf).argmax()
    return {
        "base": 1.0,
        "meaning": evidence["meaning"].max(),
        "logit": logits.max() / 3,
        # Whether the first stage agrees with the reranker's choice.
        "window_coverage": evidence["window_coverage"][best],
        "document_chance": evidence["document_chance"][best],
        "known_share": keywords.weights @ keywords.known / (keywords.weights.sum() or 1.0),
        "unknown_names": np.log1p((keywords.is_name & ~keywords.known).sum()) * (not found.crosses_languages),
        # Among more passages, one is likelier to seem close by chance.
        "passages": np.log(np.clip(found.scope_size / 250, 1, 3)),
    }


def margin_of(found: Candidates, evidence: dict[str, float], *, multilingual: bool) -> float:
    """Above 0 is above the floor."""
    margin = weighed(evidence, "multilingual_floor" if multilingual else "floor")
    return float(margin) + allowance(found)


def allowance(found: Candidates) -> float:
    question, keywords = found.question, found.keywords
    varies_within_material = question.lean == "varies" and keywords.known[keywords.order].all()
    return max(
        IN_CONVERSATION * bool(question.earlier),
        ONE_PAGE * (found.scope_size <= PASSAGES_OF_A_PAGE),
        ABOUT_THE_COURSE * bool(COURSE_WORDS.search(question.text)),
        REFERS_BACK * bool(question.earlier and (varies_within_material or REFERS.search(question.text))),
    )
