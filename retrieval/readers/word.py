"""Word documents. pandoc reads them, once what Word would not show has been taken out."""

import io
import zipfile
from typing import Any

from lxml import etree

from retrieval.readers import pandoc
from retrieval.readers.builder import HIDDEN_TEXT, REVIEW_MARKS, Builder
from retrieval.readers.characters import is_code_font, letters
from retrieval.readers.markup import Element, parse_xml
from retrieval.readers.source import Source, open_zip
from retrieval.readers.styles import SMALLEST_POINTS
from retrieval.readers.translation import _

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
NAMESPACES = {
    "w": W,
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}
TEXT_PARTS = ("word/document", "word/footnotes", "word/endnotes")
ON = "[not(@w:val='0' or @w:val='false' or @w:val='off')]"
INVISIBLE = f"w:rPr[w:vanish{ON} or w:sz[@w:val < {2 * SMALLEST_POINTS}]]"
BACKDROP = (
    "w:rPr/w:highlight or ancestor::w:txbxContent or ancestor::w:tbl[w:tblPr/w:tblStyle] or /*/w:background"
    " or ancestor::w:p/w:pPr/w:pStyle[starts-with(@w:val, 'Title') or starts-with(@w:val, 'Heading')]"
    " or ancestor-or-self::*/*/w:shd[@w:fill != 'auto' and translate(@w:fill, 'f', 'F') != 'FFFFFF']"
)
WHITE_RUNS = f"//w:r[w:rPr/w:color[translate(@w:val, 'f', 'F') = 'FFFFFF']][not({BACKDROP})]"
# pandoc knows code by this style's name.
CODE_STYLE = f'<w:style xmlns:w="{W}" w:type="paragraph" w:styleId="SourceCode"><w:name w:val="Source Code"/></w:style>'
SHOWN_MARGINS = (
    "//w:sectPr/*[self::w:headerReference or self::w:footerReference]"
    f"[@w:type='default' or @w:type='first' and ../w:titlePg{ON}]/@r:id"
)
# Over 8 by 3 cm, which logos and icons seldom are. A centimetre has 360,000 of these units.
LARGE_PICTURES = "//w:drawing[.//*[local-name()='blip']]/*/*[local-name()='extent'][@cx > 2880000 and @cy > 1080000]"
SHORTEST_MARGIN = 12  # Letters and digits: more than "Page 10 of 12" has.


def read(source: Source, out: Builder) -> None:
    shown, margins = io.BytesIO(), []
    with open_zip(source.path) as package, zipfile.ZipFile(shown, "w") as copy:
        styles = hidden_styles(package)
        for name in dict.fromkeys(package.namelist()):
            if name.startswith(TEXT_PARTS) and name.endswith(".xml"):
                part = parse_xml(package.read(name))
                drop_hidden(part, styles, out)
                if find(part, LARGE_PICTURES):
                    out.warn(_("Its pictures were not read. If one holds text or a table, upload that picture too."))
                mark_powers(part)
                mark_code(part)
                copy.writestr(name, etree.tostring(part, encoding="utf-8"))
                margins += margin_lines(package, name, part, styles, out)
            elif name == "word/styles.xml":
                part = parse_xml(package.read(name))
                part.append(parse_xml(CODE_STYLE.encode()))
                copy.writestr(name, etree.tostring(part, encoding="utf-8"))
            else:
                # Pictures are most of a file's size, and pandoc would hold them all in memory.
                copy.writestr(name, package.read(name) if name.endswith((".xml", ".rels")) else b"")
    pandoc.convert(source, shown.getvalue(), "docx", out)
    for line in dict.fromkeys(margins):
        out.add("paragraph", line)


def find(element: Element, path: str) -> list[Any]:
    return list(element.xpath(path, namespaces=NAMESPACES))


def hidden_styles(package: zipfile.ZipFile) -> set[str]:
    if "word/styles.xml" not in package.namelist():
        return set()
    return set(find(parse_xml(package.read("word/styles.xml")), f"w:style[{INVISIBLE}]/@w:styleId"))


def drop_hidden(part: Element, styles: set[str], out: Builder) -> None:
    if find(part, "//w:commentReference | //w:delText"):
        out.withhold(REVIEW_MARKS)
    runs = find(part, f"//w:r[{INVISIBLE}]") + find(part, f"//m:r[{INVISIBLE}]") + find(part, WHITE_RUNS)
    for style in part.iter(f"{{{W}}}rStyle", f"{{{W}}}pStyle"):
        if style.get(f"{{{W}}}val") in styles:
            runs += style.getparent().getparent().iter(f"{{{W}}}r")
    for run in runs:
        for text in run.iter("{*}t"):
            if (text.text or "").strip():
                out.withhold(HIDDEN_TEXT)
            text.text = " "


def mark_powers(part: Element) -> None:
    """Converters from PDF raise a digit by its position, which pandoc does not take for a superscript."""
    for properties in find(part, "//w:r[string-length(w:t) < 4]/w:rPr[w:position/@w:val > 3][not(w:vertAlign)]"):
        etree.SubElement(properties, f"{{{W}}}vertAlign", {f"{{{W}}}val": "superscript"})


def mark_code(part: Element) -> None:
    """A paragraph set in a typewriter font keeps its indentation."""
    for paragraph in find(part, "w:body/w:p[w:r/w:rPr/w:rFonts][not(w:pPr/w:numPr or m:oMath or m:oMathPara)]"):
        fonts = ["".join(find(run, "w:rPr/w:rFonts/@w:ascii")) for run in find(paragraph, ".//w:r[normalize-space()]")]
        if fonts and all(map(is_code_font, fonts)):
            etree.strip_elements(paragraph, f"{{{W}}}pPr")
            paragraph.insert(0, parse_xml(f'<w:pPr xmlns:w="{W}"><w:pStyle w:val="SourceCode"/></w:pPr>'.encode()))


def margin_lines(package: zipfile.ZipFile, name: str, part: Element, styles: set[str], out: Builder) -> list[str]:
    """pandoc skips page headers and footers, where a syllabus often names its instructor and office."""
    shown, lines = find(part, SHOWN_MARGINS), []
    for link in parse_xml(package.read(f"word/_rels/{name.removeprefix('word/')}.rels")) if shown else ():
        if link.get("Id") in shown:
            margin = parse_xml(package.read(f"word/{link.get('Target', '').rpartition('/')[2]}"))
            drop_hidden(margin, styles, out)
            for paragraph in margin.iter(f"{{{W}}}p"):
                pieces = find(paragraph, "w:r/w:t | w:r/w:tab | w:r/w:br | w:hyperlink/w:r/w:t")
                lines.append("".join(piece.text or " " for piece in pieces))
    return [line for line in lines if len(letters(line)) > SHORTEST_MARGIN]
