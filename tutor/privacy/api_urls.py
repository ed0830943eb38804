from django.urls import path

from tutor.privacy import api

urlpatterns = [
    path("privacy", api.PrivacyFacts.as_view()),
    path("me/export", api.OwnExport.as_view()),
    path("me/history", api.OwnHistory.as_view()),
    path("members/<uuid:member_id>/erasure", api.MemberErasure.as_view()),
    path("organization/retention", api.Retention.as_view()),
    path("organization/export", api.OrganizationExport.as_view()),
    path("organization/deletion", api.OrganizationDeletion.as_view()),
]
