"""Sent with Course as sender, inside the transaction. For documents, see `retrieval.signals`."""

from django.dispatch import Signal

# original, copy, documents (the copy of each document, by the original's id): an app copies its own settings.
# A copy has no version yet. It will have that of its `job`.
course_copied = Signal()

# seat, document: whoever uploaded it ticked the box for context lines.
context_lines_wanted = Signal()
