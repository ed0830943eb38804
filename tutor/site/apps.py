from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "tutor.site"

    def ready(self) -> None:
        # Every process that queues a job needs the configured Celery app.
        import_module("tutor.site.celery")
