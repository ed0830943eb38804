from celery import shared_task


@shared_task
def maintain_indexes() -> None:
    from retrieval.index.maintenance import maintain  # That module queues this job.

    if maintain():
        maintain_indexes.delay()
