"""Scans and photos, through tesseract."""

import io
import re
import subprocess
from itertools import groupby
from statistics import fmean, median
from typing import NamedTuple

from PIL import Image, ImageOps, ImageSequence

from retrieval.extraction import UnreadableDocument
from retrieval.readers import limits
from retrieval.readers.builder import Builder, page_list
from retrieval.readers.hyphens import Hyphens, join_lines
from retrieval.readers.source import Source
from retrieval.readers.translation import _

Image.MAX_IMAGE_PIXELS = None  # read_picture has a limit of its own, with a message for the instructor.
PICTURE_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF")  # Never EPS, for which Pillow runs Ghostscript.
LONGEST_SIDE = 3_500
# tesseract's confidence, out of 100.
SURE, LEGIBLE = 90, 55
LANGUAGES = {
    "Latin": "eng+fra+deu+spa+por+ita",
    "Cyrillic": "rus+ukr",
    "Arabic": "ara",
    "Han": "chi_sim+chi_tra",
    "Japanese": "jpn",
    "Katakana": "jpn",
    "Hiragana": "jpn",
    "Hangul": "kor",
    "Korean": "kor",
    "Greek": "ell",
    "Hebrew": "heb",
    "Devanagari": "hin",
    "Thai": "tha",
}


class Word(NamedTuple):
    paragraph: tuple[str, str]
    line: str
    height: int
    confidence: float
    text: str


class Passage(NamedTuple):
    text: str
    is_heading: bool


def read_picture(source: Source, out: Builder) -> None:
    with Image.open(source.path, formats=PICTURE_FORMATS) as picture:
        count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
        check_scanned(count)
        for number, frame in zip(range(1, count + 1), ImageSequence.Iterator(picture), strict=False):
            if frame.width * frame.height > limits.IMAGE_PIXELS:
                raise UnreadableDocument(
                    _("It has over %s megapixels. Scale it down.") % (limits.IMAGE_PIXELS // 10**6)
                )
            source.report((number - 1) / count)
            out.page = number
            passages = recognise(on_white(ImageOps.exif_transpose(frame)), source)
            hyphens = Hyphens(passage.text for passage in passages)
            for text, is_heading in passages:
                out.add("heading" if is_heading else "paragraph", hyphens.resolve(text), level=int(is_heading))
    out.page_count = count
    warn_of_scans(sorted({block.page or 1 for block in out.blocks}), out)
    out.warn_of_empty_pages()


def check_scanned(count: int) -> None:
    if count > limits.SCANNED_PAGES:
        raise UnreadableDocument(_("It has over {:,} scanned pages. Split it into parts.").format(limits.SCANNED_PAGES))


def warn_of_scans(pages: list[int], out: Builder) -> None:
    if pages:
        out.warn(
            _("These pages are pictures, read by text recognition, which can make mistakes: %s.") % page_list(pages)
        )


def on_white(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda value: value / 256)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    picture = picture.convert("L")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return picture


def recognise(picture: Image.Image, source: Source) -> list[Passage]:
    """English and upright is tried first, being the quickest. Only a poor result pays for finding out."""
    darkest, lightest = picture.getextrema()
    if darkest == lightest:
        return []
    words = words_in(picture, "eng", source)
    if words and confidence(words) < SURE:
        found = dict(re.findall(r"(\w+): (\w+)", tesseract(picture, source, "--psm", "0")))
        upright = picture.rotate(-int(found.get("Rotate", 0)), expand=True)
        language = LANGUAGES.get(found.get("Script", ""), LANGUAGES["Latin"])
        words = max(words, words_in(upright, language, source), key=confidence)
    passages = []
    usual_height = median(word.height for word in words) if words else 0
    for _paragraph, group in groupby(words, lambda word: word.paragraph):
        paragraph = list(group)
        lines = [" ".join(word.text for word in line) for _line, line in groupby(paragraph, lambda word: word.line)]
        is_large = median(word.height for word in paragraph) > 1.4 * usual_height
        if confidence(paragraph) >= LEGIBLE and any(map(str.isalnum, "".join(lines))):
            passages.append(Passage(join_lines(lines), is_large and len(lines) == 1))
    return passages


def confidence(words: list[Word]) -> float:
    return fmean(word.confidence for word in words) if words else 0


def words_in(picture: Image.Image, language: str, source: Source) -> list[Word]:
    table = tesseract(picture, source, "-l", language, "-c", "tessedit_create_tsv=1")
    rows = [row.split("\t") for row in table.splitlines()[1:]]
    return [Word((row[2], row[3]), row[4], int(row[9]), float(row[10]), row[11]) for row in rows if row[11].strip()]


def tesseract(picture: Image.Image, source: Source, *options: str) -> str:
    """It gets pixels that we encoded: bytes that are no picture it would take for a list of files to read."""
    program = source.program("tesseract")
    pixels = io.BytesIO()
    picture.save(pixels, "PPM")
    command = [str(program), "-", "-", "--tessdata-dir", str(program.parents[1] / "share/tessdata"), *options]
    # Finding the orientation fails on a page with few words, which only means "unknown".
    return subprocess.run(
        command, input=pixels.getvalue(), capture_output=True, check="--psm" not in options
    ).stdout.decode()
