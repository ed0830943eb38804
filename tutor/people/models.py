import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from accounts.encryption import EncryptedTextField
from accounts.links import address_of
from accounts.models import Member, Role
from tutor.courses.models import Course, CourseRole, Enrolment


class JoinLink(models.Model):
    """Lets anyone who has it into a course as a learner."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    course = models.OneToOneField(Course, models.CASCADE, related_name="join_link")
    digest = models.CharField(max_length=64, unique=True)
    token = EncryptedTextField()
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)

    @property
    def url(self) -> str:
        return address_of("join", self.token)

    @property
    def is_expired(self) -> bool:
        return bool(self.expires_at and self.expires_at <= timezone.now())


class Invitations(models.QuerySet["Invitation"]):
    def waiting(self) -> "Invitations":
        """Not yet accepted, and made by someone who still teaches the course. Some may have expired."""
        teaches = Enrolment.objects.filter(
            course=OuterRef("course"), member=OuterRef("invited_by"), role=CourseRole.INSTRUCTOR
        )
        backed = Q(join_link__isnull=False) | Q(invited_by__role__in=[Role.OWNER, Role.ADMIN]) | Q(Exists(teaches))
        return self.filter(backed, accepted_by=None)

    def live(self) -> "Invitations":
        return self.waiting().filter(expires_at__gt=timezone.now())


class Invitation(models.Model):
    """A seat in one course, for whoever opens its link. No account exists for it until then."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    course = models.ForeignKey(Course, models.CASCADE, related_name="invitations")
    email = models.EmailField(db_index=True)
    name = models.CharField(max_length=200, blank=True)
    role = models.CharField(max_length=20, choices=CourseRole, default=CourseRole.LEARNER)
    group_ids = ArrayField(models.UUIDField(), default=list)
    digest = models.CharField(max_length=64, unique=True)
    # True if only the mailbox has seen the link.
    mailed = models.BooleanField()
    # It comes from a member of staff, or from someone who typed this address at a join link.
    invited_by = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    join_link = models.ForeignKey(JoinLink, models.CASCADE, null=True, related_name="+")
    accepted_by = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    objects = Invitations.as_manager()

    def __str__(self) -> str:
        return self.email

    @property
    def is_expired(self) -> bool:
        return self.expires_at <= timezone.now()

    @property
    def proves_address(self) -> bool:
        """An instructor who was shown the link could open it themselves."""
        return self.mailed or bool(self.invited_by and self.invited_by.is_admin)


class Removal(models.Model):
    """A seat that staff took away. Until they give it back, neither a join link nor an LMS launch does."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    course = models.ForeignKey(Course, models.CASCADE, related_name="removals", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    role = models.CharField(max_length=20, choices=CourseRole)
    group_ids = ArrayField(models.UUIDField(), default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "member"], name="removed_once")]


class MailCount(models.Model):
    day = models.DateField(primary_key=True)
    sent = models.PositiveIntegerField(default=0)
