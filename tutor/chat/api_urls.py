from django.urls import path

from tutor.chat.api import conversations, query, search, settings

urlpatterns = [
    path("search", search.Search.as_view()),
    path("query", query.Query.as_view()),
    path("conversations", conversations.ConversationList.as_view()),
    path("conversations/<uuid:conversation_id>", conversations.ConversationDetail.as_view()),
    path("conversations/<uuid:conversation_id>/messages", conversations.MessageList.as_view()),
    path("messages/<uuid:message_id>", conversations.MessageDetail.as_view()),
    path("messages/<uuid:message_id>/feedback", conversations.Feedback.as_view()),
    path("messages/<uuid:message_id>/ask-instructor", conversations.InstructorRequest.as_view()),
    path("messages/<uuid:message_id>/citations/<int:number>", conversations.CitedSource.as_view()),
    path("messages/<uuid:message_id>/citations/<int:number>/page", conversations.CitedPage.as_view()),
    path("tutor-settings", settings.TutorSettings.as_view()),
    path("documents/<uuid:document_id>/masking", settings.Masking.as_view()),
    path("documents/<uuid:document_id>/context-lines", settings.DocumentContextLines.as_view()),
]
