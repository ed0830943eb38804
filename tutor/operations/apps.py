from importlib import import_module

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "tutor.operations"

    def ready(self) -> None:
        import_module("tutor.operations.checks")
