"""Questions for an empty chat, drawn from what the audience may read."""

from functools import lru_cache
from itertools import zip_longest
from uuid import UUID

import regex
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from retrieval.audience import Audience, readable_documents
from retrieval.extraction import Extraction
from retrieval.revisions import revision_of
from tutor.courses.models import Kind
from tutor.teaching.definitions import DEFINING, Definition, definitions_in
from tutor.teaching.statements import statements_in

SUGGESTED = 4
DOCUMENTS = 5
BLOCKS = 150  # Of each document, so that a textbook costs little more than a handout.
# A heading, and what learners want to know of it.
LOGISTICS = {
    r"late (?:work|polic|submi|assign)": gettext_lazy("What happens if I hand in work late?"),
    r"office hours": gettext_lazy("When are office hours?"),
    r"^grading": gettext_lazy("How is the course graded?"),
}


def suggestions(audience: Audience, document_id: UUID | None = None) -> list[str]:
    audience.require_entered()
    return suggestions_at(audience, document_id, revision_of(audience.collection_id), get_language())


@lru_cache(maxsize=500)
def suggestions_at(audience: Audience, document_id: UUID | None, revision: str, language: str) -> list[str]:
    """One from each document in turn: those that are pinned, and then the newest."""
    documents = readable_documents(audience).filter(material__kind=Kind.MATERIAL).exclude(version=None)
    documents = documents.filter(id=document_id) if document_id else documents
    newest = list(documents.order_by("-material__pinned", "-created_at").values_list("id", flat=True)[:DOCUMENTS])
    chosen = sorted(documents.filter(id__in=newest).select_related("version"), key=lambda each: newest.index(each.id))
    questions = [questions_on(document.version.extraction()) for document in chosen if document.version]
    in_turn = (question for row in zip_longest(*questions) for question in row if question)
    return list(dict.fromkeys(in_turn))[:SUGGESTED]


def questions_on(extraction: Extraction) -> list[str]:
    statements = list(statements_in(Extraction(extraction.text, extraction.blocks[:BLOCKS])))
    headings = list(dict.fromkeys(statement.heading for statement in statements if statement.heading))
    logistics = [
        str(question)
        for pattern, question in LOGISTICS.items()
        if any(regex.search(pattern, heading, regex.IGNORECASE) for heading in headings)
    ]
    defined = [what_is(definition) for definition in definitions_in(statements)]
    short = [heading.rstrip(": ") for heading in headings if 3 < len(heading) < 40 and heading != extraction.title]
    return logistics + defined or [
        heading if heading.endswith("?") else _("What does the course say about %s?") % heading for heading in short
    ]


def what_is(definition: Definition) -> str:
    term, text = definition.term, definition.text
    is_name = text.find(term) > 0 or regex.search(r"['’]s |.\p{Lu}", term)
    term = term if is_name else term[0].lower() + term[1:]
    article = regex.match(rf"(An?|The) {regex.escape(term)} (?:is|\w+s) ", text)
    if article and (DEFINING.match(text) or article[1] != "The"):
        return _("What is %s?") % f"{article[1].lower()} {term}"
    return _("What does “%s” mean?") % term if definition.is_quality else _("Can you explain %s?") % term
