from importlib import import_module

from django.apps import AppConfig


class TeachingConfig(AppConfig):
    name = "tutor.teaching"

    def ready(self) -> None:
        import_module("tutor.teaching.receivers")
