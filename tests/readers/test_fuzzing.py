"""Readers run in this process here, so that an error which the child would report as a damaged file is seen."""

from collections import Counter
from contextlib import suppress

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.extraction import UnreadableDocument
from retrieval.readers import tasks, tools
from retrieval.readers.characters import letters
from retrieval.readers.pdf.rendering import boxes_of
from retrieval.readers.source import Source
from tests.documents import make_pdf
from tests.readers.samples import checked, opendocument, pdf, saved

PIECES = [
    *(
        "\n",
        "\n\n",
        " ",
        "\t",
        "\r",
        "\0",
        "\f",
        '"',
        ",",
        ";",
        "|",
        "é",
        "中",
        "\u0301",
        "\u2028",
        "word",
        "CAPITAL",
        "1.",
    ),
    *(
        "# ",
        "- ",
        "> ",
        "```",
        "$",
        "$$",
        "[^a]",
        "[^a]: ",
        "![](",
        ")",
        "---\n",
        "title: a\n",
        "===\n",
        "|-|-|\n",
        "**",
    ),
    *("<table>", "<tr>", "<td rowspan=9>", "<th colspan=x>", "</table>", "<ol start=² type=i>", "<li>", "<pre>", "<p>"),
    *("<b>", "<sup>", "<math>", "<msup>", "<style>", "}", "{", "<!--", "<?x", "<h1>", "<a:b>", "&#0;", "&#xd800;"),
    *("00:01.000 -->", "1\n00:00:01,000 --> 00:00:02,000\n", "NOTE ", "<v A>", 'sep="\n', "sep=;\n"),
]
TAGS = "text:p text:h text:list text:list-item text:note text:s text:span table:table table:table-row draw:page"
TREES = st.recursive(
    st.sampled_from(["", "word", " "]),
    lambda inner: st.builds(
        lambda tag, parts: f"<{tag}>{''.join(parts)}</{tag}>",
        st.sampled_from(TAGS.split()),
        st.lists(inner, max_size=4),
    ),
)
STRINGS = st.tuples(
    st.integers(2, 20),
    st.integers(10, 60),
    st.sampled_from(["word", "Two words.", "hy-", "1.", "•", "7", "a line of several lower case words"]),
    st.sampled_from(["Helvetica", "Helvetica-Bold", "Courier"]),
    st.sampled_from([7, 11, 11, 18]),
)


def extract(suffix, content):
    with saved(content) as path:
        return checked(tasks.extract(Source(path, suffix, lambda fraction: None, tools.install)))


@pytest.mark.parametrize("suffix", [".txt", ".md", ".html", ".csv", ".vtt", ".py"])
@given(pieces=st.lists(st.sampled_from(PIECES), min_size=1, max_size=40))
def test_any_text_is_read_soundly_or_refused(suffix, pieces):
    with suppress(UnreadableDocument):
        extract(suffix, "".join(pieces))


@given(kind=st.sampled_from(["text", "presentation", "spreadsheet"]), tree=TREES)
def test_any_opendocument_tree_is_read_soundly_or_refused(kind, tree):
    with suppress(UnreadableDocument):
        extract(".odt", opendocument(f"<office:{kind}>{tree}</office:{kind}>"))


@given(strings=st.lists(STRINGS, min_size=1, max_size=25, unique_by=lambda string: string[:2]), ruled=st.booleans())
def test_no_layout_loses_a_word(strings, ruled):
    def page(sheet):
        sheet.write(20, 700, "Start")
        for x, y, text, font, size in strings:
            sheet.write(12 * x, 10 * y, text, font=font, size=size)
        if ruled:
            sheet.grid([20, 100, 200, 600], [90, 300, 400, 620])

    with saved(pdf(page)) as path:
        drawn = pypdfium2.PdfDocument(path)[0].get_textpage().get_text_range()
    assert not Counter(letters(drawn)) - Counter(letters(extract(".pdf", pdf(page)).text))


@given(changes=st.lists(st.tuples(st.floats(0, 0.999), st.sampled_from(b"0 9-/(<[\xff")), min_size=1, max_size=8))
def test_a_corrupted_pdf_is_read_soundly_or_refused(changes):
    content = bytearray(pdf(lambda sheet: sheet.write(72, 700, "Some text", "and more"), pageCompression=0))
    for place, byte in changes:
        content[int(place * len(content))] = byte
    with suppress(UnreadableDocument):
        extract(".pdf", bytes(content))


@given(quote=st.text("abc d", max_size=30))
def test_any_quote_gives_boxes_inside_the_page(quote):
    with saved(make_pdf(["abc cab bad\ndab"])) as path:
        boxes = boxes_of(quote, pypdfium2.PdfDocument(path)[0])
    assert all(0 <= box.left <= box.right <= 1 and 0 <= box.top <= box.bottom <= 1 for box in boxes)
