"""The REST API, served on the root host and on every organization's."""

from django.urls import URLPattern, URLResolver, include, path

from tutor.site.schema import docs_page, schema

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("tutor.chat.api_urls")),  # Patterns are tried in order, and most calls are for these.
    path("schema", schema, name="schema"),
    path("docs", docs_page, name="api_docs"),
    path("", include("tutor.usage.api_urls")),
    path("", include("tutor.evaluation.api_urls")),
    path("", include("tutor.teaching.api_urls")),
    path("", include("tutor.practice.api_urls")),
    path("", include("tutor.insights.api_urls")),
    path("", include("tutor.privacy.api_urls")),
    path("", include("tutor.courses.api_urls")),
    path("", include("tutor.people.api_urls")),
    path("", include("tutor.integrations.api_urls")),
    path("", include("tutor.organizations.api_urls")),
]
