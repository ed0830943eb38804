from uuid import UUID

from django.dispatch import receiver

from retrieval.models import Document
from tutor.courses.models import Course
from tutor.courses.signals import course_copied
from tutor.teaching.models import AnswerKey, Teaching


@receiver(course_copied)
def copy_teaching(original: Course, copy: Course, documents: dict[UUID, Document], **kwargs: object) -> None:
    teaching = Teaching.of(original.id)
    Teaching.objects.create(course=copy, style=teaching.style, instructions=teaching.instructions)
    AnswerKey.objects.bulk_create(
        AnswerKey(assignment=documents[link.assignment_id], key=documents[link.key_id])
        for link in AnswerKey.objects.filter(assignment_id__in=documents, key_id__in=documents)
    )
