"""An organization's host."""

from django.urls import include, path

handler400 = "tutor.site.errors.bad_request"
handler404 = "tutor.site.errors.not_found"
handler500 = "tutor.site.errors.server_error"

urlpatterns = [
    path("api/v1/", include("tutor.site.urls_api")),
    path("", include("tutor.chat.urls")),  # Patterns are tried in order, and most requests are for these.
    path("", include("accounts.urls")),
    path("", include("tutor.people.urls")),
    path("", include("tutor.organizations.urls")),
    path("", include("tutor.usage.urls")),
    path("", include("tutor.integrations.urls")),
    path("", include("tutor.evaluation.urls")),
    path("", include("tutor.teaching.urls")),
    path("", include("tutor.practice.urls")),
    path("", include("tutor.insights.urls")),
    path("", include("tutor.privacy.urls")),
    path("", include("tutor.courses.urls")),
]
