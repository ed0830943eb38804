from importlib import import_module

from django.apps import AppConfig


class InsightsConfig(AppConfig):
    name = "tutor.insights"

    def ready(self) -> None:
        import_module("tutor.insights.receivers")
