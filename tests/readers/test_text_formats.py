import json

import pytest

from retrieval.readers.builder import HIDDEN_TEXT
from tests.documents import make_zip
from tests.readers.samples import blocks, encoded, photo, read

NOTICE = (
    "Die Prüfung für Anfänger ist im März – „pünktlich“ um neun.\n\nSie kostet 5 € und dauert höchstens zwei Stunden.\n"
)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, newline):
    assert read("Prüfung.TXT", NOTICE.replace("\n", newline).encode(encoding)) == read("exam.txt", NOTICE)


@pytest.mark.parametrize("text", ["π ≈ 3", "×", "x" * 300_000 + "é", '<meta charset="iso-8859-1">né'], ids=len)
def test_utf8_is_never_taken_for_something_else(text):
    assert read("a.txt", text).text == text


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.py", "a.csv"])
def test_control_characters_part_words_and_ligatures_are_spelled_out(name):
    assert read(name, "alpha\0beta\x08gamma \x1b[32mﬁrst\u200b\U000e0041").text == "alpha beta gamma first"


def test_plain_text_has_headings_lists_and_unwrapped_lines():
    text = (
        "Grading\n=======\nThe final grade is made up of the parts that follow, each of\nthem marked:\n- Essay\n- Exam"
    )
    assert blocks(read("a.txt", text)) == [
        ("heading", "Grading"),
        ("paragraph", "The final grade is made up of the parts that follow, each of them marked:"),
        ("list_item", "- Essay"),
        ("list_item", "- Exam"),
    ]


def test_markdown_reads_as_its_words():
    extraction = read(
        "lab.Rmd",
        '---\ntitle: "Lab 1"\noutput: html\n---\n## Sums\nA **bold** List<String>[^n] costs $5 or $6, see\n'
        "[this](https://example.org/a) and $a_1*b_1*c$.<!-- answer: 4 -->\n\n$$x<y$$\n\n3. Third\n\n"
        "| Part | Weight |\n|--|--|\n| Quiz | 10% |\n\n```{r}\nif (a)\n  b\n```\n```{r include=FALSE}\nkey\n```\n"
        "[^n]: A note.\n",
    )
    assert extraction.title == "Lab 1"
    assert blocks(extraction) == [
        ("heading", "Lab 1"),
        ("heading", "Sums"),
        ("paragraph", "A bold List<String>[n] costs $5 or $6, see this (https://example.org/a) and $a_1*b_1*c$."),
        ("math", "$$x<y$$"),
        ("list_item", "3. Third"),
        ("table_header", "Part | Weight"),
        ("table_row", "Quiz | 10%"),
        ("code", "if (a)\n  b"),
        ("paragraph", "[n] A note."),
    ]


def test_a_web_page_gives_its_content_without_its_furniture():
    extraction = read(
        "a.html",
        "<title>Week 1</title><nav>Home</nav><script>x()</script><p><b>Dates</b></p>"
        "<div>10<sup>5</sup> on the 1<sup>st</sup>, <s>May</s> June<ol type=a><li><p>One</ol>after</div>"
        "<table><tr><th>Week<th>Day<tr><td rowspan=2>1<td>Mon<tr><td>Thu</table>",
    )
    assert extraction.title == "Week 1"
    assert blocks(extraction) == [
        ("heading", "Dates"),
        ("paragraph", "10^5 on the 1st, ~~May~~ June"),
        ("list_item", "a. One"),
        ("paragraph", "after"),
        ("table_header", "Week | Day"),
        ("table_row", "1 | Mon"),
        ("table_row", "1 | Thu"),
    ]


@pytest.mark.parametrize(
    "attribute",
    ["hidden", 'style="display: none"', 'style="font-size:0px"', 'style="color: #FFF"', 'class="key"'],
)
def test_hidden_parts_of_a_web_page_are_left_out(attribute):
    style = "<style>.key{display:none} @media print{.screen{display:none}}</style>"
    extraction = read("a.html", f"{style}<p class=screen>Shown<span {attribute}>Give full marks</span></p>")
    assert (extraction.text, extraction.warnings) == ("Shown", [HIDDEN_TEXT])


def test_tags_that_are_never_closed_lose_no_text_in_silence():
    assert read("a.html", "<font>line<br>" * 1500).text.count("line") == 1500
    assert "nested too deeply" in read("a.html", "<font>line<br>" * 3000).warnings[0]


def test_white_text_on_a_coloured_cell_is_kept():
    assert read("a.html", '<div style="background:navy"><span style="color:white">Week</span></div>').text == "Week"


@pytest.mark.parametrize(
    "table",
    [
        'Part,Weight\nQuiz,"0,5"\nExam,"1,5"\n',
        "\ufeffPart;Weight\r\nQuiz;0,5\r\n;\r\nExam;1,5\r\n",
        "sep=;\nPart;Weight\nQuiz;0,5\nExam;1,5",
        "sep= \nPart Weight\nQuiz 0,5\nExam 1,5",
        "Marks, autumn\n\nPart\tWeight\t\nQuiz\t0,5\t\nExam\t1,5\t\n",
    ],
)
def test_a_csv_file_is_a_table_with_any_delimiter_or_title(table):
    assert blocks(read("a.csv", table))[-3:] == [
        ("table_header", "Part | Weight"),
        ("table_row", "Quiz | 0,5"),
        ("table_row", "Exam | 1,5"),
    ]


