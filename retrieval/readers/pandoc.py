"""Formats that pandoc turns into HTML. Its sandbox stops a file from including another or fetching an address."""

import re
import subprocess

from retrieval.extraction import UnreadableDocument
from retrieval.readers.builder import HIDDEN_TEXT, Builder
from retrieval.readers.formats import FORMATS, damaged
from retrieval.readers.html import add_html
from retrieval.readers.source import Source
from retrieval.readers.text import add_lines

OPTIONS = ["--sandbox", "--to=html", "--mathjax", "--wrap=none", "--no-highlight", "--standalone", "--quiet"]
HEAP = ["+RTS", "-M2g", "-RTS"]
HEAP_EXHAUSTED = 251
STANDARD_COMMAND = re.compile(
    r"begin|end|item|label|index|emph|url|footnote|caption|input|include\w*|\w*(?:ref|cite|section|space|color)\w*"
    r"|(?:text|math)\w*|[a-zA-Z]|sqrt|hat|bar|vec|dot|tilde|overline|underline|operatorname|chapter|paragraph"
)
FORMULA_OR_COMMAND = re.compile(r"\\[\\$]|\$\$?[^$]{1,2000}\$\$?|\\([A-Za-z]+)\{")


def convert(source: Source, data: bytes, format: str, out: Builder) -> None:
    command = [str(source.program("pandoc")), *HEAP, f"--from={format}", *OPTIONS, "--variable=pagetitle: "]
    result = subprocess.run(command, input=data, capture_output=True, check=False)
    if result.returncode == HEAP_EXHAUSTED:
        raise MemoryError
    if result.returncode:
        raise damaged(FORMATS[source.suffix].label)
    add_html(result.stdout.decode(), out)


def read_rtf(source: Source, out: Builder) -> None:
    data = source.path.read_bytes()
    if re.search(rb"\\v[ \\]", data):  # pandoc leaves it out.
        out.warn(HIDDEN_TEXT)
    if rb"\uc0" not in data:
        # After \u8217 comes a stand-in for older programs. pandoc swallows the next letter too, unless it is escaped.
        data = re.sub(rb"(\\u-?\d+)([^\\{}\s\d])", lambda match: rb"%s\'%02x" % (match[1], match[2][0]), data)
    convert(source, data, "rtf", out)


def read_markup(source: Source, out: Builder) -> None:
    convert(source, source.text().encode(), source.suffix[1:], out)


def read_latex(source: Source, out: Builder) -> None:
    text = re.sub(r"(?m)(?<!\\)%.*$", "%", source.text())
    if re.search(r"\\(?:input|include|subfile|lstinputlisting)\b", text):
        out.warn("Files that this one includes were not read. Upload them too, or upload the compiled PDF.")
    source.program("pandoc")  # A failed download is no fault of the file.
    try:
        convert(source, with_unknown_commands(text).encode(), "latex", out)
    except UnreadableDocument:
        # TeX is a programming language, and pandoc follows only part of it.
        out.warn("This LaTeX could not be interpreted, so it was read as text. The compiled PDF would read better.")
        for paragraph in re.split(r"\n\s*\n", re.sub(r"(?<!\\)%", "", text).split(r"\begin{document}")[-1]):
            add_lines(paragraph.split("\n"), out)


def with_unknown_commands(text: str) -> str:
    """pandoc drops a command that is defined in another file, with its argument: "the \\key{heap} is" loses a word."""
    inside_sentences = set(re.findall(r"(?<=[\w,] )\\([A-Za-z]+)\{[^{}\\]*\}(?!\{)", text))
    defined = set(re.findall(r"\\(?:(?:re)?newcommand\*?|def|DeclareMathOperator)\s*\{?\\([A-Za-z]+)", text))
    unknown = {name for name in inside_sentences - defined if not STANDARD_COMMAND.fullmatch(name)}
    return FORMULA_OR_COMMAND.sub(lambda match: "{" if match[1] in unknown else match[0], text)
