"""Word documents. pandoc reads them, once what Word would not show has been taken out."""

import io
import zipfile

from lxml import etree

from retrieval.readers import pandoc
from retrieval.readers.builder import HIDDEN_TEXT, Builder
from retrieval.readers.hiding import SMALLEST_POINTS
from retrieval.readers.markup import Element, parse_xml
from retrieval.readers.source import Source, open_zip

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
NAMESPACES = {"w": W}
TEXT_PARTS = ("word/document", "word/footnotes", "word/endnotes")
ON = "[not(@w:val='0' or @w:val='false' or @w:val='off')]"
INVISIBLE = f"w:rPr[w:vanish{ON} or w:sz[@w:val < {2 * SMALLEST_POINTS}]]"
BACKDROP = (
    "w:rPr/w:highlight or ancestor::w:txbxContent or ancestor::w:tbl[w:tblPr/w:tblStyle] or /*/w:background"
    " or ancestor::w:p/w:pPr/w:pStyle[starts-with(@w:val, 'Title') or starts-with(@w:val, 'Heading')]"
    " or ancestor-or-self::*/*/w:shd[@w:fill != 'auto' and translate(@w:fill, 'f', 'F') != 'FFFFFF']"
)
WHITE_RUNS = f"//w:r[w:rPr/w:color[translate(@w:val, 'f', 'F') = 'FFFFFF']][not({BACKDROP})]"


def read(source: Source, out: Builder) -> None:
    shown = io.BytesIO()
    with open_zip(source.path) as package, zipfile.ZipFile(shown, "w") as copy:
        styles = hidden_styles(package)
        for name in dict.fromkeys(package.namelist()):
            if name.startswith(TEXT_PARTS) and name.endswith(".xml"):
                part = parse_xml(package.read(name))
                drop_hidden(part, styles, out)
                copy.writestr(name, etree.tostring(part, encoding="utf-8"))
            else:
                # Pictures are most of a file's size, and pandoc would hold them all in memory.
                copy.writestr(name, package.read(name) if name.endswith((".xml", ".rels")) else b"")
    pandoc.convert(source, shown.getvalue(), "docx", out)


def hidden_styles(package: zipfile.ZipFile) -> set[str]:
    if "word/styles.xml" not in package.namelist():
        return set()
    return set(
        parse_xml(package.read("word/styles.xml")).xpath(f"w:style[{INVISIBLE}]/@w:styleId", namespaces=NAMESPACES)
    )


def drop_hidden(part: Element, styles: set[str], out: Builder) -> None:
    runs = part.xpath(f"//w:r[{INVISIBLE}] | {WHITE_RUNS}", namespaces=NAMESPACES)
    for style in part.iter(f"{{{W}}}rStyle", f"{{{W}}}pStyle"):
        if style.get(f"{{{W}}}val") in styles:
            runs += style.getparent().getparent().iter(f"{{{W}}}r")
    for run in runs:
        for text in run.iter(f"{{{W}}}t"):
            if (text.text or "").strip():
                out.warn(HIDDEN_TEXT)
            text.text = " "
