import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from retrieval.models import Document
from tutor.courses.models import Course

LONGEST_INSTRUCTIONS = 2000
LONGEST_REASON = 200


class Style(models.TextChoices):
    EXPLAIN = "explain", _("Explain: give the answer, and the reasons for it")
    GUIDE = "guide", _("Guide: lead to the answer with one question at a time")


class Teaching(models.Model):
    """How the tutor of a course teaches. A course with no row has the defaults."""

    course = models.OneToOneField(Course, models.CASCADE, primary_key=True, related_name="+")
    style = models.CharField(max_length=10, choices=Style, default=Style.EXPLAIN)
    instructions = models.TextField(blank=True)

    @classmethod
    def of(cls, course_id: uuid.UUID) -> "Teaching":
        return cls.objects.filter(course_id=course_id).first() or cls(course_id=course_id)


class Pause(models.Model):
    """Hours in which learners can neither ask nor practise."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    course = models.ForeignKey(Course, models.CASCADE, related_name="pauses")
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    reason = models.CharField(max_length=LONGEST_REASON, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["starts_at"]

    @property
    def is_on(self) -> bool:
        return self.starts_at <= timezone.now() < self.ends_at


class AnswerKey(models.Model):
    """Which key belongs to an assignment. Who may read the key, and from when, is kept on its own document."""

    assignment = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="+")
    key = models.ForeignKey(Document, models.CASCADE, related_name="+")
