import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models

from retrieval.extraction import Block, Extraction
from tenants.context import current_organization


class Collection(models.Model):
    """Documents that are searched together."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)


class Document(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="documents")
    doc_id = models.CharField(max_length=255)  # The caller's own name for it, or else its id.
    source = models.CharField(max_length=255)  # The file's name.
    title = models.CharField(max_length=300)
    metadata = models.JSONField(default=dict, blank=True)

    staff_only = models.BooleanField(default=False)
    groups = ArrayField(models.UUIDField(), default=list, blank=True)  # Empty means every learner.
    release_at = models.DateTimeField(null=True, blank=True)

    # The version that search sees. Null until the first one has been read.
    version = models.OneToOneField("DocumentVersion", models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "doc_id"], name="doc_id_unique_in_collection")]


def stored_path(version: "DocumentVersion", filename: str) -> str:
    return f"{current_organization().schema_name}/documents/{version.id}"


class DocumentVersion(models.Model):
    """One upload of a document. Its text never changes once read, since citations are spans of it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="versions")
    file = models.FileField(upload_to=stored_path)
    checksum = models.CharField(max_length=64)
    size = models.BigIntegerField()

    text = models.TextField(blank=True)
    blocks = models.JSONField(default=list)  # Each is the fields of a Block, in order.
    page_count = models.PositiveIntegerField(null=True)
    page_labels = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    def extraction(self) -> Extraction:
        return Extraction(
            text=self.text,
            blocks=[Block(*fields) for fields in self.blocks],
            title=self.document.title,
            page_count=self.page_count,
            page_labels={int(page): label for page, label in self.page_labels.items()},
        )
