import uuid

from django.db import models

from billing.models import LanguageModel, exact_cost


class Call(models.Model):
    """Who made a model call, and what for. Ids are not foreign keys: the books outlive members and courses."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # Shared by all the calls that serve one question.
    group_id = models.UUIDField()
    member_id = models.UUIDField(null=True)
    course_id = models.UUIDField(null=True)
    purpose = models.CharField(max_length=30)
    model = models.CharField(max_length=200)
    is_question = models.BooleanField()
    created_at = models.DateTimeField(db_index=True)

    class Meta:
        abstract = True


class Reservation(Call):
    """A call under way. Whoever deletes the row ends the reservation, so it ends exactly once."""

    worst_case = exact_cost()
    regional = models.BooleanField(default=False)
    # What it took from packs: its question, and how much of its worst case.
    from_pack = models.BooleanField(default=False)
    pack_cost = exact_cost()
    # The counters it was added to.
    month_start = models.DateTimeField()
    day_start = models.DateTimeField()
    expires_at = models.DateTimeField(db_index=True)
    # Whether the owners may be due a warning when it ends.
    is_near_limit = False
    # Known only to the process that makes the call, which alone can report its usage.
    prices: LanguageModel


class Outcome(models.TextChoices):
    SETTLED = "settled"
    RELEASED = "released"
    EXPIRED = "expired"


class Entry(Call):
    """A call that has ended. It has its reservation's id, and `is_question` says whether a question was charged."""

    outcome = models.CharField(max_length=10, choices=Outcome)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cache_read_tokens = models.PositiveIntegerField(default=0)
    cache_write_5m_tokens = models.PositiveIntegerField(default=0)
    cache_write_1h_tokens = models.PositiveIntegerField(default=0)
    input_cost = exact_cost()
    output_cost = exact_cost()
    cache_read_cost = exact_cost()
    cache_write_cost = exact_cost()
    cost = exact_cost()
    cache_savings = exact_cost()
    # True when the tokens or the price are not known for certain.
    is_estimate = models.BooleanField(default=False)


class Counter(models.Model):
    """A running total that includes open reservations, so that a limit is checked without reading the ledger."""

    scope = models.CharField(max_length=50)
    start = models.DateTimeField()
    questions = models.IntegerField(db_default=0)
    cost = exact_cost()
    # The parts of those two that packs paid for.
    from_packs = models.IntegerField(db_default=0)
    pack_cost = exact_cost()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope", "start"], name="one_counter_a_window")]


class Cap(models.Model):
    """A limit that the organization sets itself: monthly for a course, or daily for each learner."""

    scope = models.CharField(primary_key=True, max_length=50)
    questions = models.PositiveIntegerField()
