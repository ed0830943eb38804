"""A message of several sentences. Searched whole, its longest question crowds out the others."""

from collections import Counter
from dataclasses import replace

import regex

from retrieval.index.chatter import is_chatter
from retrieval.index.questions import LONGEST_EARLIER, Question, asked_after, lean_of
from retrieval.index.results import Ranking
from retrieval.index.sentences import sentences

MOST_PARTS = 3  # More is a pasted worksheet, and each part costs a search.
QUESTION_MARKS = ("?", "？", "؟")
# As in "When is the exam and what does a late day cost?", and not "When and where is the exam?".
JOINT = regex.compile(
    r"(?i) (?=and (?:(?:what|when|where|who|why|which)(?:['’]?s)?|how)(?: \S+){3})(?<=\b(?:wh\w+|how)(?: \S+){2,30} )"
)


def sentences_in(text: str) -> list[str]:
    capitals = regex.sub("[a-z]+", lambda word: word[0].upper(), text)  # Learners often type none.
    return [text[start:end] for start, end in sentences(capitals)]


def asking_part(question: Question) -> Question | None:
    """Without the statements around it, as in "I was ill on Tuesday. What is a heap?", if it can do without them."""
    asking = " ".join(each for each in sentences_in(question.asked) if each.endswith(QUESTION_MARKS))
    if not asking or asking == question.asked or lean_of(asking):
        return None
    return replace(question, asked=asking, mended=tuple(word for word in question.mended if word in asking))


def parts_of(question: Question) -> list[Question]:
    """One for each thing that is asked. A statement goes with the question after it, and one that refers back stays."""
    texts: list[str] = []
    waiting = ""
    for sentence in sentences_in(question.asked):
        waiting = f"{waiting} {sentence}".strip()
        if sentence.endswith(QUESTION_MARKS):
            for text in JOINT.split(waiting, MOST_PARTS):
                texts.append(f"{texts.pop()} {text}" if texts and not is_new(text) else text)
            waiting = ""
    if not 1 < len(texts) <= MOST_PARTS or not is_new(texts[0]):
        return [question]
    texts[-1] = f"{texts[-1]} {waiting}".strip()
    first, *later = texts
    return [asked_after(question.earlier, first), *(asked_after(first[-LONGEST_EARLIER:], text) for text in later)]


def is_new(text: str) -> bool:
    return lean_of(text) != "refers" and not is_chatter(text)


def joined(rankings: list[Ranking], top_k: int) -> Ranking:
    """Each part that is above the floor has an equal share of the score."""
    counted = [ranking for ranking in rankings if ranking.relevant] or rankings
    scores: Counter[int] = Counter()
    for ranking in counted:
        scores.update({hit.chunk_id: hit.score / len(counted) for hit in ranking.hits})
    hits = {hit.chunk_id: hit for ranking in reversed(counted) for hit in ranking.hits}
    return replace(
        max(rankings, key=lambda ranking: ranking.margin),
        hits=[replace(hits[chunk_id], score=score) for chunk_id, score in scores.most_common(top_k)],
        query=" ".join(ranking.query for ranking in rankings),
        mended=tuple(word for ranking in rankings for word in ranking.mended),
        parts=tuple(rankings),
    )
