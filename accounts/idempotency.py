"""A call sent twice with one Idempotency-Key runs once."""

import hashlib
import json
from datetime import timedelta
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils import timezone
from rest_framework.utils.encoders import JSONEncoder

from accounts.encryption import digest
from accounts.models import IdempotentCall, Member
from tenants import chores
from tenants.problems import Conflict, Problem

HEADER = "Idempotency-Key"
MAX_KEY_LENGTH = 255
KEPT_FOR = timedelta(hours=24)
LONGEST_CALL = timedelta(minutes=15)


class KeyReused(Problem):
    status = 422
    code = "idempotency_key_reused"


class StillRunning(Conflict):
    code = "idempotency_key_in_use"
    retry_after = 1


class OutcomeUnknown(Conflict):
    code = "idempotency_outcome_unknown"


def fingerprint_of(path: str, data: object) -> str:
    """Of the parsed body, since a client that retries an upload picks a new multipart boundary."""

    def describe(upload: UploadedFile) -> list[str | None]:
        content = hashlib.sha256()
        for chunk in upload.chunks():
            content.update(chunk)
        upload.seek(0)
        return [upload.name, content.hexdigest()]

    fields = dict(data.lists()) if isinstance(data, QueryDict) else data
    return digest(json.dumps([path, fields], sort_keys=True, default=describe))


def claim(member: Member, key: str, fingerprint: str) -> IdempotentCall:
    """A new call to run or, if it has something `remembered`, the earlier one to replay."""
    if len(key) > MAX_KEY_LENGTH:
        raise Problem(f"{HEADER} may have at most {MAX_KEY_LENGTH} characters.")
    call, created = IdempotentCall.objects.get_or_create(
        member=member, key=digest(key), defaults={"fingerprint": fingerprint}
    )
    if created:
        next_hour = call.created_at.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
        chores.schedule(forget_old_calls, next_hour + KEPT_FOR)
    elif call.fingerprint != fingerprint:
        raise KeyReused(f"This {HEADER} was used for a different call. Use a new one for each.")
    elif call.remembered is None and call.created_at < timezone.now() - LONGEST_CALL:
        raise OutcomeUnknown(
            f"The first call with this {HEADER} was cut off. See if it took effect, then use a new one."
        )
    elif call.remembered is None:
        raise StillRunning(f"The first call with this {HEADER} is still running. Try again in a moment.")
    return call


def remember(call: IdempotentCall, facts: dict[str, Any]) -> None:
    call.remembered = json.dumps(facts, cls=JSONEncoder)
    IdempotentCall.objects.filter(id=call.id).update(remembered=call.remembered)


def without(names: frozenset[str], data: Any) -> Any:
    """The data with those fields null, at any depth."""
    if isinstance(data, dict):
        return {name: None if name in names else without(names, value) for name, value in data.items()}
    return [without(names, item) for item in data] if isinstance(data, list) else data


def forget_old_calls() -> None:
    IdempotentCall.objects.filter(created_at__lte=timezone.now() - KEPT_FOR).delete()
