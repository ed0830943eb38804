from celery import shared_task

from retrieval import ingest


@shared_task
def take_turn() -> None:
    ingest.take_turn()
