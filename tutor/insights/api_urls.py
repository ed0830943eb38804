from django.urls import path

from tutor.insights.api import gaps, reports

urlpatterns = [
    path("courses/<uuid:course_id>/gaps", gaps.GapList.as_view()),
    path("courses/<uuid:course_id>/instructor-answers", gaps.InstructorAnswers.as_view()),
    path("courses/<uuid:course_id>/instructor-answers/seen", gaps.InstructorAnswersSeen.as_view()),
    path("courses/<uuid:course_id>/insights", reports.CourseInsights.as_view()),
    path("courses/<uuid:course_id>/insights/never-cited", reports.NeverCited.as_view()),
    path("gaps/<uuid:gap_id>", gaps.GapDetail.as_view()),
    path("gaps/<uuid:gap_id>/answer", gaps.GapAnswer.as_view()),
    path("gaps/<uuid:gap_id>/merge", gaps.GapMerge.as_view()),
    path("gaps/<uuid:gap_id>/questions", gaps.GapQuestions.as_view()),
    path("gaps/<uuid:gap_id>/questions/<int:ask_id>/separate", gaps.GapSeparation.as_view()),
]
