from importlib import import_module

from django.apps import AppConfig


class EvaluationConfig(AppConfig):
    name = "tutor.evaluation"

    def ready(self) -> None:
        import_module("tutor.evaluation.receivers")
