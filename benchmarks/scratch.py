"""An organization of its own on embedded servers, for scripts that call the index directly."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def organization_in(folder: Path) -> Iterator[Any]:
    """The folder keeps its data, so a second run can skip the indexing. Import models only inside."""
    os.environ |= {"TUTOR_DATA_DIR": str(folder), "DJANGO_SETTINGS_MODULE": "tutor.site.settings"}
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    import django

    django.setup()
    from django.core.management import call_command
    from django.db import connection

    from tenants import metrics
    from tenants.context import enter
    from tenants.models import Organization
    from tutor.local import postgres, valkey

    with postgres.running(folder, durable=False), valkey.running(folder):
        call_command("migrate_schemas", shared=True, verbosity=0)
        organization = Organization.objects.get_or_create(slug="bench", defaults={"name": "Benchmarks"})[0]
        with enter(organization):
            yield organization
        metrics.send()
        connection.close()


def course_of(folder: Path) -> Any:
    """The audience of a collection that holds the files of `folder`."""
    from dataclasses import astuple
    from uuid import NAMESPACE_URL, uuid5

    from retrieval.audience import Audience
    from retrieval.index import api as index
    from retrieval.models import Collection, Document, DocumentVersion
    from retrieval.readers.api import read
    from tenants.context import current_organization

    collection = Collection.objects.get_or_create(id=uuid5(NAMESPACE_URL, folder.resolve().as_uri()))[0]
    collection.documents.filter(version=None).delete()
    present = set(collection.documents.values_list("source", flat=True))
    for file in sorted(file for file in folder.iterdir() if file.name not in present):
        extraction = read(file, file.name)
        title = extraction.title or file.stem
        document = Document.objects.create(collection=collection, doc_id=file.name, source=file.name, title=title)
        blocks = [astuple(block) for block in extraction.blocks]
        version = DocumentVersion.objects.create(document=document, size=1, text=extraction.text, blocks=blocks)
        index.add_passages(version)
        index.embed_passages(version)
        index.publish(version)
    return Audience(current_organization().id, collection.id)
