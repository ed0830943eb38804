"""Runs beside a served instance: `python -m benchmarks.cloning COUNT`. Prints each one's slug, a new key and a session.

Migrating and indexing take seconds for each organization, so all but the first are copies of its schema. Their
documents are renamed after their owner, which makes a citation from another organization plain to see.
"""

import json
import os
import subprocess
import sys
from uuid import uuid4

import django


def main(count: int) -> None:
    from django.conf import settings
    from django.db import connection, transaction
    from django.db.models import F, Value
    from django.db.models.functions import Concat
    from django.test import Client

    from accounts.keys import create_key
    from accounts.models import Member, Role
    from accounts.roles import first_owner
    from retrieval.models import Document
    from tenants.context import enter
    from tenants.models import Organization
    from tutor.chat.models import Message
    from tutor.courses.models import Course
    from tutor.local import postgres

    first = Organization.objects.get(slug="school-0")
    dump = [postgres.program("pg_dump"), postgres.url(settings.DATA_DIR), f"--schema={first.schema_name}"]
    script = subprocess.run(dump, capture_output=True, text=True, check=True).stdout
    load = [postgres.program("psql"), postgres.url(settings.DATA_DIR), "--single-transaction", "--set=ON_ERROR_STOP=1"]
    keys = {}
    for slug in (f"school-{number}" for number in range(1, count + 1)):
        if not (organization := Organization.objects.filter(slug=slug).first()):
            with transaction.atomic():
                organization = Organization(slug=slug, name=slug)
                organization.auto_create_schema = False
                organization.save()
                own = script.replace(first.schema_name, organization.schema_name)
                subprocess.run(load, input=own, text=True, check=True, stdout=subprocess.DEVNULL)
                with enter(organization), connection.cursor() as cursor:
                    Document.objects.update(
                        **{name: Concat(Value(f"{slug} "), F(name)) for name in ("source", "title")}
                    )
                    cursor.execute("ANALYZE index_passage, index_embedding, index_segment, retrieval_document")
        with enter(organization):
            Message.objects.update(cache_key=None)  # So that no answer of an earlier run is used again.
            learner, browser = Member.objects.create(email=f"{uuid4()}@example.org", role=Role.LEARNER), Client()
            Course.objects.get().enrolments.create(member=learner, role="learner")
            browser.force_login(learner)
            keys[slug] = create_key(first_owner(), "Benchmark")[1], browser.cookies[settings.SESSION_COOKIE_NAME].value
    print(json.dumps(keys))


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tutor.site.settings"
    django.setup()
    main(int(sys.argv[1]))
