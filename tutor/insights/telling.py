"""Letting learners know that a question of theirs has been answered."""

from django.db.models import F, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.mail import send_mail
from accounts.models import Member
from retrieval.models import Document
from tenants.context import current_organization
from tutor.courses.access import Seat, documents_of
from tutor.insights.models import Ask, Gap


def announce(gap: Gap, document: Document) -> None:
    """By mail, which holds neither the question nor the answer."""
    if document.staff_only or not Gap.objects.filter(id=gap.id, is_announced=False).update(is_announced=True):
        return
    askers = Member.objects.filter(id__in=gap.asks.values("member"), enrolments__course=gap.course, is_active=True)
    link = current_organization().url + reverse("insights:answers", args=[gap.course_id])
    subject = _("Your question in %s has been answered") % gap.course.title
    body = render_to_string("insights/answered_mail.txt", {"course": gap.course, "link": link})
    for address in askers.exclude(email=None).values_list("email", flat=True):
        send_mail(address or "", subject, body)


def answered_asks(seat: Seat) -> QuerySet[Ask]:
    """The member's own questions whose answer is ready, and theirs to read."""
    readable = documents_of(seat).exclude(version=None)
    return Ask.objects.filter(member=seat.member, course=seat.course, gap__document__in=readable)


def with_answers(asks: QuerySet[Ask]) -> QuerySet[Ask]:
    return asks.annotate(
        question=F("message__question"),
        document_id=F("gap__document_id"),
        title=F("gap__document__title"),
        text=F("gap__document__version__text"),
    )


def mark_seen(seat: Seat) -> None:
    answered_asks(seat).filter(answer_seen=False).update(answer_seen=True)
