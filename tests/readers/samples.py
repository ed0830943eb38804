"""Files for the readers' tests, and the checks that every extraction must pass."""

import io
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

from retrieval.readers import api
from tests.documents import make_zip

PROSE = "Entropy measures how many arrangements of a system look the same from outside, and it never"


@contextmanager
def saved(content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        yield path


def read(name, content, **options):
    with saved(content) as path:
        return checked(api.read(path, name, **options))


def checked(extraction):
    text, end = extraction.text, 0
    assert extraction.blocks
    for block in extraction.blocks:
        assert end <= block.start < block.end
        assert not text[end : block.start].strip()
        assert text[block.start : block.end].strip()
        end = block.end
    assert end == len(text)
    assert b"\0" not in text.encode()
    return extraction


def blocks(extraction, *fields):
    """(kind, text, and any other fields) of each block."""
    return [
        (block.kind, extraction.text[block.start : block.end], *(getattr(block, field) for field in fields))
        for block in extraction.blocks
    ]


class Sheet(Canvas):
    def write(self, x, y, *lines, font="Helvetica", size=11):
        self.setFont(font, size)
        for number, line in enumerate(lines):
            self.drawString(x, y - 1.2 * size * number, line)


def pdf(*pages, **options):
    """Each page is a function that draws on a Sheet."""
    file = io.BytesIO()
    sheet = Sheet(file, invariant=True, **{"pagesize": (612, 792)} | options)
    for draw in pages:
        draw(sheet)
        sheet.showPage()
    sheet.save()
    return file.getvalue()


def photo(*lines):
    picture = Image.new("L", (1200, 120 + 50 * len(lines)), "white")
    ImageDraw.Draw(picture).multiline_text((40, 40), "\n".join(lines), font=ImageFont.load_default(36), spacing=14)
    return picture


def encoded(thing, *arguments, **options):
    """The bytes of anything that has `save`."""
    file = io.BytesIO()
    thing.save(file, *arguments, **options)
    return file.getvalue()


def docx(body, footnote=""):
    schemas = "http://schemas.openxmlformats.org"
    spaces = f'xmlns:w="{schemas}/wordprocessingml/2006/main" xmlns:m="{schemas}/officeDocument/2006/math"'
    return make_zip(
        {
            "_rels/.rels": f'<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="r" '
            f'Type="{schemas}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
            "</Relationships>",
            "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
            "word/footnotes.xml": f'<w:footnotes {spaces}><w:footnote w:id="2">{footnote}</w:footnote></w:footnotes>',
            "word/styles.xml": f'<w:styles {spaces}><w:style w:type="paragraph" w:styleId="Heading1">'
            '<w:name w:val="heading 1"/></w:style><w:style w:type="character" w:styleId="Answer">'
            '<w:name w:val="Answer"/><w:rPr><w:vanish/></w:rPr></w:style></w:styles>',
        }
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def opendocument(body, styles="", prologue=""):
    names = ("office", "text", "table", "draw", "style", "presentation")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    content = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>{body}</office:body>"
    document = f"{prologue}<office:document-content {spaces}>{content}</office:document-content>"
    return make_zip({"META-INF/manifest.xml": "<manifest/>", "content.xml": document})
