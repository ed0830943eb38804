"""A zip file that is sent while it is written, so that it is never whole in memory or on disk."""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.db.models import Case, Exists, Expression, F, Func, Q, QuerySet, TextField, Value, When
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from tenants.context import current_organization, enter
from tenants.models import Organization
from tutor.privacy.inventory import exported_fields
from tutor.site.spooling import ROWS, spooled

Row = dict[str, Any]
Part = tuple[str, Iterable[bytes]]  # A file's path in the zip, and its content.


class Outbox(io.RawIOBase):
    """It cannot seek, so zipfile writes each file's size after it."""

    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: Any) -> int:
        self.waiting += data
        return len(data)

    def take(self) -> bytes:
        taken, self.waiting = bytes(self.waiting), bytearray()
        return taken


def zipped(parts: Iterable[Part]) -> Iterator[bytes]:
    outbox = Outbox()
    with zipfile.ZipFile(outbox, "w") as archive:
        for path, chunks in parts:
            entry = zipfile.ZipInfo(path, timezone.localtime().timetuple()[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w", force_zip64=True) as file:
                for chunk in chunks:
                    file.write(chunk)
                    yield outbox.take()
    yield outbox.take()


def zip_response(name: str, parts: Iterable[Part]) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, f"{name}-{timezone.localdate()}.zip") or ""
    return StreamingHttpResponse(
        inside(current_organization(), zipped(parts)),
        content_type="application/zip",
        headers={"Content-Disposition": disposition, "Cache-Control": "no-store"},
    )


def inside(organization: Organization, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A slow download holds no database connection."""
    while True:
        with enter(organization):
            chunk = next(chunks, None)
        if not connection.in_atomic_block:
            connection.close()
        if chunk is None:
            return
        yield chunk


def as_json(value: object, **options: Any) -> bytes:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, **options).encode() + b"\n"


def table(rows: QuerySet[Any], **instead: Expression) -> Part:
    """JSON Lines, which PostgreSQL writes. `instead` gives a field another value than the stored one."""
    pairs = [part for name in exported_fields(rows.model) for part in (Value(name), instead.get(name, F(name)))]
    line = Func(*pairs, template="json_build_object(%(expressions)s)::text || chr(10)", output_field=TextField())
    lines = spooled(rows.order_by("pk").values_list(line, flat=True))
    return f"data/{rows.model._meta.label_lower}.jsonl", iter(lambda: "".join(islice(lines, ROWS)).encode(), b"")


def blank_if(condition: Q | Exists, field: str) -> Expression:
    return Case(When(condition, then=Value("")), default=F(field), output_field=TextField())
