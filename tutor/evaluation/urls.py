from django.urls import include, path

from tutor.evaluation.views import golden

app_name = "evaluation"

in_report_card = [
    path("questions", golden.question_list, name="questions"),
    path("questions/new", golden.question, name="new_question"),
    path("questions/export", golden.export, name="export"),
    path("questions/<uuid:golden_id>", golden.question, name="question"),
    path("questions/<uuid:golden_id>/delete", golden.delete, name="delete_question"),
]

urlpatterns = [
    path("courses/<uuid:course_id>/report-card", golden.report_card, name="report_card"),
    path("courses/<uuid:course_id>/report-card/", include(in_report_card)),
]
