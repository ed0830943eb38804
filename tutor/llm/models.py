from django.db import models
from django.utils.translation import gettext_lazy as _

from retrieval.models import Document
from tenants.prepared import first, prepared


class Destination(models.TextChoices):
    ANY = "any", _("Any model that this service offers")
    ANTHROPIC = "anthropic", _("Only Anthropic")
    ANTHROPIC_US = "anthropic_us", _("Only Anthropic, in the United States")
    LOCAL = "local", _("Only the operator's own server")
    NONE = "none", _("No model: answer with quotes alone")


class Policy(models.Model):
    """What the organization lets leave for a model. It has one row at most."""

    destination = models.CharField(
        _("where text may be sent"), max_length=20, choices=Destination, default=Destination.ANY
    )
    mask_questions = models.BooleanField(
        _("mask email addresses, phone numbers and id numbers in questions"), default=False
    )

    @classmethod
    def current(cls) -> "Policy":
        return first(policies()) or cls(id=1)


policies = prepared(Policy.objects.all)


class MaskedDocument(models.Model):
    """Its text goes through `masking.mask` before a model reads it."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="masked")
