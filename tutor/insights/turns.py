from uuid import UUID

from tenants.locks import wait_for_turn


def take_turn(course_id: UUID) -> None:
    """Until the transaction ends, nobody else groups, answers or counts this course's questions."""
    wait_for_turn("insights", course_id)
