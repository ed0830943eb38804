from django.urls import path

from tutor.teaching import views

app_name = "teaching"

urlpatterns = [
    path("courses/<uuid:course_id>/teaching", views.style, name="style"),
    path("courses/<uuid:course_id>/teaching/assignments", views.assignments, name="assignments"),
    path("courses/<uuid:course_id>/teaching/pauses", views.pauses, name="pauses"),
    path("courses/<uuid:course_id>/teaching/pauses/<uuid:pause_id>/cancel", views.cancel_pause, name="cancel_pause"),
]
