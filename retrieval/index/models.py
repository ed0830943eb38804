"""The index of a collection. docs/search.md explains its parts.

Rows go when their parent goes, by ON DELETE CASCADE in the second migration: Django's own cascade would miss the rows
that a running job adds while it deletes.
"""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from pgvector.django import HalfVectorField

from retrieval.models import Collection, DocumentVersion

# A passage's id is its segment's id followed by this many bits of position, so neighbours have consecutive ids.
POSITION_BITS = 20


class Generation(models.Model):
    """One complete index of a collection, made by one embedding model and one version of the chunker."""

    class Role(models.TextChoices):
        SERVING = "serving"
        SHADOW = "shadow"  # Being built, to take over.
        PREVIOUS = "previous"  # Kept for rolling back.
        BRIDGE = "bridge"  # Serves questions in languages that the serving model cannot read.

    collection = models.ForeignKey(Collection, models.DO_NOTHING, db_constraint=False, related_name="generations")
    role = models.CharField(max_length=10, choices=Role)
    embedder = models.CharField(max_length=500)
    chunker = models.PositiveSmallIntegerField()
    multilingual = models.BooleanField()
    automatic = models.BooleanField(default=True)  # False when an operator named the model.
    graph_dimensions = models.PositiveIntegerField(null=True)  # Set once it has an HNSW index.
    changed_role_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "role"], name="one_generation_in_each_role")]

    @property
    def name(self) -> str:
        return f"{self.embedder}, chunker {self.chunker}, generation {self.id}"


class Stamp(models.Model):
    """Differs after any change to a collection's documents or segments, so a scope is true while it stays the same.

    Triggers write it as a transaction commits: no code can forget to, and its row is the last one to be locked.
    """

    collection_id = models.UUIDField(primary_key=True)
    stamp = models.TextField()


class Bundle(models.Model):
    """The merged postings of many segments, so that a term of a large collection is read in few rows."""

    generation = models.ForeignKey(Generation, models.DO_NOTHING, db_constraint=False, related_name="bundles")
    segment_count = models.PositiveIntegerField()  # More than it has left means that it holds dead entries.


class Segment(models.Model):
    """One version of one document, in one generation."""

    generation = models.ForeignKey(Generation, models.DO_NOTHING, db_constraint=False, related_name="segments")
    version = models.ForeignKey(DocumentVersion, models.DO_NOTHING, db_constraint=False, related_name="segments")
    bundle = models.ForeignKey(Bundle, models.DO_NOTHING, db_constraint=False, null=True, related_name="segments")
    language = models.CharField(max_length=8)
    passage_count = models.PositiveIntegerField()
    term_count = models.PositiveIntegerField()
    embedded = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["generation", "version"], name="one_segment_for_each_version")]


class Passage(models.Model):
    id = models.BigIntegerField(primary_key=True)
    segment = models.ForeignKey(Segment, models.DO_NOTHING, db_constraint=False, related_name="passages")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    page = models.PositiveIntegerField(null=True)
    paragraph = models.PositiveIntegerField()  # As in chunking.Chunk, and so is the section.
    section = models.PositiveIntegerField()
    headings = ArrayField(models.TextField())
    table_header = models.TextField()
    context = models.TextField()  # What the models read before the text.
    text = models.TextField()
    labelled = models.TextField()  # What the reranker reads in its place, if anything. As in chunking.Chunk.
    wording = models.BinaryField()  # Its terms in order, as terms.wording packs them.


class Description(models.Model):
    """A line that someone wrote to place the passage at `start`. It outlives generations."""

    version = models.ForeignKey(DocumentVersion, models.CASCADE, related_name="descriptions")
    start = models.PositiveIntegerField()
    line = models.TextField()


class Embedding(models.Model):
    """Apart from its passage, so that a scan reads nothing but vectors."""

    id = models.BigIntegerField(primary_key=True)  # Its passage's.
    segment = models.ForeignKey(Segment, models.DO_NOTHING, db_constraint=False, related_name="embeddings")
    generation_id = models.BigIntegerField()  # The condition of a generation's HNSW index.
    vector = HalfVectorField()


class Posting(models.Model):
    """Where a term occurs in one segment, or in one bundle."""

    pk = models.CompositePrimaryKey("generation_id", "term", "part")
    generation_id = models.BigIntegerField()
    term = models.BigIntegerField()
    part = models.BigIntegerField()  # The segment's id, or the bundle's negated.
    segment = models.ForeignKey(Segment, models.DO_NOTHING, db_constraint=False, null=True, related_name="postings")
    bundle = models.ForeignKey(Bundle, models.DO_NOTHING, db_constraint=False, null=True, related_name="postings")
    entries = models.BinaryField()  # Packed, as postings.ENTRY.
