"""Deleting rows with all that hangs on them, in a number of statements that depends on the models alone.

Django's own `delete` loads every dependent row, and deletes a hundred at a time.
"""

from collections.abc import Iterator
from typing import Any

from django.db import models, transaction
from django.db.models import Model, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete


def referrers(model: type[Model], path: str, on_delete: object) -> Iterator[tuple[type[Model], str, str]]:
    """Each model with such a foreign key to this one, the key's name, and `path` as looked up from there."""
    relation: Any
    for relation in get_candidate_relations_to_delete(model._meta):
        if relation.on_delete is on_delete:
            yield relation.related_model, relation.field.name, f"{relation.field.name}__{path}".removesuffix("__")


def dependants(
    model: type[Model], path: str = "", above: tuple[type[Model], ...] = ()
) -> Iterator[tuple[type[Model], str]]:
    """Each model whose rows go with this one's, after its own dependants, and the look-up that leads back from it."""
    for child, _, lookup in referrers(model, path, models.CASCADE):
        if child not in (model, *above):
            yield from dependants(child, lookup, (model, *above))
            yield child, lookup


@transaction.atomic
def delete(rows: QuerySet[Any]) -> None:
    """Sends no signal. Rows that hang on a row of their own model must be among `rows`, or the commit fails."""
    if not (ids := list(rows.values_list("pk", flat=True))):
        return
    for model, path in [*dependants(rows.model, "pk"), (rows.model, "pk")]:
        for other, key, lookup in referrers(model, path, models.SET_NULL):
            other._base_manager.filter(**{f"{lookup}__in": ids}).update(**{key: None})
        doomed: Any = model._base_manager.filter(**{f"{path}__in": ids})
        doomed._raw_delete(doomed.db)
