import uuid
from typing import Any, NoReturn
from urllib.parse import urlsplit

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _
from django_tenants.models import DomainMixin, TenantMixin


class Accent(models.TextChoices):
    """A fixed palette, so that every choice has enough contrast in light and in dark."""

    INDIGO = "indigo", _("Indigo")
    BLUE = "blue", _("Blue")
    TEAL = "teal", _("Teal")
    GREEN = "green", _("Green")
    AMBER = "amber", _("Amber")
    CRIMSON = "crimson", _("Crimson")
    PLUM = "plum", _("Plum")


class Organization(TenantMixin, models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    slug = models.SlugField(_("subdomain"), max_length=40, unique=True)
    name = models.CharField(_("name"), max_length=200)
    accent = models.CharField(_("accent colour"), max_length=10, choices=Accent, default=Accent.INDIGO)
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC")
    staff_see_names = models.BooleanField(
        _("Show learners' names to course staff beside their questions"), default=False
    )
    terms_url = models.URLField(_("terms of use"), max_length=500, blank=True, default="")
    privacy_url = models.URLField(_("privacy notice"), max_length=500, blank=True, default="")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        # Named by id, so that a later organization with the same slug inherits no cache key or file.
        self.schema_name = f"org_{self.id.hex}"
        kwargs.setdefault("verbosity", 0)
        super().save(*args, **kwargs)

    def __enter__(self) -> NoReturn:
        raise TypeError("django-tenants shares this block's stack between threads. Use tenants.context.enter.")

    @property
    def url(self) -> str:
        root = urlsplit(settings.TUTOR_URL)
        own = self.get_primary_domain()
        host = own.domain if own else f"{self.slug}.{root.hostname}"
        return f"{root.scheme}://{host}" + (f":{root.port}" if root.port else "")


class Domain(DomainMixin, models.Model):
    """A host name of an organization's own. Its subdomain needs no row."""


class Chore(models.Model):
    """A function that an organization needs run at or after some time. See `tenants.chores`."""

    organization = models.ForeignKey(Organization, models.CASCADE)
    function = models.CharField(max_length=200)
    due_at = models.DateTimeField(db_index=True)
    claimed_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organization", "function", "due_at"], name="chore_once")]
