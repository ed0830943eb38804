from collections.abc import Sequence

from django.db.models.signals import post_save
from django.dispatch import receiver

from retrieval.models import Document
from retrieval.signals import documents_changed, documents_removed
from tutor.chat.models import Message, Rating
from tutor.chat.signals import gap_found
from tutor.insights import asks, telling
from tutor.insights.models import Ask, Gap, GapStatus, Uncounted
from tutor.insights.upkeep import catch_up_soon, tidy_tomorrow


@receiver(gap_found)
def put_in_the_inbox(message: Message, reason: str, **kwargs: object) -> None:
    asks.note_gap(message, reason)


@receiver(post_save, sender=Message)
def follow_message(instance: Message, created: bool, update_fields: frozenset[str] | None, **kwargs: object) -> None:
    if created and not instance.by_staff:
        Uncounted.objects.create(message_id=instance.id, course_id=instance.course_id)
        catch_up_soon()
    elif "rating" in (update_fields or ()) and instance.rating != Rating.DOWN:
        asks.take_back_thumb(instance)


@receiver(documents_changed)
def announce_answers(documents: Sequence[Document], **kwargs: object) -> None:
    read = {document.id: document for document in documents if document.version_id}
    for gap in Gap.objects.filter(document__in=read, is_announced=False).select_related("course"):
        if gap.document_id:
            telling.announce(gap, read[gap.document_id])


@receiver(documents_removed)
def reopen_their_gaps(documents: Sequence[Document], **kwargs: object) -> None:
    Ask.objects.filter(gap__document__in=documents).update(answer_seen=False)
    if Gap.objects.filter(document__in=documents).update(status=GapStatus.OPEN, document=None, is_announced=False):
        tidy_tomorrow()
