"""EPUB books: the web pages of the spine, in order."""

import posixpath
import re
from urllib.parse import unquote

from retrieval.extraction import UnreadableDocument
from retrieval.readers.builder import Builder
from retrieval.readers.characters import decode
from retrieval.readers.html import add_html
from retrieval.readers.markup import parse_xml
from retrieval.readers.source import Source, open_zip
from retrieval.readers.translation import _


def read(source: Source, out: Builder) -> None:
    with open_zip(source.path) as book:
        names = set(book.namelist())
        index = parse_xml(book.read("META-INF/container.xml")).xpath("string(//@full-path)")
        package = parse_xml(book.read(index))
        out.title = package.findtext(".//{*}title") or ""
        paths = {
            item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(index), unquote(item.get("href", ""))))
            for item in package.iter("{*}item")
            if "html" in item.get("media-type", "")
        }
        spine = [*dict.fromkeys(paths[key] for key in package.xpath("//@idref") if key in paths)]
        if "META-INF/encryption.xml" in names:
            locked = parse_xml(book.read("META-INF/encryption.xml")).xpath("//@URI")
            if set(map(unquote, locked)) & set(spine):
                raise UnreadableDocument(_("This book is copy-protected (DRM). Ask its publisher for an open copy."))
        for number, path in enumerate(spine):
            source.report(number / len(spine))
            if path in names:
                add_html(as_html(book.read(path)), out)
            else:
                out.warn(_("Some chapters that the book lists are missing from the file."))


def as_html(chapter: bytes) -> str:
    """To an HTML parser, XHTML's <title/> or <script/> would swallow the rest of the chapter."""
    return re.sub(r"<(title|script|style|a|span|div)\b([^<>]*)/>", r"<\1\2></\1>", decode(chapter))
