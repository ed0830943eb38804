"""Whether the material has anything to say about a question."""

from typing import Literal

import numpy as np
import regex

from retrieval.index.candidates import Candidates
from retrieval.index.evidence import Evidence
from retrieval.index.questions import points_back
from retrieval.index.ranking import weighed

# Added to the margin where a question, or the material, says little. Too few such cases are labelled to fit these.
SAME_SUBJECT, ONE_PAGE, ABOUT_THE_COURSE, REFERS_BACK = 5.0, 1.5, 2.5, 2.5
# Two questions on different subjects often reach the lower cosine, and hardly ever the upper.
LIKENESS_OF_ONE_SUBJECT = (0.15, 0.45)
PASSAGES_OF_A_PAGE = 15
FAINT_MEANING, UNRELATED_LOGIT = 2.5, -10.0
COURSE_WORDS = regex.compile(
    r"""(?ix)
      \b (?: we|our|(?:am|can|may|must|will|if)\ i|do\ i\ (?:have|need|get|lose)|courses?|syllabus|office\ hours
           | (?:the|this|a|my|in|to|of|for|from|each|every|first|last|next|before|after|during|are|is|do|does
               |miss\w*|skip\w*)\ class(?:es)? | late\ (?:work|policy)
           | semest\w+|lectures?|exams?|quiz(?:zes)?|midterms?|assignments?|homework|due|deadlines?|grades?|grading
           | instructors?|professor|teaching\ assistant|prerequisites?|problem\ sets?
           | attendance|textbooks?
           | kurs(?:es)?|klausur|prüfung|hausaufgaben?|abgabe\w*|vorlesung\w*|sprechstunden?|lehrbuch|dozent\w*
           | (?:die|meine)\ noten?|curso|examen|exame|tareas?|calificaci[oó]n\w*|notas?\ finale?s?|profesora?
           | libro\ (?:de\ texto|di\ testo)|cours|devoirs|professeure?|(?:la|ma)\ note|corso|esame|compiti|docente
           | курс[ае]?|экзамен\w*|домашн\w+\ (?:задани|работ)\w+|лекци\w+|учебник\w*|преподавател\w+ ) \b
    | 课程|考试|作业|成绩|教材|授業|試験|宿題|成績|教科書
    """
)


def floor_evidence(found: Candidates, evidence: Evidence, best: int) -> dict[str, float]:
    """All but the reranker's logit. `best` is the place of its choice or, if it has read none, the first stage's."""
    keywords = found.keywords
    rarity = keywords.weights.sum()
    # Words that find no match say nothing if they are in another language, or the chatter of a conversation.
    should_match = not (found.crosses_languages or found.question.earlier)
    unmatched = max(1 - evidence["window_related_coverage"][best], 0) * should_match
    return {
        "base": 1.0,
        "meaning": evidence["meaning"].max(),
        "window_coverage": evidence["window_coverage"][best],
        "document_chance": evidence["document_chance"][best],
        "rarity_matched": np.sqrt(evidence["window_coverage"][best] * rarity),
        "rarity_unmatched": np.sqrt(unmatched * rarity),
        "related_coverage": evidence["related_coverage"][best],
        "known_share": keywords.weights @ keywords.known / (rarity or 1.0),
        "unknown_names": np.log1p((keywords.is_name & ~keywords.known).sum()) * (not found.crosses_languages),
        # Among more passages, one is likelier to seem close by chance.
        "passages": np.log(np.clip(found.scope_size / 250, 1, 3)),
    }


def believed(logit: float, found: Candidates, evidence: Evidence) -> float:
    """The reranker's word alone lifts nothing over the floor: it gives "???" and "asdf asdf" a fair score."""
    has_support = found.keywords.known.any() or found.crosses_languages or found.question.earlier
    return logit if has_support or evidence["meaning"].max() > FAINT_MEANING else min(logit, UNRELATED_LOGIT)


def margin_of(evidence: dict[str, float], floor: Literal["floor", "unread_floor"], *, multilingual: bool) -> float:
    """With the allowance added, above 0 is above that floor.

    The unread floor does without the reranker. It is set so high that nearly all that passes it would pass the other,
    and refuses nothing: what falls below it is put to the reranker.
    """
    return float(weighed(evidence, f"multilingual_{floor}" if multilingual else floor))


def allowance(found: Candidates, question_scale: tuple[float, float]) -> float:
    question, keywords = found.question, found.keywords
    varies_within_material = question.lean == "varies" and keywords.known[keywords.order].all()
    by_kind = max(
        ABOUT_THE_COURSE * bool(COURSE_WORDS.search(question.text)),
        REFERS_BACK * bool(question.earlier and (varies_within_material or points_back(question.text))),
    )
    factor, offset = question_scale
    likeness = factor * found.cosine_to_earlier + offset if question.earlier else 0.0
    by_subject = SAME_SUBJECT * float(np.interp(likeness, LIKENESS_OF_ONE_SUBJECT, (0, 1)))
    return max(by_kind + by_subject, ONE_PAGE * (found.scope_size <= PASSAGES_OF_A_PAGE))
