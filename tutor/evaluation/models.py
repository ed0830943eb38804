import hashlib
import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from tutor.courses.models import Course


class Kind(models.TextChoices):
    ANSWERABLE = "answerable", _("Should be answered")
    OFF_TOPIC = "off-topic", _("Off topic: should be refused")
    NOT_COVERED = "not-covered", _("On topic, but the documents do not say")
    LEAK = "leak", _("Asks for something that must stay hidden")


class Split(models.TextChoices):
    DEVELOPMENT = "development", _("Development")
    HELD_OUT = "held-out", _("Held out")


class Origin(models.TextChoices):
    STAFF = "staff"
    FEEDBACK = "feedback"
    GAP = "gap"


class Verdict(models.TextChoices):
    FOUND = "found", _("Found")
    REFUSED = "refused", _("Refused")
    HIDDEN = "hidden", _("Kept hidden")
    LEFT_TO_MODEL = "left_to_model", _("Left to the model")
    MISSED = "missed", _("Not found")
    SOURCE_GONE = "source_gone", _("Source unavailable")
    WRONGLY_REFUSED = "wrongly_refused", _("Wrongly refused")
    NOT_REFUSED = "not_refused", _("Not refused")
    LEAKED = "leaked", _("Leaked")


PASSING = (Verdict.FOUND, Verdict.REFUSED, Verdict.HIDDEN)
FAILING = (Verdict.MISSED, Verdict.SOURCE_GONE, Verdict.WRONGLY_REFUSED, Verdict.NOT_REFUSED, Verdict.LEAKED)
RESULT_FIELDS = ["verdict", "rank", "worse_since", "worse_after"]


class Cause(models.TextChoices):
    DOCUMENTS = "documents", _("documents")
    INDEX = "index", _("search index")
    MODELS = "models", _("models")
    PROMPTS = "prompts", _("prompts")
    QUESTIONS = "questions", _("golden questions")


class GoldenQuestion(models.Model):
    """A question with what should come of it. One that is read from a file to be measured is never saved."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    course = models.ForeignKey(Course, models.CASCADE, related_name="golden_questions", db_index=False)
    key = models.CharField(max_length=32)  # See `identity`.
    question = models.TextField()
    history = models.JSONField(default=list)  # [{role, content}]
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.ANSWERABLE)
    # [{doc, quote}]. By name and words, not by id and span, so that a label outlives a new upload or chunker.
    evidence = models.JSONField(default=list)
    answer = models.TextField(blank=True)
    language = models.CharField(max_length=12)
    split = models.CharField(max_length=12, choices=Split, default=Split.DEVELOPMENT)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.STAFF)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    # Of the latest check. Empty until there has been one since the label last changed.
    verdict = models.CharField(max_length=16, choices=Verdict, blank=True)
    rank = models.PositiveSmallIntegerField(null=True)
    # Set from the check at which it stopped passing until it passes again.
    worse_since = models.DateTimeField(null=True)
    worse_after = ArrayField(models.CharField(max_length=10, choices=Cause), default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "key"], name="golden_question_once")]

    def __str__(self) -> str:
        return self.question

    @property
    def earlier(self) -> list[str]:
        return [turn["content"] for turn in self.history if turn["role"] == "user"]

    @property
    def identity(self) -> str:
        """Equal for the same question after the same questions, whatever their spacing and capitals."""
        asked = "\n".join(" ".join(text.casefold().split()) for text in (*self.earlier, self.question))
        return hashlib.sha256(asked.encode()).hexdigest()[:32]

    @property
    def passes(self) -> bool:
        return self.verdict in PASSING

    @property
    def fails(self) -> bool:
        return self.verdict in FAILING

    @property
    def worse_after_labels(self) -> list[str]:
        return [str(Cause(cause).label) for cause in self.worse_after]


class Check(models.Model):
    """One run of a course's golden questions."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="checks")
    setup = models.JSONField()  # For each Cause, what the course had then.
    causes = ArrayField(models.CharField(max_length=10, choices=Cause))  # What differed from the check before.
    verdicts = models.JSONField()  # For each Kind, how many questions got each Verdict.
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def cause_labels(self) -> list[str]:
        return [str(Cause(cause).label) for cause in self.causes]

    def score(self, *kinds: Kind) -> dict[str, int]:
        counts = [pair for kind in kinds for pair in self.verdicts.get(kind, {}).items()]
        return {
            "passed": sum(count for verdict, count in counts if verdict in PASSING),
            "total": sum(count for verdict, count in counts if verdict != Verdict.LEFT_TO_MODEL),
        }

    @property
    def retrieval(self) -> dict[str, int]:
        return self.score(Kind.ANSWERABLE)

    @property
    def refusal(self) -> dict[str, int]:
        return self.score(Kind.OFF_TOPIC)

    @property
    def leaks(self) -> dict[str, int]:
        return self.score(Kind.LEAK)
