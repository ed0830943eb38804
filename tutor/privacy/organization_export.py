"""An owner's copy of the whole organization. It needs no active subscription."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from django.core.files.storage import default_storage
from django.db.models import Exists, Model, OuterRef
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string
from django.utils.text import slugify

from accounts import audit
from accounts.models import Member
from accounts.roles import require_owner
from retrieval.models import DocumentVersion
from tenants.context import current_organization
from tutor.chat.models import Citation, Conversation, Intent, Message
from tutor.privacy.archives import Part, Row, as_json, blank_if, table, zip_response
from tutor.privacy.inventory import exported_fields, is_exported, tenant_models
from tutor.site.spooling import spooled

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
        yield table_for_owner(model)
    listed: list[Row] = []
    yield from original_files(listed)
    yield "files.jsonl", map(as_json, listed)
    context = {"organization": organization, "missing": sum(not file["path"] for file in listed)}
    yield "README.txt", [render_to_string("privacy/organization_export.txt", context).encode()]


def table_for_owner(model: type[Model]) -> Part:
    """What a learner wrote in distress is kept from all staff, owners included."""
    if model is Message:
        return table(Message.objects.exclude(intent=Intent.SUPPORT))
    if model is Citation:
        return table(Citation.objects.exclude(message__intent=Intent.SUPPORT))
    if model is Conversation:  # Its title is the first thing that was asked.
        said = Message.objects.filter(conversation=OuterRef("id"))
        shown = Conversation.objects.filter(Exists(said.exclude(intent=Intent.SUPPORT)))
        return table(shown, title=blank_if(Exists(said.filter(intent=Intent.SUPPORT)), "title"))
    return table(model._base_manager.all())


def original_files(listed: list[Row]) -> Iterator[Part]:
    """Adds a line to `listed` for each. One that was deleted while the export ran has no path."""
    fields = ["id", "document_id", "document__material__course__title", "source", "suffix", "file", "checksum"]
    taken: set[str] = set()
    for version in spooled(DocumentVersion.objects.exclude(file="").order_by("created_at").values(*fields)):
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
