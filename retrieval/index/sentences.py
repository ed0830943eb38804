"""Sentence boundaries, in any script."""

import regex

BOUNDARY = regex.compile(
    r"""
      [。！？｡]+ [\p{Pe}\p{Pf}]*
    | (?<!\p{Sentence_Terminal}) [\p{Sentence_Terminal}…]++ [\p{Pe}\p{Pf}\p{Pi}"']*+ (?= \s++ \P{Ll} )
    | \n [^\S\n]*+ (?= \n | [-*•] \s )
    """,
    regex.VERBOSE,
)
# An initial, a list number, or a short form that a name or a number follows.
NOT_AN_END = regex.compile(
    r"(?r)(?:(?<![\w°])\p{L}|^\s*\d{1,2}|\b(?i:mrs?|ms|dr|prof|st|sra?|vs|cf|ca|figs?|eq|ch|sec|nr|pp|vol|bzw|approx))\.\Z"
)


def sentences(text: str) -> list[tuple[int, int]]:
    """The span of each sentence, without the white space around it."""
    ends = [0]
    for boundary in BOUNDARY.finditer(text):
        if not NOT_AN_END.match(text[max(ends[-1], boundary.end() - 12) : boundary.end()]):
            ends.append(boundary.end())
    spans = (trimmed(text, start, end) for start, end in zip(ends, [*ends[1:], len(text)], strict=True))
    return [(start, end) for start, end in spans if start < end]


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
