import uuid
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.encryption import EncryptedTextField

# Indexed, so that a question can be checked against every member's name.
NAME_WORDS = models.Func(
    Lower("name"), models.Value(r"\W+"), function="regexp_split_to_array", output_field=ArrayField(models.TextField())
)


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
    # False while whoever holds the account may not be the address's owner: it came from a join link, or from a link
    # that an instructor handled. Rights given to the address do not pass to such an account by themselves.
    email_confirmed = models.BooleanField(default=False)
    # Who the organization's OpenID provider says they are, once they have signed in through it.
    sso_subject = models.CharField(max_length=255, unique=True, null=True, editable=False)
    # True while a session, key or password of theirs may stem from an LMS launch, which must never act as an admin.
    opened_by_lms = models.BooleanField(default=False, editable=False)
    name = models.CharField(_("name"), max_length=200, blank=True)
    role = models.CharField(_("role"), max_length=20, choices=Role, default=Role.LEARNER)
    is_active = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = BaseUserManager["Member"]()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    class Meta:
        # With fast updates, each probe would read through all who were added since the last vacuum.
        indexes = [GinIndex(NAME_WORDS, name="member_name_words", fastupdate=False)]

    def __str__(self) -> str:
        return self.name or self.email or _("Unnamed (%s)") % self.id.hex[:6]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.email = self.email.lower() if self.email else None
        if not self.password:
            self.set_unusable_password()
        super().save(*args, **kwargs)

    @property
    def full_address(self) -> str:
        """Names are not unique, and members choose their own."""
        return f"{self.name} <{self.email}>" if self.name and self.email else str(self)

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


class Link(models.Model):
    """A one-time way into an account."""

    class Purpose(models.TextChoices):
        SIGN_IN = "sign_in"
        SET_PASSWORD = "set_password"

    member = models.ForeignKey(Member, models.CASCADE, related_name="links")
    purpose = models.CharField(max_length=20, choices=Purpose)
    digest = models.CharField(max_length=64, unique=True)
    # The admin who asked for it, if the member did not.
    made_by = models.ForeignKey(Member, models.CASCADE, null=True, related_name="links_made")
    expires_at = models.DateTimeField()


class Scope(models.TextChoices):
    """What a key may be used for. It never allows more than its member's role does."""

    ASK = "ask", _("Ask: search, questions, conversations and practice")
    READ = "read", _("Read: courses, documents, insights and usage")
    WRITE = "write", _("Write: change courses and documents")
    MANAGE = "manage", _("Manage: people, keys, settings and the audit log")


class ApiKey(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="api_keys")
    name = models.CharField(_("name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    hint = models.CharField(max_length=4, help_text="The key's last characters.")
    scopes = ArrayField(models.CharField(max_length=10, choices=Scope))
    calls_per_minute = models.PositiveIntegerField(null=True)
    expires_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @property
    def is_expired(self) -> bool:
        return bool(self.expires_at and self.expires_at <= timezone.now())


class IdempotentCall(models.Model):
    """A call that came with an Idempotency-Key."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    key = models.CharField(max_length=64)
    fingerprint = models.CharField(max_length=64)
    # JSON from which to answer a repeat. Null until the call has got that far.
    remembered = EncryptedTextField(null=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "key"], name="idempotency_key_once")]


class SingleSignOn(models.Model):
    """The organization's OpenID provider. There is at most one."""

    name = models.CharField(_("name on the sign-in button"), max_length=60)
    issuer = models.URLField(_("issuer"), max_length=500)
    client_id = models.CharField(_("client ID"), max_length=190)
    client_secret = EncryptedTextField(_("client secret"))
    token_auth_method = models.CharField(max_length=20, editable=False)
    domains = ArrayField(models.CharField(max_length=253), verbose_name=_("allowed email domains"))
    admit_new = models.BooleanField(_("Give anyone from these domains an account"), default=False)
    required = models.BooleanField(_("Require single sign-on"), default=False)
    # Whoever picks the provider can sign in as anyone that it may speak for.
    speaks_for_owners = models.BooleanField(default=False, editable=False)


class AuditEntry(models.Model):
    """A trigger in the database refuses to change or delete these, but for `audit.forget_addresses`."""

    # No foreign key: the entry outlives its actor.
    actor_id = models.UUIDField(null=True, db_index=True)
    action = models.CharField(max_length=60)
    target = models.CharField(max_length=100, blank=True)
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
