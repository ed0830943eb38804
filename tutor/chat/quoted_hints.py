"""What a hint says when no model writes it."""

from collections.abc import Sequence
from dataclasses import replace

from retrieval.audience import Audience
from retrieval.index.api import Hit
from tutor.chat import quote_layout, quoting
from tutor.chat.drafts import Draft
from tutor.chat.sources import joined, sentences_of
from tutor.phrases import say
from tutor.teaching.hints import Hint

PLACES = 3


def places_in(hits: Sequence[Hit]) -> list[list[Hit]]:
    """The best sections, each with its passages."""
    sections: dict[object, list[Hit]] = {}
    for hit in hits:
        sections.setdefault((hit.document_id, hit.headings or hit.page), []).append(hit)
    return list(sections.values())[:PLACES]


def from_the_material(audience: Audience, hint: Hint, hits: Sequence[Hit], language: str) -> Draft:
    """Where to read, then the sentences to use, then further places, and last a person to ask.

    The sentences would be the answer to a problem of recall, so that gets only the places.
    """
    problem, places = hint.match.problem, places_in(hits)
    only_points = hint.step == 1 or problem.is_recall
    at = hint.step - (1 if only_points else 2)
    draft, lead = Draft(()), ""
    if at >= len(places):
        lead, closing = say("no_more_hints", language), say("ask_about_step", language)
    else:
        best = places[at][0]
        where = quote_layout.literal(" › ".join(dict.fromkeys([best.title, *best.headings[-1:]])))
        if only_points:
            draft.write(say("read_too" if at else "read_first", language, where=where))
            draft.cite(joined(sentences_of(best)))
            draft.close()
            closing = say("which_idea", language)
        else:
            quotes = quoting.best_sentences(audience, problem.text, places[at], widen=True)
            draft = quote_layout.written(replace(quotes, runs=quotes.runs[:1]))
            lead = say("look_too" if at else "look_first", language, where=where)
            closing = say("try_by_hand", language)
    parts = [say("check_yourself", language) if hint.is_attempt else "", lead, draft.answer.strip(), closing]
    draft.answer = "\n\n".join(filter(None, parts))
    return draft
