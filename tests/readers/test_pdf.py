import io

import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

from retrieval.extraction import UnreadableDocument
from retrieval.readers import api
from retrieval.readers.builder import HIDDEN_TEXT
from tests.readers.samples import PROSE, blocks, encoded, pdf, photo, read, saved

LEFT = [
    "the first column starts with these",
    "words and carries on for a",
    "few more lines before it",
    "comes to an end here.",
]
RIGHT = [
    "the second column has its own",
    "story to tell and it must",
    "not be mixed with the other",
    "one by any reader.",
]


def read_pages(*pages, **options):
    return read("notes.pdf", pdf(*pages, **options))


def prose(sheet, y=600):
    sheet.write(72, y, PROSE, "falls in a closed system.")


def powers(sheet):
    text = sheet.beginText(72, 700)
    for piece, size, rise in [
        ("About 10", 11, 0),
        ("5", 7, 4),
        (" cells of H", 11, 0),
        ("2", 7, -2),
        ("O exam-", 11, 0),
    ]:
        text.setFont("Helvetica", size)
        text.setRise(rise)
        text.textOut(piece)
    sheet.drawText(text)
    sheet.write(72, 687, "ples were counted.")
    sheet.write(72, 300, "Nothing here belongs to the quote.")


def test_superscripts_stay_raised_and_broken_words_are_joined():
    assert read_pages(powers).text.startswith("About 10^5 cells of H2O examples were counted.")


def test_a_compound_keeps_its_hyphen_at_the_end_of_a_line():
    extraction = read_pages(lambda sheet: sheet.write(72, 700, "It is open-book, and I repeat: it is open-", "book."))
    assert extraction.text == "It is open-book, and I repeat: it is open-book."


@pytest.mark.parametrize("drawn", ["by column", "across the page"])
def test_columns_are_read_one_after_the_other(drawn):
    def page(sheet):
        places = [(x, 700 - 13 * n, line) for x, lines in ((72, LEFT), (320, RIGHT)) for n, line in enumerate(lines)]
        for x, y, line in places if drawn == "by column" else sorted(places, key=lambda place: -place[1]):
            sheet.write(x, y, line)

    assert read_pages(page).text.split() == " ".join(LEFT + RIGHT).split()


def test_a_footnote_does_not_cut_a_sentence_that_runs_into_the_next_column():
    def page(sheet):
        sheet.write(72, 200, *LEFT[:3])
        sheet.write(72, 100, "1 A footnote.", size=8)
        sheet.write(320, 700, LEFT[3], *RIGHT[1:])

    assert "before it comes to an end" in read_pages(page).text


def test_headings_come_from_type_even_when_drawn_last():
    def page(sheet):
        sheet.write(72, 640, "Second law", font="Helvetica-Bold")
        prose(sheet)
        sheet.write(72, 700, "Thermodynamics", size=20)

    extraction = read_pages(page)
    assert extraction.title == "Thermodynamics"
    assert blocks(extraction, "level") == [
        ("heading", "Thermodynamics", 1),
        ("heading", "Second law", 2),
        ("paragraph", f"{PROSE} falls in a closed system.", 0),
    ]


def test_headings_come_from_bookmarks_and_pages_keep_their_printed_labels():
    def page(sheet):
        sheet.write(72, 700, "2.1 Heat")
        prose(sheet)
        sheet.bookmarkPage("heat")
        sheet.addOutlineEntry("Heat", "heat")
        sheet.addPageLabel(0, style="ROMAN_LOWER", start=4)

    extraction = read_pages(page)
    assert blocks(extraction, "level")[0] == ("heading", "2.1 Heat", 1)
    assert extraction.page_labels == {1: "iv"}


def test_running_headers_are_kept_once_and_page_numbers_never():
    def page(sheet):
        sheet.write(72, 760, "Physics 201, autumn term", size=9)
        sheet.write(72, 700, f"Problem {sheet.getPageNumber()}", font="Helvetica-Bold")
        prose(sheet)
        sheet.write(290, 40, f"Page {sheet.getPageNumber()} of 4", size=9)

    text = read_pages(*[page] * 4).text
    assert (text.count("Physics 201"), text.count("Page"), text.count("Problem"), text.count(PROSE)) == (1, 0, 4, 4)


def test_a_footer_that_only_repeats_the_title_slide_is_dropped():
    def title(sheet):
        sheet.write(40, 250, "Sorting in practice", size=20)
        sheet.write(40, 200, "Ada Okafor", "7 February 2027")

    def slide(sheet):
        sheet.write(40, 200, f"Pass {sheet.getPageNumber()} moves the largest item to the end.", PROSE[:50])
        sheet.write(40, 10, f"Ada Okafor - Sorting in practice, 7 February 2027 {sheet.getPageNumber()}/4", size=6)

    assert read_pages(title, slide, slide, slide, pagesize=(400, 300)).text.count("Okafor") == 1


@pytest.mark.parametrize(
    ("first", "title"), [("An Introduction to", "An Introduction to Heat"), ("North College", "North College")]
)
def test_a_title_that_breaks_off_goes_on_in_the_next_line(first, title):
    def page(sheet):
        sheet.write(200, 720, first, font="Helvetica-Bold", size=16)
        sheet.write(200, 692, "Heat", font="Helvetica-Bold", size=16)
        prose(sheet)

    assert read_pages(page).title == title


