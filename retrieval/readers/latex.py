"""LaTeX, rewritten into the part of it that pandoc follows."""

import re

from retrieval.extraction import UnreadableDocument
from retrieval.readers.builder import Builder
from retrieval.readers.pandoc import convert
from retrieval.readers.source import Source
from retrieval.readers.text import add_lines
from retrieval.readers.translation import _

SOLUTIONS = _("Solutions and other parts that the compiled document does not print were left out.")
STANDARD_COMMAND = re.compile(
    r"begin|end|item|label|index|emph|url|footnote|caption|input|include\w*|\w*(?:ref|cite|section|space|color)\w*"
    r"|(?:text|math)\w*|[a-zA-Z]|sqrt|hat|bar|vec|dot|tilde|overline|underline|operatorname|chapter|paragraph"
    r"|[hv]?phantom"
)
FORMULA_OR_COMMAND = re.compile(r"\\[\\$]|\$\$?[^$]{1,2000}\$\$?|\\([A-Za-z]+)\{")
LITERAL_OR_COMMENT = re.compile(
    r"(\\begin\{(verbatim|lstlisting|minted)\}(?s:.*?)(?:\\end\{\2\}|\Z)|\\(?:url|href)\{[^{}\n]*\}|\\[\\%])|%.*"
)
ARGUMENT = r"\{((?:[^{}]|\{[^{}]*\}){0,300})\}"
STEPS = r"(?:<[^<>\n]{0,40}>)?"
BEAMER = {
    rf"\\begin\{{frame\}}{STEPS}(?:\[[^\]\n]*\])?{ARGUMENT}": r"\\begin{frame}\\frametitle{\1}",
    rf"\\begin\{{(\w*block)\}}{STEPS}{ARGUMENT}": r"\\begin{\1}\2\n\n",
    r"\\(?:only|uncover|visible|onslide)<[^<>\n]{0,40}>\s*(?=\{)": "",
}
EXAM = {
    r"\\(begin|end)\{(?:questions|(?:sub)*parts|(?:onepar)?(?:choices|checkboxes))\}": r"\\\1{enumerate}",
    r"\\(?:bonus)?(?:question|(?:sub)*part)\[([^\]\n]*)\]": r"\\item (\1 points) ",
    r"\\(?:(?:bonus)?(?:question|(?:sub)*part)|choice|[cC]orrect[cC]hoice)\b(?!\{)": r"\\item ",
    r"\\fillin(?:\[[^\]\n]*\]){0,2}": r"\\_\\_\\_",
}


def read(source: Source, out: Builder) -> None:
    text = LITERAL_OR_COMMENT.sub(lambda match: match[1] or "%", source.text())
    if re.search(r"\\(?:input|include|subfile|lstinputlisting)\b", text):
        out.warn(_("Files that this one includes were not read. Upload them too, or upload the compiled PDF."))
    text = without_unprinted(text, out)
    for pattern, replacement in (BEAMER | (EXAM if r"\begin{questions}" in text else {})).items():
        text = re.sub(pattern, replacement, text)
    source.program("pandoc")  # A failed download is no fault of the file.
    try:
        convert(source, with_unknown_commands(text).encode(), "latex", out)
    except UnreadableDocument:
        # TeX is a programming language, and pandoc follows only part of it.
        out.warn(_("This LaTeX could not be interpreted, so it was read as text. The compiled PDF would read better."))
        text = re.sub(r"(?s)\\iffalse\b.*?(?:\\else\b|\\fi\b|\Z)|(?<!\\)%", "", text.split(r"\begin{document}")[-1])
        for paragraph in re.split(r"\n\s*\n", text):
            add_lines(paragraph.split("\n"), out)


def without_unprinted(text: str, out: Builder) -> str:
    """One source often makes both the worksheet and its key. pandoc would print the key."""
    names = re.findall(r"\\exclude(?:comment|version)\{(\w+)\}|\\(?:Ren|N)ewEnviron\{(\w+)\}\{\s*\}", text)
    unprinted = {"comment", *map("".join, names)}
    is_exam = re.search(r"\{exam\}|\\begin\{questions\}", text)
    if is_exam and not re.search(r"\\printanswers\b|\\documentclass\[[^\]]*\banswers\b", text):
        unprinted.add("solution(?:or[a-z]+|box)?")
    shown = re.sub(rf"(?s)\\begin\{{({'|'.join(unprinted)})\}}.*?(?:\\end\{{\1\}}|\Z)", "", text)
    if shown != text or re.search(r"\\(?:iffalse|[cC]orrect[cC]hoice|fillin|\w*(?:sol|answer)\w*false)\b", text):
        out.withhold(SOLUTIONS)
    return shown


def with_unknown_commands(text: str) -> str:
    """pandoc drops a command that is defined in another file, with its argument: "the \\key{heap} is" loses a word."""
    inside_sentences = set(re.findall(r"(?<=[\w,] )\\([A-Za-z]+)\{[^{}\\]*\}(?!\{)", text))
    defined = set(re.findall(r"\\(?:(?:re)?newcommand\*?|def|DeclareMathOperator)\s*\{?\\([A-Za-z]+)", text))
    unknown = {name for name in inside_sentences - defined if not STANDARD_COMMAND.fullmatch(name)}
    return FORMULA_OR_COMMAND.sub(lambda match: "{" if match[1] in unknown else match[0], text)
