"""Who is asking, and whether their role in the organization allows it."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.translation import gettext as _

from accounts.models import Member


def member_of(request: HttpRequest) -> Member:
    if not isinstance(request.user, Member):
        raise PermissionDenied(_("Sign in first."))
    return request.user


def require_admin(member: Member) -> Member:
    if not member.is_admin:
        raise PermissionDenied(_("Only the organization's admins can do this."))
    return member


def require_owner(member: Member) -> Member:
    if not member.is_owner:
        raise PermissionDenied(_("Only the organization's owners can do this."))
    return member
