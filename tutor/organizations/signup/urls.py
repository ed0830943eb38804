from django.urls import path

from tutor.organizations.signup import views

urlpatterns = [
    path("", views.landing, name="landing"),
    path("find", views.find, name="find_organization"),
    path("pricing", views.pricing, name="pricing"),
    path("signup", views.signup, name="signup"),
    path("signup/<token>/confirm", views.confirm, name="signup_confirm"),
]
