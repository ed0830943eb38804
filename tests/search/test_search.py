from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from retrieval.audience import WrongOrganization
from retrieval.index import api as index
from retrieval.index import sql
from retrieval.models import Document
from tenants.context import enter

STAGES = ["bm25", "dense", "rrf", "full"]
SECRET = "The secret glaze recipe is four parts feldspar to one part zirconium."


def test_a_hit_is_a_span_of_its_version(pottery):
    hit = pottery.search("Why must I wipe the bottom of a pot?").hits[0]

    assert "fuses to the kiln shelf" in hit.text
    assert hit.text == pottery.handbook.text[hit.start : hit.end]
    assert (hit.source, hit.headings, hit.found_by) == ("handbook.txt", ("GLAZING",), "both")


def test_meaning_is_found_without_a_shared_word(pottery):
    question = "breathing hazards"

    assert pottery.search(question, stages="bm25").hits == []
    assert "silica" in pottery.best(question)


def test_words_are_stemmed_and_rare_ones_weigh_most(pottery):
    assert "Knead" in pottery.best("kneading clays", stages="bm25")


@pytest.mark.parametrize(
    ("question", "wanted"),
    [("E-417", "E-417"), ("what is e417?", "E-417"), ("C++", "C++"), ("C#", "C#"), ("When does CS101 meet?", "CS 101")],
)
def test_identifiers_match_exactly(shelf, question, wanted):
    for text in [
        *(f"Error E-{code} means that the thermocouple has failed." for code in (471, 41, 417, 4170)),
        *(f"The project may be written in {language} this term." for language in ("C", "C++", "C#")),
        *(f"{course} meets on Mondays in the main hall." for course in ("CS 110", "CS 101", "EE 101")),
    ]:
        shelf.add(text)

    ranking = shelf.search(question)

    assert f"{wanted} " in ranking.hits[0].text
    assert ranking.relevant


@pytest.mark.parametrize(
    "hidden", [{"staff_only": True}, {"groups": [uuid4()]}, {"release_at": timezone.now() + timedelta(days=1)}]
)
def test_hidden_documents_leave_no_trace_and_a_change_counts_at_once(pottery, hidden):
    question = "secret glaze recipe"
    before = [pottery.search(question, stages=stages) for stages in STAGES]
    key = pottery.add(SECRET, **hidden).document

    assert [pottery.search(question, stages=stages) for stages in STAGES] == before
    assert index.passages_of(pottery.learners, key.id) == []
    assert index.search(pottery.staff, question).hits[0].text == SECRET

    Document.objects.filter(id=key.id).update(staff_only=False, groups=[], release_at=None)
    assert pottery.best(question) == SECRET


def test_a_group_reads_what_is_shared_with_it(shelf):
    group = uuid4()
    shelf.add(SECRET, groups=[group])

    assert index.search(replace(shelf.learners, groups=frozenset([group])), "recipe").hits[0].text == SECRET


def test_an_audience_is_worthless_in_another_organization(pottery, other_school):
    with enter(other_school.organization), pytest.raises(WrongOrganization):
        pottery.search("clay")


def test_filters_narrow_the_search(pottery):
    extra = pottery.add("Raku clay is pulled from the kiln while hot.", doc_id="100%'s", metadata={"week": 3}).document

    for filters in (
        index.Filters(metadata={"week": 3}),
        index.Filters(documents=(extra.id,)),
        index.Filters(doc_ids=("100%'s",)),
        index.Filters(uploaded_after=extra.created_at),
    ):
        assert {hit.document_id for hit in pottery.search("clay", filters=filters).hits} == {extra.id}
    assert pottery.search("clay", filters=index.Filters(documents=())).hits == []


@pytest.mark.parametrize(
    "question", ["", " \x00", "?", "%s %(x)s ' \\", "\ud800 clay", "the of", "clay " * 5000], ids=range(7)
)
def test_any_text_can_be_asked(pottery, question):
    assert len(pottery.search(question, top_k=3).hits) == (3 if question.strip(" \x00") else 0)


def test_an_empty_course_finds_nothing(shelf):
    ranking = shelf.search("clay")

    assert (ranking.hits, ranking.relevant) == ([], False)


def test_a_failure_is_not_an_empty_result(pottery):
    sql.run("UPDATE index_embedding SET vector = '[1,0]'")

    with pytest.raises(index.SearchFailed):
        pottery.search("clay")


def test_a_whole_document_is_read_in_order(pottery):
    hits = index.passages_of(pottery.learners, pottery.handbook.document_id)

    assert "\n".join(hit.text for hit in hits) == pottery.handbook.text.strip()