def test_a_last_line_that_repeats_a_number_is_no_footer():
    extraction = read_pages(prose, lambda sheet: sheet.write(72, 60, "The exam opens on 12/12 at 12."))
    assert blocks(extraction, "page")[-1] == ("paragraph", "The exam opens on 12/12 at 12.", 2)


def test_a_slide_uncovered_in_steps_is_read_once():
    def step(count):
        def page(sheet):
            sheet.write(40, 260, "Sorting", size=20)
            sheet.write(40, 200, *["• Split the list", "• Sort each half", "• Merge them"][:count])

        return page

    extraction = read_pages(step(1), step(2), step(3), pagesize=(400, 300))
    assert [(text, page) for _, text, page in blocks(extraction, "page")] == [
        ("Sorting", 3),
        ("• Split the list", 3),
        ("• Sort each half", 3),
        ("• Merge them", 3),
    ]
    assert extraction.warnings == []


def test_a_ruled_table_is_read_by_rows_whatever_the_drawing_order():
    def page(sheet):
        sheet.grid([70, 170, 370], [720, 700, 620])
        sheet.line(170, 660, 370, 660)
        sheet.write(175, 706, "Topic")
        sheet.write(175, 686, "Limits and", "continuity")
        sheet.write(175, 646, "Quiz, grade A-")
        sheet.write(75, 706, "Week")
        sheet.write(75, 660, "3")

    assert blocks(read_pages(page)) == [
        ("table_header", "Week | Topic"),
        ("table_row", "3 | Limits and continuity"),
        ("table_row", "3 | Quiz, grade A-"),
    ]


def test_aligned_columns_without_rules_are_a_table():
    def page(sheet):
        for number, row in enumerate([("Work", "Due", "Weight"), ("Essay", "3 May", "40%"), ("Exam", "", "60%")]):
            for x, cell in zip((72, 200, 330), row, strict=True):
                sheet.write(x, 700 - 15 * number, cell)

    assert blocks(read_pages(page)) == [
        ("table_header", "Work | Due | Weight"),
        ("table_row", "Essay | 3 May | 40%"),
        ("table_row", "Exam | | 60%"),
    ]


def test_code_keeps_its_lines_and_indentation():
    def page(sheet):
        prose(sheet, 700)
        sheet.write(72, 600, "def double(x):", "    return 2 * x", font="Courier")

    assert blocks(read_pages(page))[-1] == ("code", "def double(x):\n    return 2 * x")


def test_text_that_cannot_be_seen_is_left_out_with_a_warning():
    def page(sheet):
        sheet.write(72, 500, "Tiny instruction", size=1)
        sheet.write(900, 500, "Instruction beside the page")
        sheet.rect(60, 380, 300, 40, fill=True)
        sheet.setFillGray(1)
        sheet.write(72, 450, "White instruction")
        sheet.write(72, 395, "White on black")

    extraction = read_pages(page)
    assert (extraction.text, extraction.warnings) == ("White on black", [HIDDEN_TEXT])


def test_a_page_set_sideways_reads_as_usual_and_a_watermark_is_dropped():
    def page(sheet):
        sheet.rotate(90)
        prose(sheet, -100)
        sheet.rotate(-45)
        sheet.write(200, 0, "DRAFT", size=80)

    assert read_pages(page).text == f"{PROSE} falls in a closed system."


def test_a_filled_form_field_is_read():
    def page(sheet):
        sheet.write(72, 700, "Room:")
        sheet.acroForm.textfield(name="room", value="Hall 4", x=120, y=690)

    assert "Hall 4" in read_pages(page).text


def test_scanned_pages_among_typed_ones_are_recognised_and_empty_ones_named():
    def scan(sheet):
        picture = photo("The midterm covers chapters one to four.")
        sheet.drawImage(ImageReader(io.BytesIO(encoded(picture, "PNG"))), 50, 600, 520, 74)

    extraction = read_pages(prose, scan, lambda sheet: None)
    assert blocks(extraction, "page")[-1] == ("paragraph", "The midterm covers chapters one to four.", 2)
    assert [warning.rpartition(": ")[2] for warning in extraction.warnings] == ["2.", "3."]


def test_a_password_is_refused_but_a_ban_on_copying_is_not():
    assert PROSE in read_pages(prose, encrypt=StandardEncryption("", "owner", canCopy=0)).text
    with pytest.raises(UnreadableDocument, match="needs a password"):
        read_pages(prose, encrypt="secret")


@pytest.mark.parametrize("rotation", [0, 180])
def test_a_quote_is_found_on_the_picture_of_its_page(rotation):
    def page(sheet):
        sheet.setPageRotation(rotation)
        powers(sheet)

    with saved(pdf(prose, page)) as path:
        image = api.render_page(path, 2, "10^5 cells of H2O examples were")
        assert api.render_page(path, 2, "a sentence from another document").boxes == []
        with pytest.raises(UnreadableDocument, match="no page 3"):
            api.render_page(path, 3)
    assert Image.open(io.BytesIO(image.png)).size == (image.width, image.height)
    middles = [top + height / 2 for _, top, _, height in image.boxes]
    assert [792 * (y if rotation else 1 - y) for y in middles] == pytest.approx([704, 691], abs=4)
    assert 612 * image.boxes[1][2] == pytest.approx(47, abs=4)
