"""Reading a large result for a download."""

import pickle
import tempfile
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import QuerySet

Row = TypeVar("Row")
ROWS = 500


def spooled(rows: QuerySet[Any, Row]) -> Iterator[Row]:
    """One query, by way of a nameless file: memory stays flat, and a slow download holds no database connection."""
    with tempfile.TemporaryFile() as spool:
        with transaction.atomic():  # Outside one, PostgreSQL would make a whole copy too.
            remaining = rows.iterator(ROWS)
            while batch := list(islice(remaining, ROWS)):
                pickle.dump(batch, spool)
        end = spool.tell()
        spool.seek(0)
        while spool.tell() < end:
            yield from pickle.load(spool)
