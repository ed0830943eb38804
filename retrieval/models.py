import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from retrieval.extraction import Block, Extraction
from tenants.context import current_organization

# Of a version. They can be megabytes, so most queries leave them out.
TEXT_FIELDS = ("text", "blocks", "page_labels")


class Collection(models.Model):
    """Documents that are searched together."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    revision = models.BigIntegerField(default=0)  # See `retrieval.revisions`.


class Document(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="documents")
    doc_id = models.CharField(max_length=255)  # The caller's own name for it, or else its id.
    source = models.CharField(max_length=255)  # The file's name.
    title = models.CharField(max_length=300)
    title_is_given = models.BooleanField(default=False)  # By a person, so the file's own title does not replace it.
    metadata = models.JSONField(default=dict, blank=True)

    # An archive is a document with no version of its own, whose items are documents.
    archive = models.ForeignKey("self", models.CASCADE, null=True, related_name="items")
    hidden_in_archive = models.BooleanField(default=False)
    hidden_by_staff = models.BooleanField(default=False)  # This very document, so opening its archive leaves it shut.

    staff_only = models.BooleanField(default=False)
    groups = ArrayField(models.UUIDField(), default=list, blank=True)  # Empty means every learner.
    release_at = models.DateTimeField(null=True, blank=True)

    # The version that search sees. Null until the first one has been read.
    # Neither key is unique: PostgreSQL would lock the row against its items' foreign key checks, and deadlock.
    version = models.ForeignKey("DocumentVersion", models.SET_NULL, null=True, related_name="+")
    job = models.ForeignKey("IngestJob", models.SET_NULL, null=True, related_name="+")  # Of the latest upload.
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "doc_id"], name="doc_id_unique_in_collection")]
        indexes = [
            models.Index(fields=["collection", "release_at"], name="document_release"),
            models.Index(fields=["collection", "source"], name="document_source"),
        ]

    def __str__(self) -> str:
        return self.title

    def job_row(self) -> models.QuerySet["IngestJob"]:
        """`job`, to lock, update or read afresh."""
        return IngestJob.objects.filter(models.Q(id=self.job_id))

    def version_row(self) -> models.QuerySet["DocumentVersion"]:
        """`version`, without loading its text."""
        return DocumentVersion.objects.filter(models.Q(id=self.version_id)).defer(*TEXT_FIELDS)

    @property
    def awaits_release(self) -> bool:
        return self.release_at is not None and self.release_at > timezone.now()


def stored_folder() -> str:
    return f"{current_organization().schema_name}/documents"


def stored_path(version: "DocumentVersion", filename: str) -> str:
    return f"{stored_folder()}/{version.id}"


class DocumentVersion(models.Model):
    """One upload of a document. Its text never changes once read, since citations are spans of it.

    A replaced version loses its text and file. The row stays, so that an old citation still finds its document.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="versions")
    source = models.CharField(max_length=255, default="")  # The name that this file was uploaded under.
    suffix = models.CharField(max_length=20, default="")  # Picks the reader. Typed-in text has one that its name lacks.
    title = models.CharField(max_length=300, default="")  # The one found in the file.
    file = models.FileField(upload_to=stored_path)
    checksum = models.CharField(max_length=64)
    size = models.BigIntegerField()

    text = models.TextField(blank=True)
    blocks = models.JSONField(default=list)  # Each is the fields of a Block, in order.
    page_count = models.PositiveIntegerField(null=True)
    pages = models.PositiveIntegerField(default=0)  # What it counts for, with or without real pages.
    page_labels = models.JSONField(default=dict)
    has_hidden_parts = models.BooleanField(default=False)  # The file holds more than the text, so it is for staff.
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def file_name(self) -> str:
        return self.source if self.source.lower().endswith(self.suffix) else self.source + self.suffix

    def extraction(self) -> Extraction:
        return Extraction(
            text=self.text,
            blocks=[Block(*fields) for fields in self.blocks],
            title=self.document.title if self.document.title_is_given else self.title or self.document.title,
            page_count=self.page_count,
            page_labels={int(page): label for page, label in self.page_labels.items()},
        )


class Status(models.TextChoices):
    QUEUED = "queued", _("Waiting")
    RUNNING = "running", _("In progress")
    READY = "ready", _("Ready")
    FAILED = "failed", _("Failed")


UNFINISHED = (Status.QUEUED, Status.RUNNING)


class Stage(models.IntegerChoices):
    """In the order that workers take them, so that all text is found by keyword before any waits for vectors."""

    READING = 1, _("Reading")
    EMBEDDING = 2, _("Indexing")
    ITEMS = 3, _("Reading its files")


class IngestJob(models.Model):
    """The work of turning one upload into searchable text. The broker only says when to look at these rows."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    version = models.OneToOneField(DocumentVersion, models.CASCADE, related_name="job")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    stage = models.PositiveSmallIntegerField(choices=Stage, default=Stage.READING)
    progress = models.FloatField(default=0)
    error = models.TextField(null=True)
    warnings = models.JSONField(default=list)
    # Changes of access that came with this upload, and wait until its text replaces the old.
    access = models.JSONField(default=dict)

    original_id = models.UUIDField(null=True)  # The version that this one is a copy of.
    lease = models.UUIDField(null=True)  # Only the worker that holds it may write.
    free_at = models.DateTimeField(default=timezone.now)  # When the lease lapses, or the next try may start.
    attempts = models.PositiveSmallIntegerField(default=0)  # Tries in a row that ended in a crash or a fault.
    cost = models.BigIntegerField(default=0)  # Bytes to read, then characters to embed. Cheap jobs go first.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["stage", "cost"], condition=models.Q(status__in=UNFINISHED), name="job_queue")]

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED
