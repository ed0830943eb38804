from django.urls import path

from tutor.usage import views

urlpatterns = [
    path("usage", views.usage, name="usage"),
    path("usage/export", views.export, name="usage_export"),
    path("usage/limits/learners", views.set_limit, name="learner_limit"),
    path("usage/limits/courses/<uuid:course_id>", views.set_limit, name="course_limit"),
    path("billing", views.billing, name="billing"),
    path("billing/subscribe", views.subscribe, name="subscribe"),
    path("billing/pack", views.buy_pack, name="buy_pack"),
    path("billing/portal", views.portal, name="billing_portal"),
    path("billing/return", views.back_from_stripe),
]
