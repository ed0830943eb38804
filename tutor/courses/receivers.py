from django.dispatch import receiver

from billing.limits import check_pages
from retrieval.models import Document, DocumentVersion
from retrieval.signals import document_created, version_read
from retrieval.storage import stored_pages
from tutor.courses.models import Material


@receiver(version_read)
def keep_to_the_plan(version: DocumentVersion, **kwargs: object) -> None:
    check_pages(lambda: stored_pages(apart_from=version.document_id), version.pages)


@receiver(document_created)
def add_item_to_course(document: Document, **kwargs: object) -> None:
    """An archive's item is to the course what its archive is."""
    if document.archive_id:
        archive = Material.objects.get(document_id=document.archive_id)
        Material.objects.create(
            document=document, course_id=archive.course_id, kind=archive.kind, due_at=archive.due_at
        )
