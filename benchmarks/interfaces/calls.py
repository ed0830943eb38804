"""What each page and endpoint of an organization is sent, so that it does its work rather than refuse."""

import re
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.core.cache import cache
from django.db.models import Q
from django.test import Client, override_settings
from django.utils import timezone

from accounts.links import make_links
from accounts.models import Link, SingleSignOn
from benchmarks.interfaces.fakes import Fakes
from benchmarks.interfaces.routes import Call, Table
from billing.models import Pack, Plan
from retrieval.models import IngestJob, Stage, Status
from tests.accounts.steps import PASSWORD
from tests.cast import School
from tests.fakes.anthropic import KEY
from tests.scenarios.test_outsiders import Route
from tutor.chat.models import ContextLines
from tutor.courses.access import instructor_seat_in
from tutor.integrations.mcp.tools import TOOLS
from tutor.integrations.models import LmsCourse
from tutor.people.invitations import renew
from tutor.people.models import Invitation
from tutor.privacy.deletion import request_deletion

PERSONAL = re.compile(r"/(me|privacy)\b|/(practice|chats|conversations|instructor-answers)$")
NOTE = b"The wheel room closes at nine."
GOLDEN_SET = b"question,kind\nWho won the cup?,off-topic\n"


class Calls:
    def __init__(self, school: School, values: dict[str, Any], fakes: Fakes) -> None:
        self.school, self.values, self.fakes = school, values, fakes
        self.owner_and_learner = [(school.client(each), school.api(each)) for each in (school.owner, school.learner)]
        self.common = Call(self.common_body(), values)
        self.special = self.of_documents() | self.of_learning() | self.of_people() | self.of_the_organization()

    def callers(self, route: Route) -> list[Client]:
        """In the order to try them. A learner's own data is asked for as the learner, who has some."""
        clients = [each[route.is_api] for each in self.owner_and_learner]
        return clients[::-1] if PERSONAL.search(route.pattern) else clients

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

    def of_documents(self) -> Table:
        """What can be done to an archive is done to one, since it passes to all its items."""
        archive, document_id = self.values["archive"], self.values["document_id"]
        on_archive = {"doc_id": archive.doc_id, "document_id": archive.id, "job_id": archive.job_id}
        items = IngestJob.objects.filter(id__in=archive.items.values("job"))
        with_its_own = IngestJob.objects.filter(Q(id__in=items) | Q(id=archive.job_id))
        model = override_settings(TUTOR_ANTHROPIC_API_KEY=KEY, TUTOR_ANTHROPIC_BASE_URL=self.fakes.anthropic.url)
        return {
            r"^PATCH .*/documents/<path:doc_id>$|^POST .*/documents/<uuid:document_id>$": Call(
                {"visibility": "staff", "content": None}, on_archive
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

    def of_learning(self) -> Table:
        source, expected = self.values["source"], "The glaze zebra is mixed from ash and feldspar."
        by_script = Call(headers={"x-requested-with": "fetch"}, ends="200")
        return {
            r"^GET /$": Call(ends="302 /courses"),
            r"^GET /messages/<uuid:message_id>$": by_script,
            r"^POST /(courses|messages)/[^/]*/(ask|feedback|ask-instructor)$": {"": Call(), "by script": by_script},
            r"^POST /api/v1/query$": {"": Call(), "streamed": Call({"stream": True}, shows=b"event: done")},
            r"/golden-questions/file$|/report-card/questions$": Call(files={"file": ("set.csv", GOLDEN_SET)}),
            r"/golden-questions|/report-card/questions/": Call({"kind": "off-topic", "split": "development"}),
            r"/why$|/golden-question$": Call({"expected": expected}),
            r"/practice/rounds$": Call({"doc_id": source.doc_id}),
            r"^POST /courses/[^/]*/practice$": Call({"document": source.id, "mode": "quiz"}),
            r"/practice/items$|/teaching/items$": Call({"doc_id": source.doc_id}, query=f"?document={source.id}"),
            r"item_id>$": Call({"prompt": "Fired clay grains are called ___.", "answer": "Grog"}),
            r"position>$": Call({"action": "answer", "text": "zebra grog", "rating": None}),
            r"^PATCH .*gap_id>$": Call({"status": "dismissed"}),
            r"gap_id>/answer$": Call({"questions": None}),
            r"/merge$": Call({"other": self.values["other_gap_id"]}),
            r"/mcp$": self.of_mcp(),
        }

    def of_mcp(self) -> dict[str, Call]:
        question = "What is the kiln called?"
        arguments = {
            "search": {"query": question},
            "ask": {"question": question},
            "list_documents": {},
            "read": {"document_id": self.values["document_id"]},
        }
        assert arguments.keys() == TOOLS.keys(), "Give each new tool its arguments here"

        def message(method: str, **params: object) -> Call:
            body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            headers = {"accept": "application/json, text/event-stream"}
            return Call(dict.fromkeys(self.common.body) | body, headers=headers, shows=rb'"result"')

        calls = {name: message("tools/call", name=name, arguments=given) for name, given in arguments.items()}
        return calls | {"list of tools": message("tools/list")}

    def of_people(self) -> Table:
        school = self.school
        seat = instructor_seat_in(school.instructor, school.course.id)

        invited = Invitation.objects.values_list("email", flat=True)
        roster = "".join(f"{email},\nnew-{email},Section {number}\n" for number, email in enumerate(invited))

        def token_of(link: str | None) -> Call:
            """For a browser that is not signed in."""
            return Call(path={"token": str(link).rpartition("/")[2]}, client=school.client())

        def link(purpose: Link.Purpose) -> Callable[[], object]:
            return lambda: token_of(make_links([school.visitor], purpose, timedelta(hours=1))[school.visitor])

        return {
            r"/enrolments$": Call({"member_id": school.visitor.id}),
            r"/accounts/forgot$": Call(
                {"email": school.learner.email}, setting=override_settings(EMAIL_ENABLED=True), before=cache.clear
            ),
            r"/keys$": Call({"scopes": ["ask"]}),
            r"/accounts/link/": Call(before=link(Link.Purpose.SIGN_IN)),
            r"/accounts/password/": Call(before=link(Link.Purpose.SET_PASSWORD)),
            r" /invitation/": Call(before=lambda: token_of(renew(seat, self.values["invitation_id"]).link)),
            r" /join/": token_of(school.course.join_link.url) | Call(before=cache.clear),
            r"/members/(add|import)$|/invitations$|/invite$": Call({"addresses": f"email,group\n{roster}"}),
        }

    def of_the_organization(self) -> Table:
        school, slug = self.school, self.school.organization.slug
        sso = {"issuer": self.fakes.provider, "client_id": "tutor", "client_secret": "hush", "name": "North"}
        lms = {"product": "moodle", "issuer": self.fakes.lms.url, "client_id": "tutor"}
        keys = dict.fromkeys(("auth_url", "key_set_url"), f"{self.fakes.lms.url}/mod/lti/certs.php")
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
            r"/billing/return$": Call(ends="302 /billing$"),
            r"/billing/": Call({"plan": Plan.objects.last().pk, "interval": "month", "pack": Pack.objects.get().pk}),
        }
