"""What other apps can listen to. Each is sent inside the transaction that makes the change, with Document as sender."""

from django.dispatch import Signal

# document: a row was made, for an upload or for an item of an archive. It has no text yet.
document_created = Signal()

# version: its text and page count are saved, and about to be indexed. A receiver may raise a Problem to refuse it.
version_read = Signal()

# documents: their text, details or who may read them changed. `text_changed` tells the first from the others.
documents_changed = Signal()

# documents: they are about to be deleted, and their versions are still there.
documents_removed = Signal()
