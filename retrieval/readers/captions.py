"""SRT and WebVTT captions. Cues are joined into sentences, each with the time at which it starts."""

import html
import re
from collections.abc import Iterator

from retrieval.extraction import UnreadableDocument
from retrieval.readers.builder import Builder
from retrieval.readers.characters import clean
from retrieval.readers.source import Source
from retrieval.readers.translation import _

TIMING = re.compile(r"\s*(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,](\d{1,3}))?\s*-->")
MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
SPEAKER = re.compile(r"<v(?:\.[\w.]+)? ([^<>]+)>")
LONGEST_SENTENCE = 300  # Automatic captions have no full stops.


def read(source: Source, out: Builder) -> None:
    sentence, start, previous = "", 0.0, ""
    for seconds, line in spoken_lines(clean(source.text())):
        if line == previous:  # Rolling captions show each line in two or three cues.
            continue
        start = start if sentence else seconds
        sentence, previous = f"{sentence} {line}", line
        if line.rstrip("\"'”)").endswith((".", "?", "!", "。", "？", "！")) or len(sentence) > LONGEST_SENTENCE:
            out.add("caption", sentence, seconds=start)
            sentence = ""
    out.add("caption", sentence, seconds=start)
    if not out.blocks:
        raise UnreadableDocument(_("No timed captions were found. If this is a plain transcript, rename it to .txt."))


def spoken_lines(text: str) -> Iterator[tuple[float, str]]:
    seconds = None
    lines = text.split("\n")
    for previous, line, following in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if timing := TIMING.match(line):
            hours, minutes, whole, fraction = timing.groups("0")
            seconds = float(f"{int(hours) * 3600 + int(minutes) * 60 + int(whole)}.{fraction}")
        elif not previous.strip() and re.match(r"(?:NOTE|STYLE|REGION)(?:\s|$)", line):
            seconds = None
        elif TIMING.match(following) and (not previous.strip() or line.strip().isdigit()):
            continue  # The next cue's number or name.
        elif seconds is not None and (spoken := html.unescape(MARKUP.sub("", SPEAKER.sub(r"\1: ", line))).strip()):
            yield seconds, spoken
