import datetime

import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from retrieval.readers.builder import HIDDEN_TEXT
from retrieval.readers.sheets import HIDDEN_CELLS
from tests.readers.samples import blocks, docx, encoded, opendocument, read, run


def test_a_word_document_keeps_headings_tables_equations_and_footnotes():
    def row(*cells):
        return "<w:tr>" + "".join(f"<w:tc><w:p>{run(cell)}</w:p></w:tc>" for cell in cells) + "</w:tr>"

    square = "<m:sSup><m:e><m:r><m:t>x</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup>"
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{run("Area")}</w:p>'
        f'<w:p>{run("It is ")}<m:oMath>{square}</m:oMath><w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
        f"<w:tbl><w:tblGrid><w:gridCol/><w:gridCol/></w:tblGrid>{row('Part', 'Weight')}{row('Quiz', '10%')}</w:tbl>"
    )
    assert blocks(read("a.DOCX", docx(body, f"<w:p>{run('For squares.')}</w:p>"))) == [
        ("heading", "Area"),
        ("paragraph", "It is $x^{2}$^1"),
        ("table_header", "Part | Weight"),
        ("table_row", "Quiz | 10%"),
        ("list_item", "1. For squares."),
    ]


@pytest.mark.parametrize(
    "properties", ["<w:vanish/>", '<w:sz w:val="2"/>', '<w:color w:val="FFFFFF"/>', '<w:rStyle w:val="Answer"/>']
)
def test_hidden_runs_of_a_word_document_are_left_out(properties):
    shaded = run("Shown", '<w:color w:val="FFFFFF"/><w:shd w:fill="000080"/>')
    extraction = read("a.docx", docx(f"<w:p>{shaded}{run('Give full marks', properties)}</w:p>"))
    assert (extraction.text, extraction.warnings) == ("Shown", [HIDDEN_TEXT])


@pytest.mark.parametrize(("centimetres", "warnings"), [(12, 1), (2, 0)])
def test_staff_are_told_of_a_picture_in_a_word_document_unless_it_is_a_logo(centimetres, warnings):
    size, drawing = centimetres * 360_000, "http://schemas.openxmlformats.org/drawingml/2006"
    picture = (
        f'<w:r><w:drawing><inline xmlns="{drawing}/wordprocessingDrawing"><extent cx="{size}" cy="{size}"/>'
        f'<graphic xmlns="{drawing}/main"><blip/></graphic></inline></w:drawing></w:r>'
    )
    extraction = read("a.docx", docx(f"<w:p>{run('The schedule:')}{picture}</w:p>"))
    assert ["pictures were not read" in warning for warning in extraction.warnings] == [True] * warnings
    assert not extraction.has_hidden_parts


def test_rtf_loses_no_letter_after_an_apostrophe():
    assert read("a.rtf", r"{\rtf1\ansi Don\u8217't miss Jo\u8217?s caf\'e9.\par}").text == "Don’t miss Jo’s café."


def test_slides_give_titles_tables_charts_and_notes_but_nothing_hidden():
    deck = pptx.Presentation()
    first, hidden, third, _ = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(4))
    first.shapes.title.text, hidden.shapes.title.text = "Cells", "Answers"
    hidden.element.set("show", "0")
    size = Inches(3), Inches(1)
    table = first.shapes.add_table(2, 2, 0, Inches(5), *size).table
    for cell, text in zip(table.iter_cells(), ["Part", "Size", "Nucleus", "6"], strict=True):
        cell.text = text
    paragraph = first.shapes.add_group_shape().shapes.add_textbox(0, Inches(2), *size).text_frame.paragraphs[0]
    paragraph.text = "About 10"
    power = paragraph.add_run()
    power.text = "5"
    power.font._element.set("baseline", "30000")
    first.shapes.add_textbox(Inches(20), 0, *size).text = "Parked beside the slide"
    first.notes_slide.notes_text_frame.text = "Mention yeast."
    data = CategoryChartData()
    data.categories = ["May", "June"]
    data.add_series("Growth", [1.5, 2.5])
    third.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, *size, data)

    extraction = read("a.pptx", encoded(deck))
    assert blocks(extraction, "page") == [
        ("heading", "Cells", 1),
        ("paragraph", "About 10^5", 1),
        ("table_header", "Part | Size", 1),
        ("table_row", "Nucleus | 6", 1),
        ("paragraph", "Mention yeast.", 1),
        ("table_header", "| May | June", 3),
        ("table_row", "Growth | 1.5 | 2.5", 3),
    ]
    assert extraction.page_count == 4
    assert extraction.warnings[-2:] == ["Hidden slides were left out: 2.", "These pages gave no text: 4."]


