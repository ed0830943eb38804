from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.extraction import Block, Extraction
from retrieval.index.chunking import TARGET_SIZE, chunk, size_of
from retrieval.index.sentences import sentences

KINDS = ["heading", "paragraph", "list_item", "table_header", "table_row", "code", "math", "caption"]
FRAGMENTS = ["Clay dries. ", "word ", "\n", " ", "e.g. ", "窑的温度很高。", "陶" * 90, "x" * 300, "Why?! ", "…"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=20), max_size=40).map("".join)


def laid_out(parts):
    """`parts` are (kind, text, page)."""
    text, blocks = "", []
    for kind, words, page in parts:
        blocks.append(Block(kind, len(text), len(text) + len(words), page, level=words.count(".") + 1))
        text += f"{words}\n\n"
    return Extraction(text, blocks)


@given(st.lists(st.tuples(st.sampled_from(KINDS), TEXTS, st.integers(1, 3)), max_size=12))
def test_passages_hold_all_the_text_once_and_keep_to_their_page(parts):
    extraction = laid_out(sorted(parts, key=lambda part: part[2]))

    chunks = chunk(extraction)

    texts = [extraction.text[each.start : each.end] for each in chunks]
    assert "".join("".join(texts).split()) == "".join(extraction.text.split())
    assert all(before.end <= after.start for before, after in pairwise(chunks))
    assert all(text and text == text.strip() and size_of(text) <= 2 * TARGET_SIZE for text in texts)
    for each in chunks:
        assert {block.page for block in extraction.blocks if block.start < each.end and each.start < block.end} == {
            each.page
        }


@given(TEXTS)
def test_sentences_hold_all_the_text(text):
    assert "".join("".join(text[start:end] for start, end in sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Osei teaches it, e.g. Fig. 3.", "J. R. Firth agrees!"],
        ["It costs 3.50 at example.org today.", "“Is it dry?” she asked.", "It was."],
        ["It is in Hall B.", "Bring a pen by 9 a.m.", "The list has size n.", "If so, ask John F. Kennedy."],
        ["1. Wedge the clay.", "2. Throw it."],
        ["Der Ofen, z. B. Modell A4, ist heiß.", "¿Está seco?", "Глина сохнет."],
        ["窑很热。", "「本当ですか？」", "是的！"],
        ["मिट्टी सूखी है।", "هل هو جاف؟", "Yes."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    text = " ".join(expected)

    assert [text[start:end] for start, end in sentences(text)] == expected


def test_a_heading_opens_a_passage_and_names_those_below_it():
    body = "The kiln is heated slowly so that nothing cracks. " * 14
    parts = [("heading", "1 Firing", 1), ("heading", "1.1 Bisque", 1), ("paragraph", body, 1)]
    extraction = laid_out([*parts, ("heading", "2 Glaze", 1), ("paragraph", "Dip it.", 1)])

    chunks = chunk(extraction)

    assert [each.headings for each in chunks] == [("1 Firing", "1.1 Bisque")] * 2 + [("2 Glaze",)]
    assert all(extraction.text[each.end - 1] == "." for each in chunks)


def test_a_long_table_keeps_its_rows_whole_and_repeats_its_header():
    rows = [f"Week {week} | Reading no. {week}. Chapter notes | Due on Friday" for week in range(20)]
    extraction = laid_out([("table_header", "Week | Topic | Due", 1), *(("table_row", row, 1) for row in rows)])

    first, *rest = chunk(extraction)

    assert first.table_header == ""
    assert {each.table_header for each in rest} == {"Week | Topic | Due"}
    assert all(extraction.text.startswith("Week ", each.start) for each in rest)


@pytest.mark.parametrize(
    ("header", "rows", "labelled"),
    [
        ("Name | Role | Room", ["Ada | Tutor", "| TA | 4 | new"], "Name: Ada, Role: Tutor.\nRole: TA, Room: 4, new."),
        ("| Monday | Friday", ["09:00 | Lab | Quiz"], "09:00, Monday: Lab, Friday: Quiz."),
        ("Instructor | Dr. Osei", ["Office | Room 4"], ""),
        (None, ["Project | 20% | Week 9", "Exam | 80% | Week 11"], ""),
        ("A very long name for a column | And another | A third", ["1 | 2 | 3"] * 25, ""),
    ],
)
def test_cells_are_named_by_their_columns_if_those_are_known_and_it_stays_short(header, rows, labelled):
    heading = [("table_header", header, 1)] if header else []
    [passage] = chunk(laid_out([*heading, *(("table_row", row, 1) for row in rows)]))

    assert passage.labelled == labelled
