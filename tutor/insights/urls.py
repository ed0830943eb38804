from django.urls import path

from tutor.insights.views import gaps, reports

app_name = "insights"

urlpatterns = [
    path("courses/<uuid:course_id>/inbox", gaps.gap_list, name="inbox"),
    path("courses/<uuid:course_id>/insights", reports.insights, name="insights"),
    path("courses/<uuid:course_id>/instructor-answers", gaps.answers, name="answers"),
    path("gaps/<uuid:gap_id>", gaps.gap, name="gap"),
    path("gaps/<uuid:gap_id>/merge", gaps.merge, name="merge"),
    path("gaps/<uuid:gap_id>/dismiss", gaps.dismiss, name="dismiss"),
    path("gaps/<uuid:gap_id>/questions/<int:ask_id>/separate", gaps.separate, name="separate"),
]
