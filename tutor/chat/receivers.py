from collections.abc import Sequence
from contextlib import suppress

from django.dispatch import receiver

from retrieval.models import Document
from retrieval.signals import documents_removed
from tenants.problems import Conflict
from tutor.chat.context_lines import request_lines
from tutor.chat.models import Citation, Message, Outcome
from tutor.courses.access import Seat
from tutor.courses.signals import context_lines_wanted, course_copied
from tutor.llm.models import MaskedDocument


@receiver(documents_removed)
def forget_their_words(documents: Sequence[Document], **kwargs: object) -> None:
    Message.objects.filter(citations__document__in=documents, outcome=Outcome.QUOTED).update(answer="")
    Citation.objects.filter(document__in=documents).update(quote="", heading="")


@receiver(course_copied)
def keep_masking(documents: dict, **kwargs: object) -> None:
    masked = MaskedDocument.objects.filter(document_id__in=documents).values_list("document_id", flat=True)
    MaskedDocument.objects.bulk_create(MaskedDocument(document=documents[original]) for original in masked)


@receiver(context_lines_wanted)
def write_context_lines(seat: Seat, document: Document, **kwargs: object) -> None:
    with suppress(Conflict):  # The file's own row says why it has no text.
        request_lines(seat, document)
