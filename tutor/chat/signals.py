"""Sent with Message as sender, inside the organization."""

from django.dispatch import Signal

# message, reason ("refused", "thumbed_down" or "asked_instructor"): the course did not serve this question.
# Sent once it is saved, perhaps for several reasons. `message.standalone` is its question with what it refers to.
gap_found = Signal()

# seat: a model is about to answer this learner. A receiver returns what they find hard, as (document id, topic) pairs.
weak_topics_wanted = Signal()
