"""Sent with Message as sender, inside the organization, once the message is saved."""

from django.dispatch import Signal

# message, reason ("refused", "thumbed_down" or "asked_instructor"): the course did not serve this question.
# One message may be sent for several reasons. `message.standalone` is its question with what it refers to.
gap_found = Signal()
