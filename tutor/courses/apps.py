from importlib import import_module

from django.apps import AppConfig


class CoursesConfig(AppConfig):
    name = "tutor.courses"

    def ready(self) -> None:
        import_module("tutor.courses.receivers")