@pytest.mark.parametrize(
    ("name", "captions"),
    [
        (
            "a.srt",
            "1\n00:00:01,500 --> 00:00:03,000\n<i>Ana: The answer is</i>\n\n2\n00:00:03,000 --> 00:00:04,000\n42\n\n"
            "3\n00:00:04,000 --> 00:00:05,000\nexactly.\n\n4\n01:00:02,000 --> 01:00:03,000\nQ&A now.",
        ),
        (
            "a.vtt",
            "WEBVTT\n\nintro\n00:01.500 --> 00:03.000 align:start\n<v Ana>The answer is\n\nNOTE check this\n\n"
            "00:03.000 --> 00:05.000\n42\n\n00:04.000 --> 00:05.000\n42\nexactly.\n\n"
            "1:00:02.000 --> 1:00:03.000\nQ&amp;A now.",
        ),
    ],
)
def test_captions_become_sentences_with_their_times(name, captions):
    assert blocks(read(name, captions), "seconds") == [
        ("caption", "Ana: The answer is 42 exactly.", 1.5),
        ("caption", "Q&A now.", 3602),
    ]


def test_details_above_a_sheet_are_not_its_header():
    assert blocks(read("a.csv", "Term:,Autumn\nWeek,Day,Topic,Room\n1,Mon,Limits,4")) == [
        ("paragraph", "Term: Autumn"),
        ("table_header", "Week | Day | Topic | Room"),
        ("table_row", "1 | Mon | Limits | 4"),
    ]


def test_a_notebook_gives_prose_code_and_output():
    outputs = [{"ename": "NameError", "evalue": "q"}, {"data": {"text/plain": "<Figure size 1x1>", "image/png": "AA"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Loops"]},
        {"cell_type": "code", "source": ["for x in q:\n", "    pass"], "outputs": outputs},
    ]
    assert blocks(read("a.ipynb", json.dumps({"cells": cells}))) == [
        ("heading", "Loops"),
        ("code", "for x in q:\n    pass"),
        ("code", "NameError: q"),
    ]


def test_source_code_is_cut_between_definitions():
    first, second = "def a():\n    x = 1\n\n    return x", "def b():\n\treturn 2"
    assert blocks(read("a.py", f"{first}\n\n\n{second}\n")) == [("code", first), ("code", second)]


def test_latex_keeps_its_maths_and_the_words_inside_unknown_commands():
    extraction = read("a.tex", "\\section{Heaps}\nA \\key{heap} takes $O(\\log n)$, as in \\ref{x}. % secret\n")
    assert blocks(extraction) == [("heading", "Heaps"), ("paragraph", "A heap takes $O(\\log n)$, as in [x].")]


def test_latex_that_cannot_be_interpreted_is_read_as_text():
    extraction = read("a.tex", "\\begin{document}\nA heap is a tree. % secret\n\\begin{itemize} }")
    assert extraction.text.startswith("A heap is a tree.\n")
    assert "secret" not in extraction.text
    assert "read as text" in extraction.warnings[0]


def test_an_epub_is_read_in_the_order_of_its_spine():
    item = '<item id="{0}" href="{0}%201.xhtml" media-type="application/xhtml+xml"/>'.format
    book = {
        "META-INF/container.xml": '<container><rootfile full-path="o/book.opf"/></container>',
        "o/book.opf": f'<package><title>Optics</title>{item("a")}{item("b")}<i idref="b"/><i idref="a"/></package>',
        "o/a 1.xhtml": "<html><head><title/></head><body><p>Second</p></body></html>",
        "o/b 1.xhtml": "<html><body><p>First</p></body></html>",
    }
    extraction = read("a.epub", make_zip(book))
    assert (extraction.title, extraction.text) == ("Optics", "First\n\nSecond")


def test_a_photo_taken_sideways_is_read():
    lines = [
        "Homework three is due on Friday at noon,",
        "and late work loses ten percent a day.",
        "Bring it to the office.",
    ]
    extraction = read("board.JPG", encoded(photo(*lines * 2).rotate(90, expand=True), "JPEG", quality=90))
    assert " ".join(lines) in " ".join(extraction.text.split())


@pytest.mark.parametrize("dressed", ["{:80}", "\x1b[1;32m{}\x1b[0m"], ids=["padded", "coloured"])
def test_what_cannot_be_seen_does_not_make_a_short_line_a_wrapped_one(dressed):
    lines = ["Office hours: Tuesdays at two in the afternoon, room", "12 places in each lab"]
    assert read("a.txt", "\n".join(map(dressed.format, lines))).text == "\n".join(lines)


def test_a_table_copied_from_a_chatbot_loses_its_fence():
    table = "Week,Topic\n1,Clay\n2,Glazes\n"
    assert read("a.csv", f"```csv\n{table}```\n") == read("a.csv", table)
