from importlib import import_module

from django.apps import AppConfig


class PracticeConfig(AppConfig):
    name = "tutor.practice"

    def ready(self) -> None:
        import_module("tutor.practice.receivers")
