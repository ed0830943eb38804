from django.urls import path

from tutor.chat.views import asking, messages, pages, settings

app_name = "chat"

urlpatterns = [
    path("courses/<uuid:course_id>", pages.chat, name="course"),
    path("courses/<uuid:course_id>/ask", asking.ask_question, name="ask"),
    path("courses/<uuid:course_id>/chats", pages.history, name="history"),
    path("courses/<uuid:course_id>/chats/<uuid:conversation_id>", pages.chat, name="conversation"),
    path("courses/<uuid:course_id>/chats/<uuid:conversation_id>/rename", pages.rename, name="rename"),
    path("courses/<uuid:course_id>/chats/<uuid:conversation_id>/delete", pages.delete, name="delete"),
    path("messages/<uuid:message_id>", messages.turn, name="turn"),
    path("messages/<uuid:message_id>/feedback", messages.feedback, name="feedback"),
    path("messages/<uuid:message_id>/ask-instructor", messages.ask_instructor, name="ask_instructor"),
    path("messages/<uuid:message_id>/citations/<int:number>", messages.source, name="source"),
    path("messages/<uuid:message_id>/citations/<int:number>/page", messages.picture, name="picture"),
    path("documents/<uuid:document_id>/masking", settings.masking, name="masking"),
    path("documents/<uuid:document_id>/context-lines", settings.write_context_lines, name="context_lines"),
    path("tutor-settings", settings.tutor_settings, name="settings"),
]
