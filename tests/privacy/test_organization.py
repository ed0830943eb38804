import hashlib
import os
import tracemalloc
from datetime import timedelta

import httpx2
import pytest
from django.core.cache import cache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from accounts.models import AuditEntry, Link, Member, SingleSignOn
from billing.limits import set_by_hand
from retrieval.models import DocumentVersion
from tenants import chores
from tenants.context import enter
from tenants.metrics import client
from tenants.models import Chore, Organization
from tests.cast import populate
from tests.chat.asking import HANDBOOK, Asker, stock
from tests.database import execute
from tests.documents import add_document
from tests.privacy.exports import rows, tables_holding, unzipped
from tests.scenarios.belongings import belongings_of
from tutor.chat.models import Conversation, Message
from tutor.people.models import JoinLink
from tutor.privacy import archives, inventory, retention

EXPORT, DELETION = "/api/v1/organization/export", "/api/v1/organization/deletion"


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on, and runs the privacy chores that are then due."""

    def move(**time):
        later = timezone.now() + timedelta(**time)
        monkeypatch.setattr(timezone, "now", lambda: later)
        Chore.objects.exclude(function__startswith="tutor.privacy").delete()
        chores.run_due(later)

    return move


def test_retention_deletes_old_questions_of_its_own_organization(school, other_school, wait, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 1)
    stock(school)
    ask = Asker(school)
    ask("Where does a wombat sleep?")
    ask("Is a wombat allowed?")
    Asker(other_school)("Where does a wombat sleep?")
    address = "/api/v1/organization/retention"
    assert school.api(school.instructor).put(address, {"conversation_days": 30}).status_code == 403
    assert school.api(school.owner).put(address, {"conversation_days": 0}).status_code == 400
    assert school.api(school.owner).put(address, {"conversation_days": 30}).json()["conversation_days"] == 30
    assert "deleted after 30 days" in school.client(school.learner).get("/privacy").text

    wait(days=29)
    ask.then("When is the final exam?")
    Message.objects.filter(question__contains="exam").update(created_at=timezone.now())
    assert Message.objects.count() == 3
    wait(days=2)

    assert tables_holding(school, "wombat") == set() != tables_holding(other_school, "wombat")
    assert (Conversation.objects.get().title, Message.objects.count()) == ("When is the final exam?", 1)
    assert AuditEntry.objects.get(action="retention.enforced").details == {"days": 30, "messages": 2}

    school.client(school.owner).post("/data", {"conversation_days": ""})
    wait(days=100)
    assert (Message.objects.count(), Chore.objects.count()) == (1, 0)


def test_an_owner_exports_every_table_and_original_but_no_secret(school, other_school, monkeypatch):
    monkeypatch.setattr(archives, "ROWS", 2)
    belongings_of(school)
    add_document(other_school, "south.txt", "Numbats dig.")
    for content in ("One kiln.", "Two kilns."):
        add_document(school, "Résumé: 1.txt", content)
    ask = Asker(school)
    ask("I want to kill myself")
    ask.then("What is the kiln called?")
    school.owner.set_password("a long password")
    school.owner.save()
    SingleSignOn.objects.create(client_secret="hush-hush", domains=[])
    school.client(school.learner)

    files = unzipped(school.api(school.owner).get(EXPORT))

    for model in filter(inventory.is_exported, inventory.tenant_models()):
        withheld = model is Message
        assert len(rows(files, f"data/{model._meta.label_lower}.jsonl")) == model._base_manager.count() - withheld
    listed = rows(files, "files.jsonl")
    assert len({each["path"] for each in listed}) == DocumentVersion.objects.count() > 2
    assert all(hashlib.sha256(files[each["path"]]).hexdigest() == each["sha256"] for each in listed)
    assert "files/pottery-zebra/résumé-1.txt" in files
    everything, link = b"".join(files.values()).decode(errors="replace"), JoinLink.objects.get()
    secrets = [school.owner.password, "hush-hush", link.token, link.digest, Link.objects.first().digest]
    secrets += [school.owner.api_keys.get().digest, school.course.invitations.get().digest]
    assert [text for text in (*secrets, "Numbats", "kill myself") if text in everything] == []
    assert AuditEntry.objects.filter(action="organization.exported", actor_id=school.owner.id).exists()

    admin = Member.objects.create(email="admin@north.example", role="admin")
    assert (school.api(admin).get(EXPORT).status_code, school.client(admin).post("/data/export").status_code) == (
        403,
        403,
    )


def test_a_large_export_is_streamed_and_a_lapsed_organization_gets_it(school, server, stripe, customer):
    subscription = stripe.subscribe(customer, stripe.price("class"))
    stripe.deliver()
    with default_storage.open(add_document(school, "kiln.txt", "A kiln.").version.file.name, "wb") as stored:
        stored.write(os.urandom(40 * 2**20))
    stripe.cancel(subscription)
    stripe.deliver()
    assert school.api(school.owner).get("/api/v1/usage").json()["standing"] == "lapsed"
    headers = {"Authorization": f"Bearer {school.key(school.owner)}"}

    with httpx2.Client(trust_env=False, timeout=60) as http:
        tracemalloc.start()
        with http.stream("GET", server + EXPORT, headers=headers) as reply:
            size = sum(map(len, reply.iter_bytes()))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert size > 40 * 2**20 > 3 * peak


def test_a_missing_original_is_named_in_the_export(school):
    default_storage.delete(add_document(school, "kiln.txt", "A kiln.").version.file.name)
    files = unzipped(school.client(school.owner).post("/data/export"))
    assert rows(files, "files.jsonl")[0]["path"] is None
    assert b"could not be found: 1" in files["README.txt"]


def test_only_an_owner_starts_or_calls_off_a_deletion(school, wait, mailbox):
    admin = Member.objects.create(email="admin@north.example", role="admin")
    owner = school.api(school.owner)
    assert school.api(admin).post(DELETION, {"confirm": "north"}).status_code == 403
    assert "Type north" in owner.post(DELETION, {"confirm": "south"}).json()["detail"]
    delete_at = owner.post(DELETION, {"confirm": "north"}).json()["delete_at"]
    wait(days=13)
    assert owner.post(DELETION, {"confirm": "north"}).json()["delete_at"] == delete_at
    assert "will be deleted" in school.client(school.learner).get("/courses").text
    assert sorted(mail.to[0] for mail in mailbox) == [admin.email, school.owner.email]

    assert (school.api(admin).delete(DELETION).status_code, owner.delete(DELETION).status_code) == (403, 204)
    owner.post(DELETION, {"confirm": "north"})
    wait(days=2)
    assert owner.delete(DELETION).status_code == 204
    wait(days=30)
    assert owner.get("/api/v1/privacy").json()["delete_at"] is None


def test_a_deletion_takes_schema_files_caches_and_subscription(school, stripe, customer, wait, settings):
    with enter(None):
        doomed = Organization.objects.create(slug="west", name="West")
    schema = doomed.schema_name
    with enter(doomed):
        set_by_hand(stripe_customer=(own := stripe.add("customer", "cus")["id"]))
    subscription, other = (stripe.subscribe(payer, stripe.price("class")) for payer in (own, customer))
    stripe.deliver()
    west = populate(doomed)
    for each in (west, school):
        add_document(each, "handbook.md", HANDBOOK)
        with enter(each.organization):
            cache.set("kept", 1)
    default_storage.save(f"{schema}/other/deep/file", ContentFile(b"x"))
    api = west.api(west.owner)
    assert api.post(DELETION, {"confirm": "west"}).status_code == 202

    stripe.is_down = True
    wait(days=14, minutes=1)
    assert api.delete(DELETION).status_code == 409
    assert default_storage.exists(f"{schema}/other/deep/file")
    stripe.is_down = False
    wait(minutes=3)

    assert (subscription["status"], other["status"]) == ("canceled", "active")
    assert execute(f"SELECT 1 FROM pg_namespace WHERE nspname = '{schema}'") == []
    assert [path.name for path in settings.MEDIA_ROOT.iterdir()] == [school.organization.schema_name]
    assert (client().keys(f"*{schema}*"), cache.get("kept")) == ([], 1)
    assert not Organization.objects.filter(slug="west").exists() and not Chore.objects.exists()
    assert (api.get("/api/v1/me").status_code, west.client().get("/").status_code) == (401, 404)
    stripe.deliver()
