import csv
import io
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import httpx
import pytest
from django.db import IntegrityError

from accounts import audit
from accounts.models import AuditEntry
from tests.database import execute
from tutor.site import spooling
from tutor.site.spreadsheets import csv_chunks


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_the_database_refuses_to_change_the_log(school):
    for member in (school.learner, school.visitor):
        audit.record("member.signed_in", by=member, target=member, address="192.0.2.7")
    present, erased = (f"WHERE target = 'member:{member.id}'" for member in (school.learner, school.visitor))
    school.visitor.delete()
    for statement in (
        "UPDATE {} SET action = 'x'",
        "DELETE FROM {}",
        "TRUNCATE {}",
        f"UPDATE {{}} SET details = details - 'address' {present}",
        f"UPDATE {{}} SET details = details - 'address', action = 'x' {erased}",
    ):
        with pytest.raises(IntegrityError, match="append-only"):
            execute(statement.format(AuditEntry._meta.db_table))


def test_changes_are_logged_filtered_and_exported_as_text(school, monkeypatch):
    monkeypatch.setattr(spooling, "ROWS", 2)
    api, browser = school.api(school.owner), school.client(school.owner)
    api.patch(f"/api/v1/members/{school.learner.id}", {"name": "=SUM(A1)", "role": "instructor"})
    api.patch("/api/v1/organization", {"accent": "teal"})

    def actions(query):
        return [entry["action"] for entry in api.get(f"/api/v1/audit?{query}").json()["results"]]

    assert actions("limit=3") == ["settings.changed", "member.role_changed", "member.renamed"]
    assert (
        actions(f"member={school.learner.id}") == actions(f"email={school.learner.email}") == actions("action=member.r")
    )
    assert actions("until=2020-01-01") == actions("since=9999-12-31") == actions("email=no@x.example") == []
    assert api.get("/api/v1/audit?since=yesterday").status_code == 400
    assert "was: learner" in browser.get("/audit?action=member.role").text
    audit.record("course.changed", by=None, groups=["no id"])
    assert "groups: no id" in browser.get("/audit").text
    [row] = rows_of(browser.get("/audit.csv?action=member.role"))
    assert (row["actor"], row["target"]) == ("Olga Novak <olga@north.example>", "'=SUM(A1) <lena@north.example>")
    everything = rows_of(api.get("/api/v1/audit/export", headers={"accept": "text/csv"}))
    assert (len(everything), everything[0]["action"]) == (AuditEntry.objects.count(), "audit.exported")


def test_cells_stay_text_and_numbers_stay_numbers():
    row = ["=1", " +1", "-x", "@a", "\t=1", 'a;=1"\n', -3, None, datetime(2027, 1, 2, tzinfo=UTC)]
    written = "".join(csv_chunks(["a"], [row])).split("\r\n")[1]
    assert written == '''"'=1","' +1","'-x","'@a","'\t=1","a;=1""\n",-3,"","2027-01-02T00:00:00+00:00"'''


def test_settings_give_the_time_zone_and_the_terms_and_privacy_links(school, server):
    api, browser = school.api(school.owner), school.client(school.owner)
    for bad in ({"time_zone": "Mars/Olympus"}, {"time_zone": "../etc"}, {"terms_url": "javascript:alert(1)"}):
        assert api.patch("/api/v1/organization", bad).status_code == 400
    typed = {"name": "North", "accent": "teal", "time_zone": "Asia/Kolkata", "terms_url": "north.example/terms"}
    browser.post("/settings", typed | {"privacy_url": "https://north.example/privacy"})
    for page in (school.client().get("/accounts/login/"), school.client(school.learner).get("/account")):
        assert 'href="https://north.example/terms"' in page.text
        assert 'href="https://north.example/privacy"' in page.text
    key = {"authorization": f"Bearer {school.key(school.owner)}"}
    assert '+05:30","settings.changed"' in httpx.get(f"{server}/api/v1/audit/export", headers=key, trust_env=False).text
    assert api.get("/api/v1/me").json()["created_at"].endswith("+05:30")
    changed_at = AuditEntry.objects.get(action="settings.changed").created_at.astimezone(ZoneInfo("Asia/Kolkata"))
    assert f"{changed_at:%Y-%m-%d %H:%M:%S}" in browser.get("/audit").text
