"""What each page and endpoint is sent, so that it does its work rather than refuse."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Q
from django.test import override_settings
from django.utils import timezone

from accounts.links import make_links
from accounts.models import Link, SingleSignOn
from billing.models import Pack, Plan
from retrieval.models import IngestJob, Stage, Status
from tests.cast import School
from tests.fakes.anthropic import KEY
from tutor.chat.models import ContextLines
from tutor.courses.access import instructor_seat_in
from tutor.integrations.models import LmsCourse
from tutor.people.invitations import renew
from tutor.privacy.deletion import request_deletion

PASSWORD = "clay wheel kiln glaze"
NOTE = b"The wheel room closes at nine."
GOLDEN_SET = b"question,kind\nWho won the cup?,off-topic\n"


@dataclass
class Call:
    body: dict[str, Any] = field(default_factory=dict)  # Added to the common one. None leaves a field out.
    path: dict[str, Any] = field(default_factory=dict)
    files: dict[str, tuple[str, bytes]] = field(default_factory=dict)
    query: str = ""
    # Runs untimed, in the transaction that is rolled back. A dict that it returns is added to `path`.
    before: Callable[[], object] = dict
    setting: AbstractContextManager[Any] = field(default_factory=nullcontext)

    def uploads(self) -> dict[str, SimpleUploadedFile]:
        return {name: SimpleUploadedFile(*file) for name, file in self.files.items()}


class Calls:
    """`fakes` has the address of each fake service, on loopback."""

    def __init__(self, school: School, values: dict[str, Any], fakes: dict[str, str]) -> None:
        self.school, self.values, self.fakes = school, values, fakes
        self.common = self.common_body()
        self.special = self.of_documents() | self.of_learning() | self.of_people() | self.of_the_organization()

    def to(self, name: str) -> Call:
        """`name` is a method and a URL pattern."""
        call = next((call for pattern, call in self.special.items() if re.search(pattern, name)), Call())
        body = {key: value for key, value in (self.common | call.body).items() if value is not None}
        return Call(**vars(call) | {"body": body, "path": self.values | call.path})

    def common_body(self) -> dict[str, Any]:
        """Forms and serializers ignore the fields that they lack."""
        later = timezone.localtime() + timedelta(days=7)
        return {
            **dict.fromkeys(("query", "question"), "What is the glaze zebra mixed from?"),
            **dict.fromkeys(("password", "again"), PASSWORD),
            **dict.fromkeys(("name", "title", "copy-title"), "Renamed"),
            **dict.fromkeys(("email", "addresses"), "newcomer@north.example"),
            "course_id": self.values["course_id"],
            "source": "wheel.txt",
            "content": NOTE.decode(),
            "text": "A zebra sleeps standing up.",
            "copy-shift_days": 364,
            "role": "learner",
            "questions": 1000,
            "rating": "down",
            "style": "guide",
            "destination": "any",
            "starts_at": later.isoformat(),
            "ends_at": (later + timedelta(hours=1)).isoformat(),
        }

    def of_documents(self) -> dict[str, Call]:
        """What can be done to an archive is done to one, since it passes to all its items."""
        archive, document_id = self.values["archive"], self.values["document_id"]
        on_archive = {"doc_id": archive.doc_id, "document_id": archive.id, "job_id": archive.job_id}
        items = IngestJob.objects.filter(id__in=archive.items.values("job"))
        with_its_own = IngestJob.objects.filter(Q(id__in=items) | Q(id=archive.job_id))
        model = override_settings(TUTOR_ANTHROPIC_API_KEY=KEY, TUTOR_ANTHROPIC_BASE_URL=self.fakes["anthropic"])
        return {
            r"^PATCH .*/documents/<path:doc_id>$|^POST .*/documents/<uuid:document_id>$": Call(
                {"visibility": "staff"}, on_archive
            ),
            r"^DELETE .*doc_id>$|document_id>/delete$": Call(path=on_archive),
            r"/masking$": Call({"masked": True}, on_archive),
            r"(document|job)_id>/cancel$": Call(
                path=on_archive, before=lambda: with_its_own.update(status=Status.RUNNING)
            ),
            r"/retry$": Call(path=on_archive, before=lambda: items.update(status=Status.FAILED, stage=Stage.READING)),
            r"^POST .*/context-lines$": Call(setting=model),
            r"^GET .*/context-lines$": Call(before=lambda: ContextLines.objects.create(version=self.note_version())),
            r"/documents/upload$": Call(files={"files": ("wheel.txt", NOTE)}),
            r"/replace$": Call(files={"file": ("wheel.txt", NOTE)}),
            r"/several$": Call({"documents": [document_id, archive.id], "action": "staff"}),
            r"course_id>/delete$": Call({"title": self.school.course.title}),
            r"/assignments$": Call({"doc_id": "note", "document": document_id}),
        }

    def note_version(self) -> Any:
        return IngestJob.objects.get(id=self.values["job_id"]).version

    def of_learning(self) -> dict[str, Call]:
        source, expected = self.values["source"], "The glaze zebra is mixed from ash and feldspar."
        return {
            r"/golden-questions/file$|/report-card/questions$": Call(files={"file": ("set.csv", GOLDEN_SET)}),
            r"/golden-questions|/report-card/questions/": Call({"kind": "off-topic", "split": "development"}),
            r"/why$|/golden-question$": Call({"expected": expected}),
            r"/practice/rounds$": Call({"doc_id": source.doc_id}),
            r"^POST /courses/[^/]*/practice$": Call({"document": source.id, "mode": "quiz"}),
            r"/practice/items$|/teaching/items$": Call({"doc_id": source.doc_id}, query=f"?document={source.id}"),
            r"item_id>$": Call({"prompt": "Fired clay grains are called ___.", "answer": "Grog"}),
            r"position>$": Call({"action": "answer", "text": "zebra grog", "rating": None}),
            r"^PATCH .*gap_id>$": Call({"status": "dismissed"}),
            r"/merge$": Call({"other": self.values["other_gap_id"]}),
            r"/mcp$": Call(dict.fromkeys(self.common) | MCP_SEARCH),
        }

    def of_people(self) -> dict[str, Call]:
        school = self.school
        seat = instructor_seat_in(school.instructor, school.course.id)

        def token_of(link: str | None) -> dict[str, str]:
            return {"token": str(link).rpartition("/")[2]}

        def link(purpose: Link.Purpose) -> Callable[[], object]:
            return lambda: token_of(make_links([school.visitor], purpose, timedelta(hours=1))[school.visitor])

        return {
            r"/enrolments$": Call({"member_id": school.visitor.id}),
            r"/keys$": Call({"scopes": ["ask"]}),
            r"/accounts/link/": Call(before=link(Link.Purpose.SIGN_IN)),
            r"/accounts/password/": Call(before=link(Link.Purpose.SET_PASSWORD)),
            r" /invitation/": Call(before=lambda: token_of(renew(seat, self.values["invitation_id"]).link)),
            r" /join/": Call(path=token_of(school.course.join_link.url), before=cache.clear),
        }

    def of_the_organization(self) -> dict[str, Call]:
        school, slug = self.school, self.school.organization.slug
        sso = {"issuer": self.fakes["provider"], "client_id": "tutor", "client_secret": "hush", "name": "North"}
        lms = {"product": "moodle", "issuer": self.fakes["lms"], "client_id": "tutor"}
        keys = dict.fromkeys(("auth_url", "key_set_url"), f"{self.fakes['lms']}/mod/lti/certs.php")
        return {
            r"^(PUT|POST) .*/(organization|settings)/sso$": Call(sso | {"domains": ["north.example"]}),
            r"/sso$|/sso/remove$": Call(before=lambda: SingleSignOn.objects.create(**sso, domains=[])),
            r"/lms/platforms$|/lms/new$": Call(lms | keys),
            r"platform_id>$|platform_id>/settings$": Call(keys | {"client_id": "tutor"}),
            r"/lti/set-up/": Call(before=lambda: LmsCourse.objects.update(course=None)),
            r"lms_course_id>$": Call({"course": school.course.id}),
            r"^POST /settings$": Call({"accent": "teal", "time_zone": "UTC"}),
            r"/retention$|^POST /data$": Call({"conversation_days": 365}),
            r"^POST .*/deletion$": Call({"confirm": slug}),
            r"^DELETE .*/deletion$|/data/keep$": Call(before=lambda: request_deletion(slug, by=school.owner)),
            r"/billing/": Call({"plan": Plan.objects.last().pk, "interval": "month", "pack": Pack.objects.get().pk}),
        }


MCP_SEARCH = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "tools/call",
    "params": {"name": "search", "arguments": {"query": "What is the kiln called?"}},
}
