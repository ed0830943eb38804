"""Statements that the ORM cannot write."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import psycopg
from django.db import connection, transaction


def run(statement: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else []


def fetch_bytes(statement: str, parameters: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    """For large `bytea` values, which Django's own cursor would have sent in hexadecimal."""
    with connection.cursor(), connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        return cursor.execute(statement, parameters, binary=True).fetchall()


def copy(table: str, columns: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> None:
    """`columns` maps each name to its type."""
    names = ", ".join(f'"{name}"' for name in columns)
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {table} ({names}) FROM STDIN (FORMAT BINARY)") as stream,
    ):
        stream.set_types(list(columns.values()))
        for row in rows:
            stream.write_row(row)


@contextmanager
def snapshot() -> Iterator[None]:
    """Statements inside see one moment, so a document that is being replaced is seen whole, old or new."""
    outermost = not connection.in_atomic_block
    with transaction.atomic():
        if outermost:
            run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


def array_literal(numbers: np.ndarray) -> str:
    return "{" + ",".join(map(str, numbers.tolist())) + "}"


def vector_literal(vector: np.ndarray) -> str:
    return "[" + ("%.5f," * len(vector))[:-1] % tuple(vector.tolist()) + "]"
