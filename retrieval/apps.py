from importlib import import_module

from django.apps import AppConfig


class RetrievalConfig(AppConfig):
    name = "retrieval"

    def ready(self) -> None:
        # `retrieval.queue` names its task, since the task imports the queue.
        import_module("retrieval.tasks")
