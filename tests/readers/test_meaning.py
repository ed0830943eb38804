"""Formatting that changes what a text says, and parts that its author holds back, in every format that has them."""

import io
import json
import zipfile

import openpyxl
import pptx
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reportlab.platypus import Paragraph

from retrieval.readers.sheets import formatted
from tests.documents import make_zip
from tests.readers.samples import blocks, docx, encoded, opendocument, pdf, read, run

SIZE = 4_000_000, 1_000_000
TIERS = [["Item", "Autumn", "", "Spring", ""], ["", "Date", "Weight", "Date", "Weight"]]
TIERS += [["Quiz", "Oct 1", "5", "Mar 1", "6"], ["", "Nov 1", "7", "Apr 1", "8"]]
SPANS = {(0, 0): (2, 1), (0, 1): (1, 2), (0, 3): (1, 2), (2, 0): (2, 1)}


def one_slide(layout=6):
    deck = pptx.Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[layout])


def tiers_in_slides():
    deck, slide = one_slide()
    table = slide.shapes.add_table(4, 5, 0, 0, *SIZE).table
    for (row, column), (down, across) in SPANS.items():
        table.cell(row, column).merge(table.cell(row + down - 1, column + across - 1))
    for cell, text in zip(table.iter_cells(), (text for row in TIERS for text in row), strict=True):
        cell.text = text
    return "a.pptx", encoded(deck)


def tiers_in_a_workbook():
    book = openpyxl.Workbook()
    for row in TIERS:
        book.active.append([text or None for text in row])
    for (row, column), (down, across) in SPANS.items():
        book.active.merge_cells(None, row + 1, column + 1, row + down, column + across)
    return "a.xlsx", encoded(book)


def tiers_in_markup(row_tag, cell, covered):
    return "".join(
        f"<{row_tag}>"
        + "".join(cell.format(text, *SPANS.get((y, x), (1, 1))) if text else covered for x, text in enumerate(row))
        + f"</{row_tag}>"
        for y, row in enumerate(TIERS)
    )


def tiers_in_a_page():
    return "a.html", f"<table>{tiers_in_markup('tr', '<td rowspan={1} colspan={2}>{0}</td>', '')}</table>"


def tiers_in_opendocument():
    cell = '<table:table-cell table:number-rows-spanned="{1}"><text:p>{0}</text:p></table:table-cell>'
    rows = tiers_in_markup("table:table-row", cell, "<table:covered-table-cell/>")
    return "a.odt", opendocument(f"<office:text><table:table>{rows}</table:table></office:text>")


@pytest.mark.parametrize("make", [tiers_in_slides, tiers_in_a_workbook, tiers_in_a_page, tiers_in_opendocument])
def test_merged_cells_give_rows_that_stand_alone(make):
    assert blocks(read(*make())) == [
        ("table_header", "Item | Autumn Date | Autumn Weight | Spring Date | Spring Weight"),
        ("table_row", "Quiz | Oct 1 | 5 | Mar 1 | 6"),
        ("table_row", "Quiz | Nov 1 | 7 | Apr 1 | 8"),
    ]


def test_speaker_notes_keep_powers_strikes_and_links():
    deck, slide = one_slide()
    body, notes = slide.shapes.add_textbox(0, 0, *SIZE).text_frame, slide.notes_slide.notes_text_frame
    for text, attribute in (("10", {}), ("5", {"baseline": "30000"}), (" May 3", {"strike": "sngStrike"})):
        piece = notes.paragraphs[0].add_run()
        piece.text = text
        piece.font._element.attrib.update(attribute)
    body.text = "here"
    body.paragraphs[0].runs[0].hyperlink.address = "https://example.org/a"
    assert read("a.pptx", encoded(deck)).text == "here (https://example.org/a)\n\n10^5 ~~May 3~~"


