"""The root host."""

from django.urls import include, path

from tutor.site.urls import handler400, handler404, handler500

__all__ = ["handler400", "handler404", "handler500", "urlpatterns"]

urlpatterns = [
    path("api/v1/", include("tutor.site.urls_api")),
]
