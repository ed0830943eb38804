from django.urls import path

from tutor.teaching import api

urlpatterns = [
    path("courses/<uuid:course_id>/teaching", api.TeachingDetail.as_view()),
    path("courses/<uuid:course_id>/pauses", api.PauseList.as_view()),
    path("courses/<uuid:course_id>/pauses/<uuid:pause_id>", api.PauseDetail.as_view()),
    path("courses/<uuid:course_id>/assignments", api.AssignmentList.as_view()),
    path("courses/<uuid:course_id>/suggestions", api.Suggestions.as_view()),
]
