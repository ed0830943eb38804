"""The root host."""

from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.generic import RedirectView

from billing.views import webhook
from tutor.operators.admin import site
from tutor.site.urls import handler400, handler404, handler500

__all__ = ["handler400", "handler404", "handler500", "urlpatterns"]

urlpatterns = [
    path("api/v1/", include("tutor.site.urls_api")),
    path("billing/webhook", webhook),
    path("admin", login_not_required(RedirectView.as_view(url="/admin/"))),
    path("admin/", site.urls),
    path("", include("tutor.organizations.signup.urls")),
]
