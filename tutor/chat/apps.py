from importlib import import_module

from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "tutor.chat"

    def ready(self) -> None:
        import_module("tutor.chat.receivers")
