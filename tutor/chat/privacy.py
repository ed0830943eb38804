"""Changing what may reach a model, and whom learners in distress are sent to."""

from django.db import transaction

from accounts import audit
from accounts.models import Member
from accounts.roles import require_admin
from retrieval import revisions
from retrieval.models import Document
from tutor.chat.models import Support
from tutor.courses.access import Seat
from tutor.llm.models import MaskedDocument, Policy


def tutor_settings() -> dict[str, object]:
    policy = Policy.current()
    contacts = Support.current().contacts
    return {"destination": policy.destination, "mask_questions": policy.mask_questions, "support_contacts": contacts}


@transaction.atomic
def change_settings(*, by: Member, support_contacts: str | None = None, **policy: object) -> None:
    """`policy` is any of `destination` and `mask_questions`."""
    require_admin(by)
    Policy.objects.update_or_create(id=1, defaults=policy)
    if support_contacts is not None:
        Support.objects.update_or_create(id=1, defaults={"contacts": support_contacts})
    audit.record("tutor.settings_changed", by=by, target=None, **policy)


def is_masked(document: Document) -> bool:
    return MaskedDocument.objects.filter(document=document).exists()


@transaction.atomic
def set_masking(seat: Seat, document: Document, *, masked: bool) -> None:
    """For an archive, this applies to the files that are in it now."""
    seat.require_instructor()
    documents = [document, *document.items.all()]
    if masked:
        MaskedDocument.objects.bulk_create([MaskedDocument(document=each) for each in documents], ignore_conflicts=True)
    else:
        MaskedDocument.objects.filter(document__in=documents).delete()
    audit.record("document.masking_changed", by=seat.member, target=document, masked=masked)
    revisions.advance(document.collection_id)
