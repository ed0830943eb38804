import json
from typing import Any

from django.http import StreamingHttpResponse

from accounts import audit
from accounts.models import Member
from tutor.site.spooling import spooled
from tutor.site.spreadsheets import csv_response

FIELDS = ["created_at", "action", "actor_id", "target", "details"]
COLUMNS = ["time", "action", "actor", "actor_id", "target", "target_id", "details"]


def export_audit_log(*, by: Member, **filters: Any) -> StreamingHttpResponse:
    # Named tuples pass for entries, and are several times cheaper to make and to spool.
    entries: Any = audit.search(by=by, **filters).values_list(*FIELDS, named=True)
    audit.record("audit.exported", by=by)
    names = audit.names_in(entries.iterator())
    return csv_response("audit-log.csv", COLUMNS, (row_of(audit.line_of(each, names)) for each in spooled(entries)))


def row_of(line: audit.Line) -> list[object]:
    entry = line.entry
    details = json.dumps(entry.details, ensure_ascii=False)
    return [entry.created_at, entry.action, line.actor, entry.actor_id, line.target, entry.target, details]
