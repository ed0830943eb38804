from collections.abc import Sequence

from django.dispatch import receiver

from retrieval.models import Document
from retrieval.signals import documents_changed, documents_removed
from tutor.courses.models import Course
from tutor.courses.signals import course_copied
from tutor.evaluation.labels import label_of
from tutor.evaluation.models import GoldenQuestion, Origin
from tutor.evaluation.report_cards import check_soon


@receiver([documents_changed, documents_removed])
def check_again(documents: Sequence[Document], **kwargs: object) -> None:
    if GoldenQuestion.objects.filter(course__collection__in={each.collection_id for each in documents}).exists():
        check_soon()


@receiver(documents_removed)
def forget_their_words(documents: Sequence[Document], **kwargs: object) -> None:
    """What was copied from a document goes with it. The question stays, so that the report card shows the loss."""
    gone = {(each.collection_id, name) for each in documents for name in (each.doc_id, each.source)}
    in_course = GoldenQuestion.objects.filter(course__collection__in={each.collection_id for each in documents})
    changed = []
    for golden in in_course.exclude(origin=Origin.STAFF).select_related("course"):
        if lost := [item for item in golden.evidence if (golden.course.collection_id, item["doc"]) in gone]:
            golden.evidence = [item | {"quote": ""} if item in lost else item for item in golden.evidence]
            golden.answer = ""
            changed.append(golden)
    GoldenQuestion.objects.bulk_update(changed, ["evidence", "answer"])


@receiver(course_copied)
def copy_golden_set(original: Course, copy: Course, **kwargs: object) -> None:
    copies = [
        GoldenQuestion(course=copy, key=golden.key, origin=golden.origin, **label_of(golden))
        for golden in original.golden_questions.order_by("created_at")
    ]
    if GoldenQuestion.objects.bulk_create(copies):
        check_soon()
