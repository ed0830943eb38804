"""Documents put straight into a collection, without files or jobs."""

from dataclasses import astuple, replace
from pathlib import Path
from uuid import uuid4

import regex

from retrieval.audience import Audience
from retrieval.extraction import Block, Extraction
from retrieval.index import api as index
from retrieval.models import Collection, Document, DocumentVersion
from tenants.context import current_organization

MATERIAL = Path(__file__).parent / "material"


def material(name):
    return (MATERIAL / f"{name}.txt").read_text(encoding="utf-8")


def extraction_of(text):
    """Each line is a paragraph. One in capitals is a heading."""
    blocks = [
        Block("heading" if line[0].isupper() else "paragraph", *line.span(), level=1)
        for line in regex.finditer(r"\S(?:[^\n]*\S)?", text)
    ]
    return Extraction(text, blocks)


class Shelf:
    def __init__(self):
        self.collection = Collection.objects.create()
        self.learners = Audience(current_organization().id, self.collection.id)
        self.staff = replace(self.learners, staff=True)

    def draft(self, text, document=None, *, title="Notes", **fields):
        extraction = extraction_of(text) if isinstance(text, str) else text
        fields = {"doc_id": str(uuid4()), "source": "notes.txt"} | fields
        document = document or Document.objects.create(collection=self.collection, title=title, **fields)
        blocks = [astuple(block) for block in extraction.blocks]
        return DocumentVersion.objects.create(document=document, size=1, text=extraction.text, blocks=blocks)

    def add(self, text, document=None, **fields):
        version = self.draft(text, document, **fields)
        index.add_passages(version)
        index.embed_passages(version)
        index.publish(version)
        return version

    def search(self, query, **options):
        return index.search(self.learners, query, **options)

    def best(self, query, **options):
        return self.search(query, **options).hits[0].text

    def texts(self, query, **options):
        return " ".join(hit.text for hit in self.search(query, **options).hits)
