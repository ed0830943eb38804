from collections.abc import Sequence
from uuid import UUID

from django.dispatch import receiver

from retrieval.index import sql
from retrieval.models import Document
from retrieval.signals import documents_changed
from tutor.chat.signals import weak_topics_wanted
from tutor.courses.access import Seat
from tutor.courses.models import Course
from tutor.courses.signals import course_copied
from tutor.practice.items import follow_source
from tutor.practice.mastery import weak_topics
from tutor.practice.models import Item

# A textbook has thousands, which would keep the request waiting if they passed through Python.
COPY_ITEMS = """
    INSERT INTO practice_item ({}) SELECT {} FROM practice_item item
    JOIN retrieval_document original ON original.id = item.document_id AND original.version_id = item.version_id
    JOIN unnest(%s::uuid[], %s::uuid[], %s::uuid[]) copy (original_id, id, version_id) ON original_id = original.id
"""


@receiver(documents_changed)
def withdraw_outdated_items(documents: Sequence[Document], text_changed: bool, **kwargs: object) -> None:
    for document in documents:
        if text_changed and document.version_id:
            follow_source(document)


@receiver(weak_topics_wanted)
def name_weak_topics(seat: Seat, **kwargs: object) -> list[tuple[UUID, str]]:
    return [(each.document_id, each.topic) for each in weak_topics(seat)]


@receiver(course_copied)
def copy_items(copy: Course, documents: dict[UUID, Document], **kwargs: object) -> None:
    """Retired ones too, or they would be made again."""
    versions = [document.job.version_id for document in documents.values() if document.job]
    anew = {"id": "gen_random_uuid()", "course_id": "%s", "document_id": "copy.id", "version_id": "copy.version_id"}
    columns = {
        field.attname: anew.get(field.attname, f'item."{field.attname}"') for field in Item._meta.concrete_fields
    }
    names, values = ", ".join(f'"{name}"' for name in columns), ", ".join(columns.values())
    sql.run(
        COPY_ITEMS.format(names, values), [copy.id, [*documents], [each.id for each in documents.values()], versions]
    )
