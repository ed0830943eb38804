from django.db.models import Model

from accounts.models import AuditEntry, Member


def record(action: str, *, by: Member | None, target: Model | None = None, **details: object) -> None:
    """Add to the audit log. `action` reads like "document.deleted"; details are JSON, and hold no course text."""
    described = f"{target._meta.model_name}:{target.pk}" if target else ""
    AuditEntry.objects.create(actor_id=by.id if by else None, action=action, target=described, details=details)
