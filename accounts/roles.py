"""Who is asking, and whether their role in the organization allows it."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.translation import gettext as _

from accounts.models import Member, Role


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


def has_authority(actor: Member, *, over: Member) -> bool:
    return actor.is_active and (actor.is_owner if over.is_owner else actor.is_admin)


def require_authority(actor: Member, *, over: Member) -> None:
    require_admin(actor)
    if not has_authority(actor, over=over):
        raise PermissionDenied(_("Only an owner can do this to an owner."))


def roles_given_by(actor: Member) -> list[Role]:
    return [Role.LEARNER, Role.INSTRUCTOR, Role.ADMIN, *([Role.OWNER] if actor.is_owner else [])]


def first_owner() -> Member:
    """In whose name a command acts."""
    return Member.objects.filter(role=Role.OWNER, is_active=True).earliest("created_at")
