import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.encryption import EncryptedTextField
from accounts.models import Member
from tutor.courses.models import Course


class Product(models.TextChoices):
    CANVAS = "canvas", "Canvas"
    MOODLE = "moodle", "Moodle"
    BRIGHTSPACE = "brightspace", "Brightspace"
    OTHER = "other", _("Another LMS")


def spellings_of(issuer: str) -> list[str]:
    """An address copied from a browser gains a final slash."""
    return [issuer.rstrip("/"), issuer.rstrip("/") + "/"]


class Platform(models.Model):
    """An LMS that an admin has registered."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    product = models.CharField(max_length=20, choices=Product)
    issuer = models.URLField(_("issuer"), max_length=400)
    client_id = models.CharField(_("client ID"), max_length=255)
    # Hosted schools share an issuer, and may share a client, so this list is what ties a launch to the organization.
    deployment_ids = ArrayField(models.CharField(max_length=255), default=list, blank=True, size=1000)
    auth_url = models.URLField(_("authentication address"), max_length=500, blank=True)
    key_set_url = models.URLField(_("key set address"), max_length=500, blank=True)
    key_set = models.TextField(editable=False)
    key_set_fetched_at = models.DateTimeField(editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.get_product_display()


class LmsCourse(models.Model):
    """A course of an LMS from which someone has launched, and the course here that it opens."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    platform = models.ForeignKey(Platform, models.CASCADE, related_name="courses")
    deployment_id = models.CharField(max_length=255)
    context_id = models.CharField(max_length=255)
    title = models.CharField(max_length=200)
    course = models.ForeignKey(Course, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["platform", "deployment_id", "context_id"], name="lms_course_once")
        ]


class Identity(models.Model):
    """Who a member is in an LMS."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="identities")
    subject_digest = models.CharField(max_length=64)
    member = models.ForeignKey(Member, models.CASCADE, related_name="lms_identities")
    # Once its member is removed it opens nothing, and stays only to keep them from coming back as a newcomer.
    barred = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["platform", "subject_digest"], name="lms_identity_once")]


class Launch(models.Model):
    """A launch whose signature was good. Its nonce stays until it could no longer be replayed."""

    nonce = models.CharField(max_length=64, primary_key=True)
    ticket_digest = models.CharField(max_length=64, unique=True)
    lms_course = models.ForeignKey(LmsCourse, models.CASCADE, related_name="+")
    # JSON of a `Visitor`. Null once they have come in.
    visitor = EncryptedTextField(null=True)
    expires_at = models.DateTimeField()


class ToolKey(models.Model):
    """An LMS will not register a tool that has no public key. The tutor signs nothing, so it keeps no private half."""

    jwk = models.JSONField()
