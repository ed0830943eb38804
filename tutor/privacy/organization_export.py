"""An owner's copy of the whole organization. It needs no active subscription."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Exists, Model, OuterRef, QuerySet
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string
from django.utils.text import slugify

from accounts import audit
from accounts.models import Member
from accounts.roles import require_owner
from retrieval.models import DocumentVersion
from tenants.context import current_organization
from tutor.chat.models import Citation, Conversation, Intent, Message
from tutor.privacy.archives import Part, Row, as_json, batches, table, zip_response
from tutor.privacy.inventory import exported_fields, is_exported, tenant_models

FILE_CHUNK_BYTES = 2**20
LONGEST_NAME = 50  # Characters of up to four bytes, in the 255 bytes that a file system allows.


def export_organization(*, by: Member) -> StreamingHttpResponse:
    require_owner(by)
    organization = current_organization()
    audit.record("organization.exported", by=by, target=organization)
    return zip_response(organization.slug, parts())


def parts() -> Iterator[Part]:
    organization = current_organization()
    own = {name: getattr(organization, name) for name in exported_fields(type(organization))}
    yield "organization.json", [as_json(own, indent=2)]
    for model in filter(is_exported, tenant_models()):
        yield table(rows_for_owner(model), withhold_titles if model is Conversation else None)
    listed: list[Row] = []
    yield from original_files(listed)
    yield "files.jsonl", map(as_json, listed)
    context = {"organization": organization, "missing": sum(not file["path"] for file in listed)}
    yield "README.txt", [render_to_string("privacy/organization_export.txt", context).encode()]


def rows_for_owner(model: type[Model]) -> QuerySet[Any]:
    """What a learner wrote in distress is kept from all staff, owners included."""
    if model is Message:
        return Message.objects.exclude(intent=Intent.SUPPORT)
    if model is Citation:
        return Citation.objects.exclude(message__intent=Intent.SUPPORT)
    if model is Conversation:
        return Conversation.objects.filter(Exists(rows_for_owner(Message).filter(conversation=OuterRef("id"))))
    return model._base_manager.all()


def withhold_titles(conversations: list[Row]) -> None:
    """A title is the first thing that was asked."""
    distress = Message.objects.filter(conversation__in=[each["id"] for each in conversations], intent=Intent.SUPPORT)
    private = set(distress.values_list("conversation_id", flat=True))
    for conversation in conversations:
        if conversation["id"] in private:
            conversation["title"] = ""


def original_files(listed: list[Row]) -> Iterator[Part]:
    """Adds a line to `listed` for each. One that was deleted while the export ran has no path."""
    fields = ["id", "document_id", "document__material__course__title", "source", "suffix", "file", "checksum"]
    taken: set[str] = set()
    for batch in batches(DocumentVersion.objects.exclude(file=""), fields):
        for version in batch:
            line = {"version_id": version["id"], "document_id": version["document_id"], "sha256": version["checksum"]}
            try:
                file = default_storage.open(version["file"])
            except FileNotFoundError:
                listed.append(line | {"path": None})
                continue
            path = path_of(version, taken)
            listed.append(line | {"path": path})
            with file:
                yield path, file.chunks(FILE_CHUNK_BYTES)


def path_of(version: Row, taken: set[str]) -> str:
    """Safe to unpack anywhere, whatever the course and the file were called."""
    name = PurePosixPath(DocumentVersion(source=version["source"], suffix=version["suffix"]).file_name)
    folder, stem, suffix = (
        slugify(part or "", allow_unicode=True)[:LONGEST_NAME]
        for part in (version["document__material__course__title"], name.stem, name.suffix)
    )
    path = f"files/{folder or 'course'}/{stem or 'file'}.{suffix}"
    if path in taken:
        path = f"files/{folder or 'course'}/{stem}-{version['id']}.{suffix}"
    taken.add(path)
    return path