def test_a_workbook_reads_as_it_is_displayed():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Plan"
    for row in (
        ["Autumn term"],
        [],
        ["Week", "Due", "Weight", "Key"],
        [1, datetime.date(2030, 5, 3), 0.07, "B"],
        [None, datetime.datetime(2030, 5, 4, 9, 30), 0.5, "C"],  # noqa: DTZ001 (Excel has no time zones)
    ):
        sheet.append(row)
    sheet["C4"].number_format = "0%"
    sheet["XFD1048576"].number_format = "0%"
    sheet.merge_cells("A4:A5")
    sheet.column_dimensions["D"].hidden = True
    marks = book.create_sheet("Marks")
    marks.append(["Ana", 61])
    marks.sheet_state = "hidden"

    extraction = read("a.xlsx", encoded(book))
    assert blocks(extraction) == [
        ("heading", "Plan"),
        ("paragraph", "Autumn term"),
        ("table_header", "Week | Due | Weight"),
        ("table_row", "1 | 2030-05-03 | 7%"),
        ("table_row", "1 | 2030-05-04 09:30 | 0.5"),
    ]
    assert extraction.warnings == [HIDDEN_CELLS]


def test_opendocument_text():
    styles = (
        '<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>'
        '<style:style style:name="key"><style:text-properties text:display="none"/></style:style>'
    )
    body = (
        '<office:text><text:h text:outline-level="2">Cells</text:h><text:p>About<text:s/>10'
        '<text:span text:style-name="up">5</text:span><text:span text:style-name="key">Key</text:span><text:note>'
        "<text:note-citation>1</text:note-citation><text:note-body><text:p>Roughly.</text:p></text:note-body>"
        "</text:note><office:annotation><text:p>A comment</text:p></office:annotation></text:p>"
        "<text:list><text:list-item><text:p>Yeast</text:p></text:list-item></text:list></office:text>"
    )
    assert blocks(read("a.odt", opendocument(body, styles))) == [
        ("heading", "Cells"),
        ("paragraph", "About 10^5[1]"),
        ("list_item", "• Yeast"),
        ("paragraph", "[1] Roughly."),
    ]


def test_opendocument_slides():
    def frame(role, text):
        return f'<draw:frame presentation:class="{role}"><text:p>{text}</text:p></draw:frame>'

    styles = '<style:style style:name="off"><style:page presentation:visibility="hidden"/></style:style>'
    body = (
        f'<office:presentation><draw:page draw:style-name="off">{frame("title", "Answers")}</draw:page>'
        f"<draw:page>{frame('outline', 'Body')}{frame('title', 'Cells')}{frame('footer', 'Autumn')}"
        f"<presentation:notes>{frame('notes', 'Slowly.')}</presentation:notes></draw:page></office:presentation>"
    )
    assert blocks(read("a.odp", opendocument(body, styles)), "page") == [
        ("heading", "Cells", 2),
        ("paragraph", "Body", 2),
        ("paragraph", "Slowly.", 2),
    ]


def test_opendocument_sheets():
    def row(*cells):
        filled = "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in cells)
        return f'<table:table-row>{filled}<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'

    table = f'<table:table table:name="Plan">{row("Part", "Weight")}{row("Quiz", "10%")}</table:table>'
    assert blocks(read("a.ods", opendocument(f"<office:spreadsheet>{table}</office:spreadsheet>"))) == [
        ("heading", "Plan"),
        ("table_header", "Part | Weight"),
        ("table_row", "Quiz | 10%"),
    ]
