from django.urls import include, path

from tutor.evaluation.views import answers, golden

app_name = "evaluation"

in_report_card = [
    path("answers", answers.answer_list, name="answers"),
    path("questions", golden.question_list, name="questions"),
    path("questions/new", golden.question, name="new_question"),
    path("questions/export", golden.export, name="export"),
    path("questions/<uuid:golden_id>", golden.question, name="question"),
    path("questions/<uuid:golden_id>/delete", golden.delete, name="delete_question"),
]

urlpatterns = [
    path("courses/<uuid:course_id>/report-card", golden.report_card, name="report_card"),
    path("courses/<uuid:course_id>/report-card/", include(in_report_card)),
    path("messages/<uuid:message_id>/why", answers.why, name="why"),
    path("messages/<uuid:message_id>/golden-question", answers.keep, name="keep"),
]
