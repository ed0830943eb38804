"""A real value for every parameter that a URL pattern can have. A route with a new parameter needs a line here."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from accounts.keys import create_key
from accounts.links import sign_in_link
from accounts.models import Member
from tests.chat.asking import Asker
from tests.documents import add_document, make_pdf
from tests.environment import PORT
from tutor.courses.access import instructor_seat_in, seat_in
from tutor.courses.documents import write_note
from tutor.courses.groups import create_group
from tutor.evaluation.golden import add_golden_question
from tutor.insights.grouping import group_waiting
from tutor.insights.models import Ask
from tutor.integrations.lti.keys import own_key_set
from tutor.integrations.models import Platform
from tutor.people.invitations import invite
from tutor.people.joining import make_join_link
from tutor.people.rosters import Person
from tutor.practice.models import Mode
from tutor.practice.rounds import start_round
from tutor.teaching.arrangements import add_pause

# Every text that belongs to the course holds this word.
SECRET = "zebra"

# Whoever holds one of these may use it, so only other organizations are tried with it.
BEARER_PARAMETERS = {"token"}


def belongings_of(school):
    school.course.title = f"Pottery {SECRET}"
    school.course.save()
    seat = instructor_seat_in(school.instructor, school.course.id)
    add_document(school, f"{SECRET}.txt", f"The kiln is called {SECRET}.")
    job = write_note(seat, f"{SECRET} note", f"The kiln {SECRET} is fired on Mondays.", doc_id="note")
    invite(seat, [Person(f"{SECRET}@north.example")], "learner")
    make_join_link(seat)
    removal = school.course.removals.create(member=Member.objects.create(name=f"Former {SECRET}"), role="learner")
    return {
        "enrolment_id": school.learner.enrolments.get().id,
        "invitation_id": school.course.invitations.get().id,
        "removal_id": removal.id,
        "key_id": create_key(school.learner, f"Key {SECRET}")[0].id,
        "member_id": school.learner.id,
        "course_id": school.course.id,
        "doc_id": "note",
        "document_id": job.version.document_id,
        "golden_id": add_golden_question(seat, f"Is the kiln {SECRET}?", kind="not-covered").id,
        "job_id": job.id,
        "group_id": create_group(seat, f"Group {SECRET}").id,
        "token": sign_in_link(school.learner).rpartition("/")[2],
        **conversation_in(school),
        **lms_of(school),
        **practice_in(school, seat),
        **gap_in(school),
    }


def conversation_in(school):
    """The learner's. It cites a PDF, which has a picture of the page too."""
    add_document(school, f"{SECRET}.pdf", make_pdf([f"The glaze {SECRET} is mixed from ash and feldspar."]))
    answer = Asker(school)(f"What is the glaze {SECRET} mixed from?")
    return {"conversation_id": answer["conversation_id"], "message_id": answer["message_id"], "number": 1}


def lms_of(school):
    addresses = dict.fromkeys(("issuer", "auth_url", "key_set_url"), f"http://127.0.0.1:{PORT}/lms")
    own_key_set()  # Made on first use, which would count as a change.
    platform = Platform.objects.create(
        product="other", client_id=SECRET, key_set_fetched_at=timezone.now(), **addresses
    )
    removed = Member.objects.create(name=f"Removed {SECRET}", is_active=False)
    platform.identities.create(member=removed, barred=True)
    lms_course = platform.courses.create(title=f"LMS {SECRET}", course=school.course)
    return {"platform_id": platform.id, "lms_course_id": lms_course.id, "barred_id": removed.id}


def practice_in(school, seat):
    notes = add_document(school, f"{SECRET}.md", f"A grainy clay that has been fired once is called {SECRET} grog.")
    round_ = start_round(seat_in(school.learner, school.course.id), Mode.QUIZ, document=notes)
    tomorrow = timezone.now() + timedelta(days=1)
    pause = add_pause(seat, starts_at=tomorrow, ends_at=tomorrow + timedelta(hours=2), reason=SECRET)
    return {"round_id": round_.id, "position": 1, "item_id": round_.steps.get().item_id, "pause_id": pause.id}


def gap_in(school):
    ask = Asker(school)
    ask.api.post(f"/api/v1/messages/{ask(f'Where does a {SECRET} sleep?')['message_id']}/ask-instructor")
    group_waiting(school.course)
    return Ask.objects.values("gap_id").annotate(ask_id=F("id")).first()