def test_a_comparison_slide_is_read_by_column_and_code_keeps_its_indentation():
    deck, slide = one_slide(4)
    for number, text in enumerate(["Python", "if a:\n    b", "Lisp", "Brackets"], 1):
        slide.placeholders[number].text = text
    for paragraph in slide.placeholders[2].text_frame.paragraphs:
        paragraph.runs[0].font.name = "Consolas"
    assert read("a.pptx", encoded(deck)).text == "Python\n\nif a:\n    b\n\nLisp\n\nBrackets"


def test_a_gap_in_a_chart_shifts_no_value():
    (deck, slide), data = one_slide(), CategoryChartData()
    data.categories = ["May", "June", "July"]
    data.add_series("Growth", [1, None, 3])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, *SIZE, data)
    assert read("a.pptx", encoded(deck)).text == "| May | June | July\nGrowth | 1 | | 3"


def test_a_workbook_keeps_powers_and_strikes_and_names_what_it_lacks():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append([CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "5")), "May 3", "Key", "=1+1"])
    sheet["B1"].font, sheet["B1"].comment, sheet["C1"].number_format = Font(strike=True), Comment("No", "A"), ";;;"
    extraction = read("a.xlsx", encoded(book))
    assert (extraction.text, extraction.has_hidden_parts) == ("10^5 | ~~May 3~~", True)
    assert sorted(warning.split()[0] for warning in extraction.warnings) == ["Comments", "Hidden", "Some"]


@pytest.mark.parametrize(
    ("number", "pattern", "shown"),
    [
        (1 / 3, "0%", "33%"),
        (2.5, "0", "3"),
        (3.1, "#,##0.00", "3.10"),
        (42, "00000", "00042"),
        (-5, '"$"#,##0.00_);("$"#,##0.00)', "$-5.00"),
        (12, '0" min"', "12 min"),
        (1.5e-7, "0.00E+00", "1.5e-07"),
        (0.1 + 0.2, "General", "0.3"),
    ],
)
def test_numbers_read_as_their_cell_shows_them(number, pattern, shown):
    assert formatted(number, pattern) == shown


def test_a_pdf_keeps_strikes_and_bases_and_takes_no_underline_for_a_strike():
    def draw(sheet):
        text = Paragraph(
            "The <u>exam</u> on <strike>May 3</strike> May 9 covers CO<sub>2</sub> and 101<sub>2</sub> too"
        )
        text.wrapOn(sheet, 400, 100)
        text.drawOn(sheet, 72, 500)
        sheet.write(72, 300, "12          34")
        sheet.line(72, 303, 127, 303)

    text = read("a.pdf", pdf(draw)).text
    assert text.startswith("The exam on ~~May 3~~ May 9 covers CO2 and 101_2 too") and text.count("~~") == 2


def test_word_keeps_raised_digits_bases_and_code():
    lowered, typed = '<w:vertAlign w:val="subscript"/>', '<w:rFonts w:ascii="Courier New"/>'
    prose = run("10") + run("5", '<w:position w:val="8"/>') + run(" 101") + run("2", lowered)
    prose += run(" H") + run("2", lowered) + run("O")
    body = f"<w:p>{prose}</w:p><w:p>{run('if a:', typed)}</w:p><w:p>{run('    b', typed)}</w:p>"
    assert blocks(read("a.docx", docx(body))) == [("paragraph", "10^5 101_2 H2O"), ("code", "if a:\n    b")]


