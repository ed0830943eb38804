"""Querysets whose SQL is written once. Writing it takes the ORM several times as long as PostgreSQL takes to answer.

Only worth it for what every request or question asks. No result is kept, and the SQL names no schema.
"""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, QuerySet

Row = TypeVar("Row")


class Argument(Expression):
    def __init__(self, place: int) -> None:
        super().__init__()
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """`build` runs once, on stand-ins for its arguments. Their values must be ones that psycopg takes as they are."""

    @cache
    def written(count: int) -> tuple[QuerySet[Any, Row], Any, str, Any]:
        queryset = build(*map(Argument, range(count)))
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        return queryset, compiler, sql, parameters

    def run(*values: Any) -> list[Row]:
        template, compiler, sql, parameters = written(len(values))
        filled = [values[each.place] if isinstance(each, Argument) else each for each in parameters]
        compiler, queryset = copy(compiler), template.all()
        compiler.connection = connections[DEFAULT_DB_ALIAS]  # Each thread has its own.
        compiler.as_sql = lambda: (sql, filled)
        queryset.query.get_compiler = lambda using: compiler  # type: ignore[method-assign, assignment, misc]
        return list(queryset)

    return run


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None
