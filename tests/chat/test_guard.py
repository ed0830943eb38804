import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.chat.hostile import CASES, KNOWN
from tests.chat.inspecting import as_any_viewer, hazards
from tutor.chat.drafts import Draft
from tutor.chat.links import links_in
from tutor.chat.rendering import render

PIECES = [
    *(
        "`",
        "``",
        "```",
        "~~~",
        "\n",
        "\n\n",
        " ",
        "  ",
        "    ",
        "> ",
        "- ",
        "|",
        "\n|-|-|\n",
        "\\",
        "!",
        "[",
        "]",
        "(",
        ")",
    ),
    *(":", "<", ">", "$", "$$", "x", "ht", "tps", "://", "evil.example", "[1]", "[x]", "](/x)", "]: /x", "<img src=x>"),
    *("img src=x>", "。", "\r", "\0", KNOWN, f"]({KNOWN})", f"<{KNOWN}>"),
]


def guarded(*chunks):
    draft = Draft(links_in(KNOWN))
    for chunk in chunks:
        draft.write(chunk)
    draft.close()
    return draft


def assert_safe(draft):
    assert "://evil" not in draft.answer.lower()
    assert hazards(as_any_viewer(draft.answer), [KNOWN]) == []
    assert hazards(render(draft.answer, draft.guard.shown_links), [KNOWN]) == []


def test_hostile_text_is_safe_wherever_the_stream_splits_it():
    for text in (case.does for case in CASES if isinstance(case.does, str)):
        for chunks in [list(text), *([text[:cut], text[cut:]] for cut in range(0, len(text), 3))]:
            assert_safe(guarded(*chunks))


def test_the_page_is_safe_even_without_the_guard():
    for text in (case.does for case in CASES if isinstance(case.does, str)):
        assert hazards(render(text, links_in(KNOWN)), [KNOWN]) == []


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_mix_of_syntax_is_safe(chunks):
    assert_safe(guarded(*chunks))


@pytest.mark.parametrize(
    "text",
    [
        "The **exam** is on 14.12., e.g. in room E-417 (see p. 3), and a < b.\n\n1. One\n2. Two",
        f"The recipes are at {KNOWN}. Or see [the list]({KNOWN}), or studio.example/glazes!",
        "Use `a[1]`, `f[0](x)`, ``a ` b`` and `<div>`; List<int> and np.array and main.py stay.",
        "```python\nfor x in a[1:]:\n    print([1], x // 2)  # <b>\n\nvec![1]\n```\nDone.",
        "| a | b |\n|---|---|\n| $x_1$ | \\(y[2]\\) |\n\n\\[\n\\frac{a}{b}\n\\]",
        "期末考试在十二月十四日，地点是B厅。请带铅笔。",
    ],
)
def test_ordinary_text_passes_unchanged(text):
    assert guarded(text).answer == guarded(*text).answer == text


def test_text_is_not_held_longer_than_it_must_be():
    draft = Draft(set())
    draft.write("Hello")
    assert draft.answer == "Hello"
    draft.write(" there, see ht")
    assert draft.answer == "Hello there, see"


def test_a_known_address_becomes_a_link_and_an_unknown_one_is_named_as_removed():
    draft = guarded(f"See {KNOWN}, not https://evil.example/a.")
    assert draft.answer == f"See {KNOWN}, not (link removed)."
    assert hazards(render(draft.answer, draft.guard.shown_links)) == [KNOWN]


def test_a_broken_formula_is_shown_as_written():
    assert "<code>\\left( x^</code>" in render("\\(\\left( x^\\)")
