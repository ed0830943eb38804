from django.urls import path

from tutor.courses.api import courses, documents, ingest

urlpatterns = [
    path("courses", courses.CourseList.as_view()),
    path("courses/<uuid:course_id>", courses.CourseDetail.as_view()),
    path("courses/<uuid:course_id>/copies", courses.CourseCopies.as_view()),
    path("courses/<uuid:course_id>/groups", courses.GroupList.as_view()),
    path("courses/<uuid:course_id>/groups/<uuid:group_id>", courses.GroupDetail.as_view()),
    path("courses/<uuid:course_id>/documents", documents.DocumentList.as_view()),
    path("courses/<uuid:course_id>/documents/<path:doc_id>", documents.DocumentDetail.as_view()),
    path("documents/<uuid:document_id>/text", documents.DocumentText.as_view()),
    path("documents/<uuid:document_id>/file", documents.DocumentFile.as_view()),
    path("ingest/document", ingest.Ingest.as_view()),
    path("ingest/jobs/<uuid:job_id>", ingest.JobDetail.as_view()),
    path("ingest/jobs/<uuid:job_id>/cancel", ingest.JobCancel.as_view()),
    path("ingest/jobs/<uuid:job_id>/retry", ingest.JobRetry.as_view()),
]
