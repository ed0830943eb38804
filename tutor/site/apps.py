from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_delete
from django_tenants.signals import tenant_delete_callback


class SiteConfig(AppConfig):
    name = "tutor.site"

    def ready(self) -> None:
        # Every process that queues a job needs the configured Celery app.
        import_module("tutor.site.celery")
        # It listens for every model, which makes Django load the rows of any delete and remove a hundred at a time.
        # It only serves `auto_drop_schema`, which is off.
        post_delete.disconnect(tenant_delete_callback)
