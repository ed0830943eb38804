from django.urls import path

from tutor.organizations.views import audit, keys, settings

urlpatterns = [
    path("settings", settings.general, name="organization_settings"),
    path("settings/sso", settings.single_sign_on, name="sso_settings"),
    path("settings/sso/remove", settings.remove_single_sign_on, name="remove_sso"),
    path("keys", keys.key_list, name="keys"),
    path("keys/<uuid:key_id>/revoke", keys.revoke, name="revoke_key"),
    path("audit", audit.log, name="audit"),
    path("audit.csv", audit.export, name="audit_csv"),
]
