from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.models import Member


class Result(models.TextChoices):
    ADDED = "added", _("Added")
    INVITED = "invited", _("Invited")
    ALREADY_THERE = "already_there", _("Already there")
    ALREADY_INVITED = "already_invited", _("Already invited")
    REMOVED_EARLIER = "removed_earlier", _("Was removed: an admin must add them again")


@dataclass(frozen=True)
class Outcome:
    """What became of one person on a list."""

    email: str
    result: Result
    member: Member | None = None
    # Only where mail is off, for staff to pass on.
    link: str | None = None
