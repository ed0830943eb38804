from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast
from django.http import StreamingHttpResponse

from accounts import audit
from accounts.models import Member
from tutor.site.spooling import spooled
from tutor.site.spreadsheets import csv_response

COLUMNS = ["time", "action", "actor", "actor_id", "target", "target_id", "details"]


def export_audit_log(*, by: Member, **filters: Any) -> StreamingHttpResponse:
    # As text, which is several times cheaper to read and to spool.
    entries = audit.search(by=by, **filters).annotate(
        actor=Cast("actor_id", TextField()), json=Cast("details", TextField())
    )
    audit.record("audit.exported", by=by)
    pairs = entries.order_by().values_list("actor", "target").distinct().iterator()
    names = audit.names_of(name for actor, target in pairs for name in (actor and f"member:{actor}", target) if name)
    rows = (
        [time, action, names.get(f"member:{actor}", actor), actor, names.get(target, target), target, details]
        for time, action, actor, target, details in spooled(
            entries.values_list("created_at", "action", "actor", "target", "json")
        )
    )
    return csv_response("audit-log.csv", COLUMNS, rows)
