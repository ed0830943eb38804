from django.apps import AppConfig


class IndexConfig(AppConfig):
    name = "retrieval.index"
    label = "index"
