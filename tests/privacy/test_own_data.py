from pathlib import Path

import pytest
from django.apps import apps

from accounts.models import AuditEntry, Member
from tests.accounts.steps import PASSWORD, give_password, invite
from tests.chat.asking import Asker, stock
from tests.database import execute
from tests.insights.asking import gaps_of, rate, send
from tests.privacy.exports import rows, tables_holding, unzipped
from tutor.courses.access import instructor_seat_in
from tutor.courses.documents import update_document
from tutor.practice.models import Card, Item, Round, Step

KEPT_BY_ID = {"accounts_auditentry", "ledger_entry"}


@pytest.fixture
def ask(school):
    """The learner has asked, rated, sent and practised, always with the word "wombat". The assistant has too."""
    handbook, _syllabus = stock(school)
    place = {"document": handbook, "version_id": handbook.version_id, "start": 0, "end": 1}
    item = Item.objects.create(course=school.course, kind="cloze", fingerprint="a", **place)
    for member, word in ((school.assistant, "numbat"), (school.learner, "wombat")):
        asker = Asker(school, member)
        asker(f"Where does a {word} sleep?")
        send(asker, f"My {word} is tired.")
        asker("When is the final exam?")
        rate(asker, "down", f"No {word} in it.")
        Card.objects.create(member=member, item=item)
        sitting = Round.objects.create(course=school.course, member=member, mode="quiz")
        Step.objects.create(round=sitting, position=1, item=item, response=word)
    gaps_of(school)
    return asker


def test_an_export_holds_all_that_is_ones_own_and_nothing_else(school, ask):
    school.learner.set_password("a long password")
    school.learner.save()
    files = unzipped(ask.api.get("/api/v1/me/export"))

    assert "Where does a wombat sleep?" in files["conversations.txt"].decode()
    assert rows(files, "data/accounts.member.jsonl")[0]["email"] == school.learner.email
    exported = {name.removeprefix("data/").removesuffix(".jsonl").replace(".", "_") for name in files}
    assert tables_holding(school, "wombat") | tables_holding(school, school.learner.id) <= exported
    everything = b"".join(files.values()).decode()
    for other in ("numbat", str(school.assistant.id), school.learner.password, school.learner.api_keys.get().digest):
        assert other not in everything
    assert AuditEntry.objects.filter(action="member.exported", actor_id=school.learner.id).exists()


@pytest.mark.parametrize("export", ["me", "organization"])
def test_an_export_reads_no_table_outside_the_organizations_schema(school, export):
    files = unzipped(school.api(school.owner).get(f"/api/v1/{export}/export"))
    models = [apps.get_model(Path(name).stem) for name in files if name.startswith("data/")]
    schema = school.organization.schema_name
    own = {name for (name,) in execute(f"SELECT tablename FROM pg_tables WHERE schemaname = '{schema}'")}
    assert "accounts_member" in {model._meta.db_table for model in models} <= own


def test_an_export_withholds_the_words_of_a_document_that_has_been_closed(school, ask):
    def export():
        return b"".join(unzipped(school.client(school.learner).post("/privacy/export")).values())

    assert b"14 December" in export()
    syllabus = school.course.collection.documents.get(source="syllabus.md")
    update_document(instructor_seat_in(school.instructor, school.course.id), syllabus, visibility="staff")
    assert b"14 December" not in export()


def test_erasing_ones_history_keeps_the_account(school, ask):
    others = tables_holding(school, "numbat")
    ask("Is a wombat allowed?", headers={"Idempotency-Key": "once"})
    assert ask.api.delete("/api/v1/me/history").status_code == 204

    assert (tables_holding(school, "wombat"), tables_holding(school, "numbat")) == (set(), others)
    account = {"accounts_member", "accounts_apikey", "courses_enrolment"}
    assert tables_holding(school, school.learner.id) - KEPT_BY_ID == account
    assert [gap["count"] for gap in gaps_of(school)] == [1, 1]
    assert ask("When is the final exam?")["outcome"] == "quoted"


def test_deleting_ones_account_leaves_no_word_name_or_address(school, ask):
    invitations = f"/api/v1/courses/{school.course.id}/invitations"
    school.learner.enrolments.all().delete()
    assert school.api(school.instructor).post(invitations, {"addresses": school.learner.email}).status_code < 300
    elsewhere = school.client(school.learner)
    assert "has been deleted" in school.client(school.learner).post("/privacy/erase-account", follow=True).text

    for trace in ("wombat", "Lena", "Brandt"):
        assert tables_holding(school, trace) == set()
    assert tables_holding(school, school.learner.id) <= KEPT_BY_ID
    assert (elsewhere.get("/privacy").status_code, ask.api.get("/api/v1/me").status_code) == (302, 401)
    assert "chat_message" in tables_holding(school, "numbat")


def test_erasure_takes_the_network_addresses_of_that_members_sign_ins(school):
    for member, address in ((school.learner, "192.0.2.7"), (school.assistant, "192.0.2.8")):
        give_password(school, member)
        for password in ("wrong", PASSWORD):
            school.client().post("/accounts/login/", {"login": member.email, "password": password}, REMOTE_ADDR=address)
    about_learner = AuditEntry.objects.filter(target=f"member:{school.learner.id}", action__contains="sign")
    assert [entry.details for entry in about_learner.all()] == [{"address": "192.0.2.7"}] * 2

    assert school.api(school.owner).post(f"/api/v1/members/{school.learner.id}/erasure").status_code == 204
    assert [entry.details for entry in about_learner.all()] == [{}] * 2
    assert (tables_holding(school, "192.0.2.7"), tables_holding(school, "192.0.2.8")) == (
        set(),
        {"accounts_auditentry"},
    )


def test_someone_who_only_claimed_an_address_does_not_erase_its_invitations(school):
    invite(school, school.instructor, "ada@north.example")
    claimant = Member.objects.create(email="ada@north.example")
    assert school.api(claimant).post(f"/api/v1/members/{claimant.id}/erasure").status_code == 204
    assert school.course.invitations.get().email == "ada@north.example"


def test_who_may_erase_whom(school):
    def erase(member, by):
        return school.api(by).post(f"/api/v1/members/{member.id}/erasure").status_code

    admin = Member.objects.create(email="admin@north.example", role="admin")
    assert [erase(school.learner, by) for by in (school.instructor, school.visitor)] == [403, 403]
    assert (erase(school.owner, admin), erase(school.owner, school.owner)) == (403, 409)
    assert (erase(school.visitor, school.visitor), erase(school.instructor, admin)) == (204, 204)

    school.api(admin).delete(f"/api/v1/members/{school.learner.id}")
    assert "No member" in school.client(admin).post("/data", {"member": "nobody@north.example"}).text
    assert school.client(admin).post("/data", {"member": " LENA@north.example"}).status_code == 302
    assert set(Member.objects.all()) == {admin, school.owner, school.assistant}
