from django.db.models import Q
from django.dispatch import receiver

from retrieval.models import Document
from retrieval.signals import document_changed, document_removed
from tutor.courses.models import Course
from tutor.courses.signals import course_copied
from tutor.evaluation.labels import label_of
from tutor.evaluation.models import GoldenQuestion, Origin
from tutor.evaluation.report_cards import check_soon


@receiver([document_changed, document_removed])
def check_again(document: Document, **kwargs: object) -> None:
    if GoldenQuestion.objects.filter(course__collection_id=document.collection_id).exists():
        check_soon()


@receiver(document_removed)
def forget_its_words(document: Document, **kwargs: object) -> None:
    """What was copied from the document goes with it. The question stays, so that the report card shows the loss."""
    grown = GoldenQuestion.objects.filter(course__collection_id=document.collection_id).exclude(origin=Origin.STAFF)
    names = (document.doc_id, document.source)
    for golden in grown.filter(Q(evidence__contains=[{"doc": names[0]}]) | Q(evidence__contains=[{"doc": names[1]}])):
        golden.evidence = [item | {"quote": ""} if item["doc"] in names else item for item in golden.evidence]
        golden.answer = ""
        golden.save(update_fields=["evidence", "answer"])


@receiver(course_copied)
def copy_golden_set(original: Course, copy: Course, **kwargs: object) -> None:
    copies = [
        GoldenQuestion(course=copy, key=golden.key, origin=golden.origin, **label_of(golden))
        for golden in original.golden_questions.order_by("created_at")
    ]
    if GoldenQuestion.objects.bulk_create(copies):
        check_soon()
