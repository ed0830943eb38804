from django.urls import path

from tutor.organizations.api import audit, keys, settings

urlpatterns = [
    path("organization", settings.OrganizationDetail.as_view()),
    path("organization/sso", settings.SingleSignOnDetail.as_view()),
    path("keys", keys.KeyList.as_view()),
    path("keys/<uuid:key_id>", keys.KeyDetail.as_view()),
    path("audit", audit.AuditLog.as_view()),
    path("audit/export", audit.AuditExport.as_view()),
]
