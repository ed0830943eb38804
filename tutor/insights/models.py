"""No learner's words are copied here. They stay in their message, and go when it goes."""

import uuid

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.models import Member
from retrieval.models import Document
from tutor.chat.models import Message, Outcome
from tutor.courses.models import Course


class GapStatus(models.TextChoices):
    OPEN = "open", _("Open")
    ANSWERED = "answered", _("Answered")
    DISMISSED = "dismissed", _("Dismissed")


class Gap(models.Model):
    """Questions of one meaning that the course did not serve."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    course = models.ForeignKey(Course, models.CASCADE, related_name="gaps")
    status = models.CharField(max_length=10, choices=GapStatus, default=GapStatus.OPEN)
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")  # The staff's answer.
    is_announced = models.BooleanField(default=False)

    # What new questions are compared with. See `grouping`. With no embedder, it is worked out again when needed.
    embedder = models.CharField(max_length=500, blank=True)
    centre = models.BinaryField(default=b"")
    weight = models.PositiveIntegerField(default=0)
    particulars = models.CharField(max_length=16, blank=True)

    def get_absolute_url(self) -> str:
        return reverse("insights:gap", args=[self.id])


class Ask(models.Model):
    """One question of a gap."""

    message = models.OneToOneField(Message, models.CASCADE, related_name="+")
    course = models.ForeignKey(Course, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    gap = models.ForeignKey(Gap, models.CASCADE, null=True, related_name="asks")  # Null until it has been grouped.
    refused = models.BooleanField()
    thumbed_down = models.BooleanField()
    sent = models.BooleanField()  # The learner chose to send it, under their name.
    answer_seen = models.BooleanField(default=False)
    created_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["course", "gap"], name="ask_in_course")]


class Uncounted(models.Model):
    """A message that the tallies below do not hold yet. They name nobody, so they outlive their messages."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    course = models.ForeignKey(Course, models.CASCADE, related_name="+")


class Tally(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="+", db_index=False)
    count = models.PositiveIntegerField()

    class Meta:
        abstract = True


class DayTally(Tally):
    day = models.DateField()
    outcome = models.CharField(max_length=10, choices=Outcome)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "day", "outcome"], name="day_tallied_once")]


class Topic(models.Model):
    """A section of a document. A question is about the one that its answer cites first."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    heading = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "heading"], name="topic_once")]


class TopicTally(Tally):
    day = models.DateField()
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "day", "topic"], name="topic_tallied_once")]


class PassageTally(Tally):
    """Known by its words, so that its count lasts through a new upload of its document or a new index."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    fingerprint = models.CharField(max_length=16)
    # Of the latest citation.
    version_id = models.UUIDField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    quote = models.TextField()
    page = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "fingerprint"], name="passage_tallied_once")]
        indexes = [models.Index(fields=["course", "-count"], name="passage_most_cited")]
