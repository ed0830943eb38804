import hashlib
import uuid
from dataclasses import dataclass

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Member
from retrieval.models import Document, DocumentVersion
from tutor.chat.models import Message, place_in
from tutor.courses.models import Course

BLANK = "_____"
LONGEST_PROMPT = 1000
LONGEST_ANSWER = 500
LONGEST_RESPONSE = 2000
LONGEST_TOPIC = 300


def digest(*parts: object) -> str:
    return hashlib.blake2b("\n".join(map(str, parts)).encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class Option:
    id: str
    text: str


class ItemKind(models.TextChoices):
    CLOZE = "cloze", _("Fill the gap")
    CHOICE = "choice", _("Multiple choice")
    OPEN = "open", _("Short answer")


class ItemStatus(models.TextChoices):
    ACTIVE = "active", _("In use")
    RETIRED = "retired", _("Retired")
    WITHDRAWN = "withdrawn", _("Source changed")


class Item(models.Model):
    """A question that the whole class shares. `quote` supports it, and is `text[start:end]` of one version."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    course = models.ForeignKey(Course, models.CASCADE, related_name="practice_items")
    kind = models.CharField(max_length=10, choices=ItemKind)
    prompt = models.TextField()
    answer = models.TextField()
    also_right = ArrayField(models.TextField(), default=list)  # Other spellings of a gap's answer.
    wrong_options = ArrayField(models.TextField(), default=list)

    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    version_id = models.UUIDField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    quote = models.TextField()
    page = models.PositiveIntegerField(null=True)
    heading = models.TextField(blank=True)
    chapter = models.TextField(blank=True)  # Empty in a document that is short enough to be one topic.

    fingerprint = models.CharField(max_length=16)
    is_retired = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "fingerprint"], name="one_item_a_sentence")]

    @property
    def status(self) -> str:
        if self.version_id != self.document.version_id:
            return ItemStatus.WITHDRAWN
        return ItemStatus.RETIRED if self.is_retired else ItemStatus.ACTIVE

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def topic(self) -> str:
        return self.chapter or self.document.title

    @property
    def place(self) -> str:
        heading = "" if self.heading == self.document.title else self.heading
        return place_in(self.document.source, self.page) or heading

    def option(self, text: str) -> Option:
        """Its id depends on its words alone, so no reordering or reload can change what a choice means."""
        return Option(digest(self.id, text), text)


class ClozeMade(models.Model):
    """This version of a document has been searched for definitions."""

    version = models.OneToOneField(DocumentVersion, models.CASCADE, primary_key=True, related_name="+")


class Card(models.Model):
    """One member's memory of one item."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="cards", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="cards")
    by_staff = models.BooleanField(default=False)
    schedule = models.JSONField(default=dict)  # As the fsrs library saves a card.
    due_at = models.DateTimeField(default=timezone.now)
    known = models.BooleanField(null=True)  # Whether the latest unaided answer was right. Null before the first.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "item"], name="one_card_an_item")]


class Mode(models.TextChoices):
    QUIZ = "quiz", _("Quiz")
    FLASHCARDS = "flashcards", _("Flashcards")
    REVIEW = "review", _("Review")


class Round(models.Model):
    """One sitting of a quiz, of flashcards or of review."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    course = models.ForeignKey(Course, models.CASCADE, related_name="rounds")
    member = models.ForeignKey(Member, models.CASCADE, related_name="rounds")
    mode = models.CharField(max_length=10, choices=Mode)
    notice = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("practice:round", args=[self.course_id, self.id])


class State(models.TextChoices):
    PENDING = "pending", _("Not answered")
    REVEALED = "revealed", _("Answer shown")
    RIGHT = "right", _("Right")
    WRONG = "wrong", _("Not right")
    RECALLED = "recalled", _("Recalled")
    FORGOTTEN = "forgotten", _("Forgotten")
    SKIPPED = "skipped", _("Skipped")


UNFINISHED = (State.PENDING, State.REVEALED)


class Step(models.Model):
    """An item's turn in a round."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="steps", db_index=False)
    position = models.PositiveSmallIntegerField()
    item = models.ForeignKey(Item, models.CASCADE, related_name="steps")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    response = models.TextField(blank=True)
    feedback = models.TextField(blank=True)
    is_hinted = models.BooleanField(default=False)
    clarification = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="+")
    is_unaided = models.BooleanField(default=False)  # It was graded, and counts for mastery.
    told_at = models.DateTimeField(null=True)  # When the member last got help with it, or saw its answer.

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["round", "position"], name="one_step_a_position")]

    @property
    def is_finished(self) -> bool:
        return self.state not in UNFINISHED

    @property
    def shows_answer(self) -> bool:
        return self.state not in (State.PENDING, State.SKIPPED)

    @property
    def options(self) -> list[Option]:
        """In an order of this step's own. Outside a quiz, a gap is filled from memory."""
        item = self.item
        if not item.wrong_options or (item.kind == ItemKind.CLOZE and self.round.mode != Mode.QUIZ):
            return []
        options = map(item.option, [item.answer, *item.wrong_options])
        return sorted(options, key=lambda option: digest(self.round_id, option.id))

    def get_absolute_url(self) -> str:
        return reverse("practice:step", args=[self.round.course_id, self.round_id, self.position])
