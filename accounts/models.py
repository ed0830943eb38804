import uuid

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    """A member's role in the organization. Their role in each course is on their enrolment."""

    OPERATOR = "operator", _("Operator")
    OWNER = "owner", _("Owner")
    ADMIN = "admin", _("Admin")
    INSTRUCTOR = "instructor", _("Instructor")
    LEARNER = "learner", _("Learner")


class Member(AbstractBaseUser):
    """A person in one organization or, in the public schema, an operator."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    # Null for someone whom an LMS launched without an address.
    email = models.EmailField(_("email"), unique=True, null=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    role = models.CharField(_("role"), max_length=20, choices=Role, default=Role.LEARNER)
    is_active = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = BaseUserManager["Member"]()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email or str(self.id)

    @property
    def is_owner(self) -> bool:
        return self.role == Role.OWNER

    @property
    def is_admin(self) -> bool:
        return self.role in (Role.OWNER, Role.ADMIN)

    @property
    def may_create_courses(self) -> bool:
        return self.is_admin or self.role == Role.INSTRUCTOR

    # What Django's admin asks. Only operators use it, and they may do all that it offers.

    @property
    def is_staff(self) -> bool:
        return self.role == Role.OPERATOR

    def has_perm(self, perm: str, obj: object = None) -> bool:
        return self.is_staff

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_staff


class ApiKey(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="api_keys")
    name = models.CharField(_("name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True)


class AuditEntry(models.Model):
    # No foreign key: the entry outlives its actor.
    actor_id = models.UUIDField(null=True)
    action = models.CharField(max_length=60)
    target = models.CharField(max_length=100, blank=True)
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
