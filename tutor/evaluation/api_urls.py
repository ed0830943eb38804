from django.urls import path

from tutor.evaluation.api import answers, golden

urlpatterns = [
    path("courses/<uuid:course_id>/golden-questions", golden.GoldenQuestionList.as_view()),
    path("courses/<uuid:course_id>/golden-questions/file", golden.GoldenSetFile.as_view()),
    path("courses/<uuid:course_id>/golden-questions/<uuid:golden_id>", golden.GoldenQuestionDetail.as_view()),
    path("courses/<uuid:course_id>/report-card", golden.ReportCardDetail.as_view()),
    path("courses/<uuid:course_id>/answers", answers.AnswerList.as_view()),
    path("messages/<uuid:message_id>/why", answers.Why.as_view()),
    path("messages/<uuid:message_id>/golden-question", answers.KeepAsGolden.as_view()),
]
