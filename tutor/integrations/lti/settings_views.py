from copy import copy
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.forms import refusals_shown_on
from accounts.roles import member_of, require_admin
from tutor.courses.access import courses_of
from tutor.integrations.lti import entering, platforms
from tutor.integrations.lti.forms import CourseChoiceForm, PlatformForm
from tutor.integrations.lti.products import HOSTED_CANVAS, own_addresses
from tutor.integrations.models import Platform, Product

PAGE_SIZE = 50


def platform_list(request: HttpRequest) -> HttpResponse:
    context = {"platforms": platforms.platforms_seen_by(member_of(request)), "products": Product.choices}
    return render(request, "integrations/platforms.html", context)


def register(request: HttpRequest) -> HttpResponse:
    require_admin(member_of(request))
    if (product := request.GET.get("product", Product.OTHER)) not in Product.values:
        raise Http404
    return edit(request, Platform(product=product, issuer=HOSTED_CANVAS if product == Product.CANVAS else ""))


def platform_settings(request: HttpRequest, platform_id: UUID) -> HttpResponse:
    return edit(request, platforms.platform_seen_by(member_of(request), platform_id))


def edit(request: HttpRequest, platform: Platform) -> HttpResponse:
    # A copy, since a form writes what was typed onto its instance.
    form = PlatformForm(request.POST or None, instance=copy(platform))
    is_new = platform._state.adding
    if form.is_valid():
        with refusals_shown_on(form):
            platforms.save_platform(platform, by=member_of(request), **form.cleaned_data)
            messages.success(request, _("Saved. Open the tutor from a course in the LMS, as its instructor."))
            return redirect("lti:courses", platform.id)
    context = {"form": form, "platform": platform, "is_new": is_new, "own": own_addresses()}
    return render(request, "integrations/platform.html", context)


@require_POST
def remove(request: HttpRequest, platform_id: UUID) -> HttpResponse:
    admin = member_of(request)
    platforms.remove_platform(platforms.platform_seen_by(admin, platform_id), by=admin)
    messages.success(request, _("That LMS can no longer open the tutor."))
    return redirect("lti:platforms")


def lms_course_list(request: HttpRequest, platform_id: UUID) -> HttpResponse:
    platform = platforms.platform_seen_by(member_of(request), platform_id)
    page = Paginator(platforms.lms_courses_of(platform), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"platform": platform, "page": page, "barred": platforms.barred_from(platform).order_by("name")}
    return render(request, "integrations/lms_courses.html", context)


def connect(request: HttpRequest, platform_id: UUID, lms_course_id: UUID) -> HttpResponse:
    admin = member_of(request)
    lms_course = platforms.lms_course_seen_by(admin, platform_id, lms_course_id)
    initial = {"course": lms_course.course_id}
    form = CourseChoiceForm(request.POST or None, initial=initial, courses=courses_of(admin), none=_("None yet"))
    if form.is_valid():
        entering.connect(lms_course, form.cleaned_data["course"], by=admin)
        messages.success(request, _("Saved."))
        return redirect("lti:courses", platform_id)
    return render(request, "integrations/connect.html", {"form": form, "lms_course": lms_course})


@require_POST
def lift_bar(request: HttpRequest, platform_id: UUID, barred_id: UUID) -> HttpResponse:
    admin = member_of(request)
    platforms.lift_bar(platforms.platform_seen_by(admin, platform_id), barred_id, by=admin)
    messages.success(request, _("Their next launch makes a new account."))
    return redirect("lti:courses", platform_id)
