from django.urls import path

from tutor.usage import api

urlpatterns = [
    path("usage", api.Usage.as_view()),
    path("usage/daily", api.DailyUsage.as_view()),
    path("usage/limits", api.Limits.as_view()),
    path("usage/limits/learners", api.Limit.as_view()),
    path("usage/limits/courses/<uuid:course_id>", api.Limit.as_view()),
    path("courses/<uuid:course_id>/allowance", api.Allowance.as_view()),
    path("billing/offers", api.Offers.as_view()),
    path("billing/subscribe", api.Subscribe.as_view()),
    path("billing/pack", api.BuyPack.as_view()),
    path("billing/portal", api.Portal.as_view()),
]
