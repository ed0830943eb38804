from collections.abc import Sequence
from uuid import UUID, uuid4

from django.dispatch import receiver

from retrieval.models import Document
from retrieval.signals import documents_changed
from tutor.courses.models import Course
from tutor.courses.signals import course_copied
from tutor.practice.items import follow_source
from tutor.practice.models import Item


@receiver(documents_changed)
def withdraw_outdated_items(documents: Sequence[Document], text_changed: bool, **kwargs: object) -> None:
    for document in documents:
        if text_changed and document.version_id:
            follow_source(document)


@receiver(course_copied)
def copy_items(original: Course, copy: Course, documents: dict[UUID, Document], **kwargs: object) -> None:
    """Retired ones too, or they would be made again."""
    copies = []
    for item in original.practice_items.filter(document_id__in=documents).select_related("document"):
        document = documents[item.document_id]
        if item.version_id == item.document.version_id and document.job:
            item.id, item.course, item.document, item.version_id = uuid4(), copy, document, document.job.version_id
            copies.append(item)
    Item.objects.bulk_create(copies)
