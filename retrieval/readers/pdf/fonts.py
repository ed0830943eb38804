"""What a font's name tells: its weight, and which signs its letters stand for."""

import re
from collections.abc import Mapping
from typing import NamedTuple

BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|-mediital|cmbx|cmssbx|sfbx|sfsx|-bd", re.IGNORECASE)
MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|cmtt|sftt|txtt|t1xtt|nimbusmon|(?<!uni)code", re.IGNORECASE
)
# Where a symbol font names no character, pdfium gives the letter in the same slot: TeX's "≠" reads "6=".
SIGNS: dict[str, Mapping[int, int | str]] = {
    "wingding|webding": str.maketrans(dict.fromkeys(map(chr, range(33, 256)), "•")),
    "cmsy|mathsymbols|math-symbols|txsy": str.maketrans("067;hikbcde", "′\u0338|∅⟨⟩‖⌊⌋⌈⌉"),
    "cmex|mathextension|math-extension|txex": str.maketrans('PXQYRZS[T\\pqrshi"# !', "∑∑∏∏∫∫⋃⋃⋂⋂√√√√[][]()"),
    "cmmi|mathitalic": str.maketrans("`", "ℓ"),
}


class Font(NamedTuple):
    bold: bool
    monospaced: bool
    signs: Mapping[int, int | str] | None


def font_named(name: str) -> Font:
    name = name.rpartition("+")[2]
    signs = next((table for pattern, table in SIGNS.items() if re.search(pattern, name, re.IGNORECASE)), None)
    return Font(bool(BOLD.search(name)), bool(MONOSPACED.search(name)), signs)
