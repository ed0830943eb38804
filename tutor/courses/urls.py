from django.urls import include, path

from tutor.courses.views import courses, documents, groups, material

app_name = "courses"

in_course = [
    path("material", material.material_list, name="material"),
    path("material/<uuid:document_id>", material.read, name="read"),
    path("material/<uuid:document_id>/download", material.download, name="download"),
    path("documents", documents.document_list, name="documents"),
    path("documents/upload", documents.upload, name="upload"),
    path("documents/several", documents.change_several, name="change_several"),
    path("documents/note", documents.note, name="new_note"),
    path("documents/<uuid:document_id>", documents.details, name="document"),
    path("documents/<uuid:document_id>/note", documents.note, name="note"),
    path("documents/<uuid:document_id>/replace", documents.replace, name="replace"),
    path("documents/<uuid:document_id>/cancel", documents.cancel, name="cancel"),
    path("documents/<uuid:document_id>/retry", documents.retry, name="retry"),
    path("documents/<uuid:document_id>/delete", documents.delete, name="delete_document"),
    path("settings/groups", groups.group_list, name="groups"),
    path("settings/groups/<uuid:group_id>", groups.rename, name="rename_group"),
    path("settings/groups/<uuid:group_id>/delete", groups.delete, name="delete_group"),
    path("settings", courses.course_settings, name="settings"),
    path("copy", courses.copy, name="copy"),
    path("archive", courses.archive, name="archive"),
    path("delete", courses.delete, name="delete"),
    path("preview", courses.start_preview, name="preview"),
    path("preview/end", courses.end_preview, name="end_preview"),
]

urlpatterns = [
    path("", courses.home, name="home"),
    path("courses", courses.course_list, name="list"),
    path("courses/<uuid:course_id>/", include(in_course)),
]
