import re
import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.models import Member
from retrieval.models import Collection, Document

ANSWERS = re.compile(r"answer[\W_]*key|(?<![a-z])(answers|solutions|solns?|mark[\W_]*scheme)(?![a-z])", re.IGNORECASE)


class Course(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    title = models.CharField(_("title"), max_length=200)
    description = models.TextField(_("description"), max_length=2000, blank=True)
    collection = models.OneToOneField(Collection, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    archived_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("chat:course", args=[self.id], urlconf=settings.ROOT_URLCONF)


class Group(models.Model):
    """A section of a course. A document can be limited to some."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    course = models.ForeignKey(Course, models.CASCADE, related_name="groups")
    name = models.CharField(_("name"), max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "name"], name="group_name_unique_in_course")]

    def __str__(self) -> str:
        return self.name


class CourseRole(models.TextChoices):
    INSTRUCTOR = "instructor", _("Instructor")
    ASSISTANT = "assistant", _("Assistant")
    LEARNER = "learner", _("Learner")


class Enrolment(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    course = models.ForeignKey(Course, models.CASCADE, related_name="enrolments")
    member = models.ForeignKey(Member, models.CASCADE, related_name="enrolments")
    role = models.CharField(_("role"), max_length=20, choices=CourseRole, default=CourseRole.LEARNER)
    groups = models.ManyToManyField(Group, blank=True, related_name="enrolments")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "member"], name="enrolled_once")]


class Kind(models.TextChoices):
    MATERIAL = "material", _("Material")
    ASSIGNMENT = "assignment", _("Assignment")
    ANSWER_KEY = "answer_key", _("Answer key")


class Visibility(models.TextChoices):
    LEARNERS = "learners", _("Learners")
    STAFF = "staff", _("Staff only")


class Material(models.Model):
    """What a document is to its course."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="material")
    course = models.ForeignKey(Course, models.CASCADE, related_name="materials")
    kind = models.CharField(_("kind"), max_length=20, choices=Kind, default=Kind.MATERIAL)
    pinned = models.BooleanField(_("pinned"), default=False)
    due_at = models.DateTimeField(_("due"), null=True, blank=True)
    is_note = models.BooleanField(default=False)  # Typed in, and so it can be edited here.

    @property
    def may_give_answers_away(self) -> bool:
        """By its name alone, so this only ever prompts staff to look."""
        is_open = not self.document.staff_only and not self.document.release_at
        return is_open and self.kind == Kind.MATERIAL and bool(ANSWERS.search(self.document.source))
