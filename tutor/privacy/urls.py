from django.urls import path

from tutor.privacy import views

app_name = "privacy"

urlpatterns = [
    path("privacy", views.own_data, name="own"),
    path("privacy/export", views.export_own, name="export_own"),
    path("privacy/erase-history", views.erase_history, name="erase_history"),
    path("privacy/erase-account", views.erase_account, name="erase_account"),
    path("data", views.organization_data, name="organization"),
    path("data/export", views.export_all, name="export_all"),
    path("data/keep", views.keep_organization, name="keep"),
]
