import io
from dataclasses import replace

import pytest
from django.core.management import CommandError

from retrieval.index.models import Generation
from tests.documents import add_document
from tests.evaluation.pottery import HOW_HOT, KILN, SECRET, add_golden_set, add_material, command, rows_in
from tutor.evaluation import trials


@pytest.fixture
def pottery(school):
    add_material(school)
    add_golden_set(school)


def test_evaluate_prints_each_stage_by_language_and_compares_runs(school, pottery, tmp_path):
    golden_set, before, after = tmp_path / "set.csv", tmp_path / "before.json", tmp_path / "after.json"
    golden_set.write_text(
        f"question;kind;doc;quote;lang\n{HOW_HOT};;kiln.md;{KILN};en\nWhen is the final exam?;;lost.md;;en-gb\n"
        "Who painted the Mona Lisa?;off-topic;;;en\n"
    )
    printed = command("evaluate", "north", "pottery 101", golden_set, "--save", before)
    rows = rows_in(printed)
    assert rows[0] == ["language", "questions", "search", "recall@1", "recall@3", "recall@8", "MRR", "nDCG@8"]
    for stage in ("BM25", "dense", "RRF", "full"):
        assert ["all", "2", stage, *["0.500"] * 5] in rows
        assert ["en", "1", stage, *["1.000"] * 5] in rows
    assert ["all", "0.000 (0/2)", "1.000 (1/1)", "-", "-"] in rows
    assert "- Source unavailable: When is the final exam?" in printed

    add_document(school, "kiln.md", "Pots must be bone dry.", doc_id="kiln")
    printed = command("evaluate", "north", school.course.id, golden_set, "--save", after, "--against", before)
    assert ["checks", "3", "0", "1", "1.000"] in rows_in(printed)
    assert f"Got worse in checks:\n- {HOW_HOT}" in printed
    assert printed.endswith(command("evaluate", "--compare", before, after))


def test_evaluate_takes_the_courses_own_set_and_fails_on_a_leak(school, pottery):
    assert "1 questions" in command("evaluate", "north", "Pottery 101", "--split", "held-out")
    add_document(school, "key.md", SECRET, doc_id="key", visibility="learners")
    out = io.StringIO()
    with pytest.raises(CommandError, match="should stay hidden"):
        command("evaluate", "north", "Pottery 101", out=out)
    assert "- Leaked: Which glaze" in out.getvalue()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["north"], "Name an organization and a course"),
        (["north", "Pottery 101"], "no golden questions"),
        (["north", "Pottery 101", "missing.csv"], "missing.csv"),
        (["north", "Pottery 101", "-k", "50"], "from 1 to 20"),
        (["--compare", __file__, __file__], "is not a run"),
    ],
)
def test_evaluate_names_what_is_wrong(school, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        command("evaluate", *arguments)


def test_reindex_switches_unless_the_golden_set_gets_worse(school, pottery, monkeypatch):
    def serving():
        return Generation.objects.get(role="serving").id

    first, search, out = serving(), trials.search, io.StringIO()

    def search_with_a_poor_shadow(audience, query, *, role, **options):
        ranking = search(audience, query, role=role, **options)
        return replace(ranking, hits=[]) if (role, query) == ("shadow", HOW_HOT) else ranking

    with monkeypatch.context() as poor:
        poor.setattr(trials, "search", search_with_a_poor_shadow)
        with pytest.raises(CommandError, match="kept their index: 1"):
            command("reindex", "north", "Pottery 101", out=out)
    assert f"0 got better and 1 worse.\nGot worse:\n- {HOW_HOT}" in out.getvalue()
    assert serving() == first

    assert "Of 4 golden questions, 0 got better and 0 worse" in command("reindex", "north", "Pottery 101")
    assert serving() != first
    command("reindex", "north", "--roll-back")
    assert serving() == first
