import uuid
from datetime import timedelta

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.models import Member
from retrieval.models import Document, DocumentVersion
from tutor.courses.models import Course

LONGEST_COMMENT = 2000
SLIDE_SUFFIXES = (".pptx", ".ppt", ".odp")
# Time for an answer that has reached its deadline to be saved.
SAVING_MARGIN = timedelta(seconds=20)


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    course = models.ForeignKey(Course, models.CASCADE, related_name="conversations")
    member = models.ForeignKey(Member, models.CASCADE, related_name="conversations", db_index=False)
    title = models.CharField(_("title"), max_length=100)
    # Set when the conversation is about one document.
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["member", "course", "-updated_at"], name="conversation_recent")]

    def get_absolute_url(self) -> str:
        return reverse("chat:conversation", args=[self.course_id, self.id])


class Outcome(models.TextChoices):
    ANSWERED = "answered"
    QUOTED = "quoted"
    REFUSED = "refused"


class Progress(models.TextChoices):
    WRITING = "writing"
    COMPLETE = "complete"
    INTERRUPTED = "interrupted"


class Intent(models.TextChoices):
    QUESTION = "question"
    REWORK = "rework"  # "Explain that more simply."
    SMALL_TALK = "small_talk"
    SUPPORT = "support"  # The learner wrote of distress. Keep these from staff and from models.


class Rating(models.TextChoices):
    UP = "up"
    DOWN = "down"


class Message(models.Model):
    """A question and its answer."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="messages")
    course = models.ForeignKey(Course, models.CASCADE, related_name="messages", db_index=False)
    by_staff = models.BooleanField(default=False)
    question = models.TextField()
    standalone = models.TextField()  # The question as it was searched.
    intent = models.CharField(max_length=12, choices=Intent, default=Intent.QUESTION)

    progress = models.CharField(max_length=12, choices=Progress, default=Progress.WRITING)
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)  # Empty while nothing has been said.
    answer = models.TextField(blank=True)
    notice = models.TextField(blank=True)
    unsupported = models.BooleanField(default=False)
    hint_step = models.PositiveSmallIntegerField(default=0)  # From 1, when it is a hint for an assignment problem.
    links = ArrayField(models.TextField(), default=list)  # Those of the answer that its passages hold too.
    topics = ArrayField(models.TextField(), default=list)  # Of a refusal: what the course has that is nearest.

    trace = models.JSONField(default=list)
    steps = models.JSONField(default=list)
    documents = ArrayField(models.UUIDField(), default=list)  # All that the answer may have drawn on.
    usage = models.JSONField(default=dict)
    prompt_version = models.CharField(max_length=80, blank=True)
    index_version = models.CharField(max_length=300, blank=True)
    cache_key = models.CharField(max_length=64, null=True)

    rating = models.CharField(max_length=4, choices=Rating, blank=True)
    comment = models.TextField(blank=True)
    asked_instructor_at = models.DateTimeField(null=True)
    instructor_note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["course", "created_at"], name="message_by_time"),
            models.Index(fields=["cache_key"], condition=models.Q(cache_key__isnull=False), name="message_cached"),
        ]

    @property
    def status(self) -> str:
        """An answer whose process died is never marked, so it lapses by the clock."""
        deadline = self.created_at + timedelta(seconds=settings.TUTOR_ANSWER_TIMEOUT) + SAVING_MARGIN
        return (
            Progress.INTERRUPTED if self.progress == Progress.WRITING and timezone.now() > deadline else self.progress
        )


class Citation(models.Model):
    """`quote` is exactly `text[start:end]` of one version of a document."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="citations", db_index=False)
    number = models.PositiveSmallIntegerField()
    # It outlives its document, which may even be deleted while the answer is being written.
    document = models.ForeignKey(Document, models.DO_NOTHING, db_constraint=False, related_name="+")
    version_id = models.UUIDField()
    chunk_id = models.BigIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    quote = models.TextField()

    doc_id = models.CharField(max_length=255)
    source = models.CharField(max_length=255)
    title = models.CharField(max_length=300)
    heading = models.TextField(blank=True)
    page = models.PositiveIntegerField(null=True)
    page_label = models.TextField(blank=True)

    # Until `conversations.as_they_stand` finds it "changed" or "removed".
    state = "current"

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["message", "number"], name="citation_numbered_once")]

    @property
    def place(self) -> str:
        return place_in(self.source, self.page, self.page_label) or ("" if self.heading == self.title else self.heading)


def place_in(source: str, page: int | None, label: str = "") -> str:
    if not page:
        return ""
    return (gettext("slide %s") if source.lower().endswith(SLIDE_SUFFIXES) else gettext("p. %s")) % (label or page)


class Support(models.Model):
    """Whom a learner in distress can turn to. It has one row at most."""

    contacts = models.TextField(_("support contacts"), max_length=2000, blank=True)

    @classmethod
    def current(cls) -> "Support":
        return cls.objects.first() or cls(id=1)


class ContextLines(models.Model):
    """Staff asked for model-written context lines for this version of a document."""

    version = models.OneToOneField(DocumentVersion, models.CASCADE, primary_key=True, related_name="+")
    written = models.PositiveIntegerField(default=0)  # Passages done, from the start.
    lines = models.JSONField(default=dict)  # By where each passage starts, until all are written and indexed.
    is_done = models.BooleanField(default=False)
    error = models.TextField(blank=True)

    @property
    def status(self) -> str:
        return "failed" if self.error else "ready" if self.is_done else "running"
