"""What an organization stores, and which of it is one member's.

Both come from the models and their relations, so a new model is exported and erased without being named here.
"""

import re
from collections import defaultdict
from functools import cache, reduce
from operator import or_
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import models
from django.db.models import Model, Q, QuerySet

from accounts.encryption import EncryptedTextField
from accounts.models import Member
from retrieval.cascade import dependants
from retrieval.models import TEXT_FIELDS

# Apps and models that hold only credentials, or only what can be worked out again from the rest.
NEVER_EXPORTED = {"sessions", "mfa", "socialaccount", "account", "accounts.link", "accounts.idempotentcall", "index"}
SECRET_NAME = re.compile(r"(^|_)(password|digest|secret|token|nonce|private_key)$")
READ_FROM_FILES = {f"retrieval.documentversion.{name}" for name in TEXT_FIELDS}

# Where a member is named with no foreign key, by the field that does it.
NAMED_BY_ID = {"accounts.auditentry": "actor_id", "ledger.entry": "member_id", "ledger.reservation": "member_id"}
NAMED_BY_EMAIL = {"people.invitation": "email"}

# Apps whose rows let a member sign in and reach their courses. All else of theirs is their history.
ACCOUNT_APPS = {"accounts", "account", "mfa", "socialaccount", "courses", "people", "integrations"}


def tenant_models() -> list[type[Model]]:
    configs = [config for config in apps.get_app_configs() if config.name in settings.TENANT_APPS]
    return [model for config in configs for model in config.get_models(include_auto_created=True)]


def is_exported(model: type[Model]) -> bool:
    meta = model._meta
    return not NEVER_EXPORTED & {meta.app_label, meta.label_lower} and not SECRET_NAME.search(meta.pk.name)


def exported_fields(model: type[Model]) -> list[str]:
    return [
        field.attname
        for field in model._meta.concrete_fields
        if not isinstance(field, EncryptedTextField | models.BinaryField)
        if not SECRET_NAME.search(field.name) and f"{model._meta.label_lower}.{field.name}" not in READ_FROM_FILES
    ]


@cache
def paths_to_member() -> dict[type[Model], list[str]]:
    """Operators are members too, so some relations lead from shared tables. Those rows are no organization's."""
    paths, own = defaultdict(list), set(tenant_models())
    for model, lookup in dependants(Member):
        if model in own:
            paths[model].append(lookup)
    return dict(paths)


def rows_of(member: Member) -> dict[type[Model], QuerySet[Any]]:
    """All that is about this member."""
    wanted: dict[type[Model], list[Q]] = defaultdict(list, {Member: [Q(id=member.id)]})
    for model, lookups in paths_to_member().items():
        wanted[model] += [Q(**{lookup: member}) for lookup in lookups]
    for label, name in NAMED_BY_ID.items():
        wanted[apps.get_model(label)].append(Q(**{name: member.id}))
    for label, name in NAMED_BY_EMAIL.items() if member.email and member.email_confirmed else ():
        wanted[apps.get_model(label)].append(Q(**{name: member.email}))
    wanted[apps.get_model("accounts.auditentry")].append(Q(target=f"member:{member.id}"))
    return {model: model._base_manager.filter(reduce(or_, conditions)) for model, conditions in wanted.items()}


def history_of(member: Member) -> list[QuerySet[Any]]:
    """What they have asked and practised. Deleting these takes their dependants along."""
    return [
        model._base_manager.filter(**{lookup: member})
        for model, lookups in paths_to_member().items()
        for lookup in lookups
        if model._meta.app_label not in ACCOUNT_APPS and "__" not in lookup
    ]
