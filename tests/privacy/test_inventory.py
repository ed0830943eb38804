"""These fail when a new model needs a decision about privacy."""

import re

from django.db import models
from django.db.models.deletion import get_candidate_relations_to_delete

from accounts.models import Member
from tutor.privacy import inventory

PERSON = re.compile(r"(^|_)(member|user|actor|learner|author|by)_?(ids?)?$|email$")
HISTORY_APPS = {"chat", "insights", "practice"}


def test_every_field_that_names_a_person_is_followed():
    known = {*inventory.NAMED_BY_ID.items(), *inventory.NAMED_BY_EMAIL.items()}
    loose = [
        (model._meta.label_lower, field.name)
        for model in inventory.tenant_models()
        for field in model._meta.concrete_fields
        if model is not Member and not field.is_relation and PERSON.search(field.name)
        if not (isinstance(field, models.EmailField) and model in inventory.paths_to_member())
    ]
    assert set(loose) <= known, "Make it a foreign key to Member, or name it in tutor/privacy/inventory.py"


def test_no_relation_keeps_a_member_from_being_erased():
    kept = [
        relation
        for model in (Member, *inventory.paths_to_member())
        for relation in get_candidate_relations_to_delete(model._meta)
        if relation.on_delete not in (models.CASCADE, models.SET_NULL)
    ]
    assert kept == []


def test_each_app_with_members_rows_holds_either_their_account_or_their_history():
    apps = {model._meta.app_label for model in inventory.paths_to_member()}
    assert apps - inventory.ACCOUNT_APPS == HISTORY_APPS, "Should erasing one's history delete this app's rows?"
