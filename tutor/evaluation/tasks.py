from uuid import UUID

from celery import shared_task


@shared_task
def check_course(course_id: str) -> None:
    from tutor.evaluation.report_cards import check_if_changed, checked_courses  # That module queues this job.

    if course := checked_courses().filter(id=UUID(course_id)).first():
        check_if_changed(course)