def test_a_word_page_header_is_read_once_and_page_numbers_never():
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    margins = {"header": "Dr Okafor, office B12", "footer": "Page 1 of 9"}
    references = "".join(f'<w:{kind}Reference xmlns:r="{office}" w:type="default" r:id="{kind}"/>' for kind in margins)
    with zipfile.ZipFile(io.BytesIO(docx(f"<w:p>{run('Rules')}</w:p><w:sectPr>{references}</w:sectPr>"))) as plain:
        parts = {name: plain.read(name) for name in plain.namelist()}
    links = "".join(f'<Relationship Id="{kind}" Type="{office}/{kind}" Target="{kind}1.xml"/>' for kind in margins)
    parts["word/_rels/document.xml.rels"] = f"<Relationships>{links}</Relationships>"
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    for kind, text in margins.items():
        parts[f"word/{kind}1.xml"] = f'<w:hdr xmlns:w="{space}"><w:p>{run(text)}</w:p></w:hdr>'
    assert read("a.docx", make_zip(parts)).text == "Rules\n\nDr Okafor, office B12"


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        (
            "a.html",
            "<style>.a{vertical-align:super}</style>10<b class=a>5</b><p style='text-decoration:line-through'>May 3",
            "10^5\n\n~~May 3~~",
        ),
        ("a.md", "If a<b and c>d, then 2*3*4 is *even*.", "If a<b and c>d, then 2*3*4 is even."),
        ("a.qmd", "---\ndate: Due May 3\n---\n::: {.callout-note}\nBring clay.\n:::", "Due May 3\n\nBring clay."),
        ("a.Rmd", "Lab\n```{r setup, include=FALSE}\nlibrary(x)\n```", "Lab"),
        ("a.rtf", r"{\rtf1\ansi\ansicpg1251 \'cc\'e8\'f0 \u1103\'ff \\'ff\par}", "Мир я \\'ff"),
        ("a.tex", "\\begin{verbatim}\na % b\n\\end{verbatim}", "a % b"),
        ("a.tex", r"\begin{frame}{Heaps}Are \only<2>{trees}\end{frame}", "Heaps\n\nAre trees"),
        (
            "a.tex",
            r"\printanswers\begin{questions}\question A\begin{solution}B\end{solution}\end{questions}",
            "1. A\n\nB",
        ),
        *(
            ("a.txt", text.encode("cp1252"), text)
            for text in ("La réunion aura lieu à 10 h.", "The fee is £40 or €45.")
        ),
        ("a.txt", "Zkouška je v pátek, příští týden".encode("cp1250"), "Zkouška je v pátek, příští týden"),
    ],
)
def test_text_says_what_its_author_sees(name, content, text):
    extraction = read(name, content)
    assert (extraction.text, extraction.warnings, extraction.has_hidden_parts) == (text, [], False)


def notebook(source, output="", *tags):
    cell = {"cell_type": "code", "source": source, "metadata": {"tags": tags}, "outputs": [{"text": output}]}
    return json.dumps({"cells": [cell]})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.tex",
            "%\\printanswers\n\\begin{questions}\\question Ask\\begin{solution}KEY\\end{solution}\\end{questions}",
        ),
        ("a.tex", "\\excludecomment{answer}Ask\n\\begin{answer}\nKEY\n\\end{answer}"),
        ("a.tex", "Ask \\iffalse KEY \\fi \\begin{itemize} }"),
        ("a.Rmd", "Ask\n```{r one, echo=FALSE, eval=F}\nKEY\n```"),
        ("a.qmd", "Ask\n\n::: {.content-hidden}\nKEY\n:::"),
        ("a.ipynb", notebook("KEY", "Ask", "remove-input")),
        ("a.ipynb", notebook("Ask", "KEY", "remove_output")),
        ("a.ipynb", notebook("Ask\n  ### BEGIN SOLUTION\n  KEY\n  ### END SOLUTION", "KEY")),
        ("a.docx", docx(f"<w:p>{run('Ask')}<w:del><w:r><w:delText>KEY</w:delText></w:r></w:del></w:p>")),
        (
            "a.docx",
            docx(f"<w:p>{run('Ask')}<m:oMath><m:r><w:rPr><w:vanish/></w:rPr><m:t>KEY</m:t></m:r></m:oMath></w:p>"),
        ),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_what_the_learners_copy_would_lack_is_left_out(name, content):
    extraction = read(name, content)
    assert "Ask" in extraction.text and "KEY" not in extraction.text
    assert extraction.has_hidden_parts and extraction.warnings
