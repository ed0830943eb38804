"""Ending sessions, and clearing away those that have ended by themselves."""

from collections.abc import Collection
from uuid import UUID

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils import timezone

from accounts.nightly import schedule_nightly


def sessions_of(member_ids: Collection[UUID]) -> list[str]:
    wanted = set(map(str, member_ids))
    return [session.pk for session in Session.objects.iterator() if session.get_decoded().get(SESSION_KEY) in wanted]


def sign_out(member_ids: Collection[UUID]) -> None:
    Session.objects.filter(pk__in=sessions_of(member_ids)).delete()


def delete_expired_sessions() -> None:
    Session.objects.filter(expire_date__lt=timezone.now()).delete()


def purge_sessions() -> None:
    delete_expired_sessions()
    if Session.objects.exists():
        schedule_nightly(purge_sessions)
