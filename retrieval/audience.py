"""Who a search or a prompt is for, and what they may read."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from retrieval.models import Document
from tenants.context import current_organization


class WrongOrganization(RuntimeError):
    pass


@dataclass(frozen=True)
class Audience:
    organization_id: UUID
    collection_id: UUID
    staff: bool = False
    groups: frozenset[UUID] = frozenset()

    def require_entered(self) -> None:
        if self.organization_id != current_organization().id:
            raise WrongOrganization("This audience belongs to another organization than the one entered.")


def readable_documents(audience: Audience) -> QuerySet[Document]:
    audience.require_entered()
    documents = Document.objects.filter(collection_id=audience.collection_id)
    if audience.staff:
        return documents
    return documents.filter(
        Q(release_at=None) | Q(release_at__lte=timezone.now()),
        Q(groups=[]) | Q(groups__overlap=list(audience.groups)),
        staff_only=False,
    )
