from django.apps import AppConfig
from django.core import checks


class IndexConfig(AppConfig):
    name = "retrieval.index"
    label = "index"

    def ready(self) -> None:
        from retrieval.index.checks import check_generations

        checks.register(check_generations, checks.Tags.database)
