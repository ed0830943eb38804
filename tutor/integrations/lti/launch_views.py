"""The pages of a launch."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from urllib.parse import urlencode
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from accounts.encryption import digest
from accounts.forms import refusals_shown_on
from accounts.links import new_token
from accounts.roles import member_of
from accounts.views.links import sign_in
from tenants.problems import Problem
from tutor.courses.access import instructor_seat_in
from tutor.courses.models import Course, CourseRole
from tutor.integrations.lti import entering, handshake, identities
from tutor.integrations.lti.forms import CourseChoiceForm
from tutor.integrations.lti.keys import own_key_set
from tutor.integrations.lti.problems import StartAgain
from tutor.integrations.lti.products import canvas_configuration
from tutor.integrations.models import Launch, LmsCourse
from tutor.site import csp

COOKIE_PATH = "/lti/enter"
OWN_TAB = "own_tab"
TO_SET_UP = "lms_courses_to_set_up"
# The LMS does not tell us when someone leaves it, so its word is good for one day's work.
SESSION_LENGTH = timedelta(hours=12)

View = Callable[[HttpRequest], HttpResponse]


def launch_step(view: View) -> View:
    """Open to anyone. A refusal is a page that leads back to the LMS, rather than to our sign-in."""

    @wraps(view)
    def step(request: HttpRequest) -> HttpResponse:
        try:
            return view(request)
        except Problem as problem:
            return render(request, "integrations/refused.html", {"detail": str(problem)}, status=problem.status)

    return login_not_required(never_cache(step))


def framable(view: View) -> View:
    """For steps that show nothing private and have no button that changes anything."""

    @wraps(view)
    def step(request: HttpRequest) -> HttpResponse:
        response = view(request)
        response[csp.HEADER] = csp.policy(frame_ancestors="*")
        return response

    return step


def cookie_for(nonce: str) -> str:
    """Each launch has its own, so that two tabs can launch at once."""
    return f"lti_{nonce[:16]}"


@csrf_exempt
@framable
@launch_step
def login(request: HttpRequest) -> HttpResponse:
    announcement = (request.POST or request.GET).dict()
    platform = handshake.announced_platform(announcement)
    # In a frame our cookies may be blocked, so the tutor always gets a tab of its own.
    if request.headers.get("Sec-Fetch-Dest") != "document" and OWN_TAB not in announcement:
        address = f"{request.path}?{urlencode(announcement | {OWN_TAB: 1})}"
        return render(request, "integrations/new_tab.html", {"address": address})
    secret = new_token()
    nonce = digest(secret)
    response = redirect(handshake.authentication_address(platform, announcement, nonce))
    response.set_cookie(
        cookie_for(nonce),
        secret,
        max_age=2 * handshake.LIFETIME,
        path=COOKIE_PATH,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


@csrf_exempt
@framable
@launch_step
def launch(request: HttpRequest) -> HttpResponse:
    return redirect(reverse("lti:enter", query={"ticket": handshake.ticket_for(request.POST.dict())}))


@launch_step
def enter(request: HttpRequest) -> HttpResponse:
    waiting = handshake.waiting_launch(request.GET.get("ticket", ""))
    if not constant_time_compare(digest(request.COOKIES.get(cookie_for(waiting.nonce), "")), waiting.nonce):
        raise StartAgain(_("This launch began in another browser, or this one blocks all cookies."))
    entering.require_ready(waiting)
    platform, visitor = waiting.lms_course.platform, handshake.visitor_of(waiting)
    choice = request.POST.get("account")
    if not (choice or identities.known_member(platform, visitor)) and (
        namesake := identities.namesake_of(platform, visitor)
    ):
        context = {"visitor": visitor, "platform": platform, "signed_in": namesake == request.user}
        return render(request, "integrations/which_account.html", context)
    return come_in(request, waiting, connecting=choice == "connect")


def come_in(request: HttpRequest, waiting: Launch, *, connecting: bool) -> HttpResponse:
    member = entering.admit(waiting, connect_to=member_of(request) if connecting else None)
    lms_course = waiting.lms_course
    page = lms_course.course.get_absolute_url() if lms_course.course else reverse("lti:set_up", args=[lms_course.id])
    is_signed_in = request.user == member
    response = redirect(page) if is_signed_in else sign_in(request, member, page)
    if not is_signed_in or request.session.get_expiry_age() < SESSION_LENGTH.total_seconds():
        request.session.set_expiry(SESSION_LENGTH)
    if not lms_course.course:
        request.session[TO_SET_UP] = [*request.session.get(TO_SET_UP, []), str(lms_course.id)]
    response.delete_cookie(cookie_for(waiting.nonce), COOKIE_PATH)
    return response


def set_up(request: HttpRequest, lms_course_id: UUID) -> HttpResponse:
    member = member_of(request)
    if not member.is_admin and str(lms_course_id) not in request.session.get(TO_SET_UP, []):
        raise Http404
    lms_course = get_object_or_404(LmsCourse, id=lms_course_id)
    taught = Course.objects.filter(enrolments__member=member, enrolments__role=CourseRole.INSTRUCTOR, archived_at=None)
    form = CourseChoiceForm(request.POST or None, courses=taught, none=_("A new course"))
    if form.is_valid():
        with refusals_shown_on(form):
            chosen = form.cleaned_data["course"]
            course = entering.set_up(lms_course, chosen and instructor_seat_in(member, chosen.id), by=member)
            return redirect(course) if chosen else redirect("courses:documents", course.id)
    return render(request, "integrations/set_up.html", {"form": form, "lms_course": lms_course, "taught": taught})


@login_not_required
@require_safe
def keys(request: HttpRequest) -> HttpResponse:
    return JsonResponse(own_key_set())


@login_not_required
@require_safe
def canvas(request: HttpRequest) -> HttpResponse:
    return JsonResponse(canvas_configuration())
