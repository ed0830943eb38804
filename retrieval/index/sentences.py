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
# A single letter ends its sentence after all if it is a label, as in "Hall B.", or a word that opens sentences follows.
LABEL = regex.compile(
    r"(?i)\b(?:hall|room|building|block|wing|lab|section|appendix|part|group|plan|option|type|grade|vitamin) \p{L}\.\Z"
)
LETTER_THEN_OPENER = regex.compile(
    r"(?<=[^\s.] (?:\p{L}|[ap]\.m)\.)\s+(?:The|This|That|These|There|They|Then|It|If|In|You|Your|We|When|For|Please)\s"
)


def sentences(text: str) -> list[tuple[int, int]]:
    """The span of each sentence, without the white space around it."""
    ends = [0]
    for boundary in BOUNDARY.finditer(text):
        end = boundary.end()
        tail = text[max(ends[-1], end - 12) : end]
        if not NOT_AN_END.match(tail) or LABEL.search(tail) or LETTER_THEN_OPENER.match(text, end):
            ends.append(end)
    spans = (trimmed(text, start, end) for start, end in zip(ends, [*ends[1:], len(text)], strict=True))
    return [(start, end) for start, end in spans if start < end]


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
