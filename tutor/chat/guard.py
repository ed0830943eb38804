"""Makes streamed Markdown safe for any viewer before it leaves: no foreign link, image, HTML or forged marker.

Text is held only until it can be judged, which is to the end of a word, of a code span or of a fence's line.
"""

from collections.abc import Callable, Collection

import regex

from tutor.chat.links import ABSOLUTE, ANY_LINK, MAY_BE_LINK, SCHEME_WORDS, identity, trimmed
from tutor.phrases import say

FENCE = regex.compile(r"(?P<indent>[ \t]*)(?P<fence>`{3,}(?=[^`]*$)|~{3,})[ \t]*(?P<language>[\w+#-]*)(?P<rest>.*)")
MAY_BE_FENCE = regex.compile(r"[ \t]*(?:`{0,2}|~{0,2}|```.*|~~~.*)")
CODE_SPAN = r"(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)"
PIECES = regex.compile(rf"(?P<prose>(?:\\.?|[^`\\])+)|(?P<code>{CODE_SPAN})|`+")
# Whole words, each with the space before it. A list of numbers in brackets counts as one word.
WORDS = regex.compile(
    rf"(?:\s*+(?:\\\S?|{CODE_SPAN}|\[[\d, ]*+(?!$)|[^\s`\\\[，。、！？])++(?=[\s，。、！？])|\s*+[，。、！？])*"
)
CODE_WORDS = regex.compile(r"(?:\s*+\S++(?=\s))*")
LETTERS = regex.compile(r"\s*[\p{L}\p{M}\p{N}]+")
MARKERS = regex.compile(
    r"(?:^|\s+|(?<=[.,;:!?|>”\"\p{Han}]))(?P<run>(?:\[\d{1,3}(?:, ?\d{1,3})*\])+)(?P<ends>(?=[.,;!?]?(?:\s|$)))?"
)
PLAIN_TAG = r"(?:[A-Z]|int|str|string|String|float|double|char|bool|Integer)>"
TAG_START = regex.compile(rf"<(?=[A-Za-z/!?])(?!{PLAIN_TAG})")
LINK_TARGET = regex.compile(r"\]\((?P<target>[^\s()]*\))?")
AUTOLINK = regex.compile(r"<(https?://[^\s<>]+)>")
CONTROLS = regex.compile(r"[^\P{Cc}\n\t]|\p{Cs}")
LOOK_BEHIND = 400


class Guard:
    def __init__(self, allowed: Collection[str], markers_for: Callable[[str, str], str] | None = None) -> None:
        """`markers_for` turns a number that the model wrote, and the claim before it, into checked markers."""
        self.allowed, self.markers_for = allowed, markers_for
        self.language = "en"
        self.shown_links: set[str] = set()
        self.held = ""  # The rest of the current line.
        self.early = ""  # The start of `held`, if it has been let through already.
        self.line_breaks = ""  # Held, so that a marker can go before them.
        self.line_is_open = False
        self.fence, self.fence_indent, self.after_fence = "", 0, False
        self.saw_image = False
        self.recent = ""

    def feed(self, chunk: str) -> str:
        *finished, self.held = (self.held + CONTROLS.sub("", chunk)).split("\n")
        out = ""
        for line in finished:
            out += self.rest_of_line(line)
            self.line_breaks, self.line_is_open = self.line_breaks + "\n", False
        if not self.line_is_open and MAY_BE_FENCE.fullmatch(self.held):
            return out
        cut = (CODE_WORDS if self.fence else WORDS).match(self.held).end()
        out, self.held = out + self.release(self.held[:cut]), self.held[cut:]
        return out + self.release_letters()

    def flush(self) -> str:
        words = self.held.rstrip()
        self.held = self.held[len(words) :]
        return self.rest_of_line(words) if words else ""

    def mark(self, markers: str) -> str:
        """Call after `flush`, outside a fence."""
        if self.after_fence:
            self.after_fence, self.line_breaks = False, self.line_breaks or "\n"
            return f"\n{markers}\n"
        self.recent = "]"
        return f" {markers}"

    def rest_of_line(self, line: str) -> str:
        found = None if self.line_is_open else FENCE.fullmatch(line)
        if not found:
            return self.release(line)
        # Fences are moved to the margin, where every viewer agrees with us on what is code.
        if not self.fence:
            self.fence, self.fence_indent = found["fence"], len(found["indent"])
            return self.put(found["fence"] + found["language"])
        if found["fence"].startswith(self.fence) and not (found["language"] + found["rest"]).strip():
            closing, self.fence = self.put(self.fence), ""
            self.after_fence = True
            return closing
        return self.release(line)

    def release(self, words: str) -> str:
        if not words:
            return ""
        early, self.early = self.early, ""
        safe = self.without_links(self.dedented(words), ABSOLUTE) if self.fence else self.line(words)
        return self.put(safe.removeprefix(early) if safe.startswith(early) else f" {safe.lstrip()}")

    def release_letters(self) -> str:
        """Letters alone are harmless, so a reader need not wait for the end of a word that starts with them."""
        letters = None if self.fence else LETTERS.fullmatch(self.held)
        if not letters or any(word.startswith(self.held.strip().lower()) for word in SCHEME_WORDS):
            return ""
        more, self.early = self.held[len(self.early) :], self.held
        return self.put(more)

    def put(self, safe: str) -> str:
        if not safe:
            return ""
        safe, self.line_breaks = self.line_breaks + safe, ""
        self.line_is_open, self.after_fence = True, False
        self.recent = (self.recent + safe)[-LOOK_BEHIND:]
        return safe

    def dedented(self, code: str) -> str:
        return code if self.line_is_open else code[min(self.fence_indent, len(code) - len(code.lstrip())) :]

    def line(self, words: str) -> str:
        safe = " " if self.recent.endswith("]") and not self.line_breaks and words.startswith("(") else ""
        for piece in PIECES.finditer(words):
            if piece["code"]:
                code = self.without_links(piece[0], ABSOLUTE)
                safe += self.without_markup(code) if "|" in code else code  # A table would cut the span in two.
            elif piece["prose"]:
                safe += self.without_markup(self.without_links(self.with_markers(piece[0], safe), ANY_LINK))
            else:
                safe += "\\`" * len(piece[0])
        return safe

    def with_markers(self, prose: str, before: str) -> str:
        def checked(found: regex.Match[str]) -> str:
            if not self.markers_for:
                return found[0].replace("]", "\\]") if regex.match(r"\[\d+\]", found["run"]) else found[0]
            said = (self.recent + before + prose[: found.start()]).rstrip()
            claim = regex.split(r"(?<=[.!?\]])\s+(?=\p{L})|\n", said)[-1]
            numbers = regex.findall(r"\d+", found["run"])
            markers = "".join(dict.fromkeys(self.markers_for(number, claim) for number in numbers))
            return f" {markers}" if markers or found["ends"] is None else ""

        return MARKERS.sub(checked, prose) if "[" in prose else prose

    def without_links(self, text: str, pattern: regex.Pattern[str]) -> str:
        def checked(found: regex.Match[str]) -> str:
            if identity(found[0]) in self.allowed:
                self.shown_links.add(identity(found[0]))
                return found[0]
            return say("link_removed", self.language) + found[0][len(trimmed(found[0])) :]

        return pattern.sub(checked, text) if MAY_BE_LINK.search(text) else text

    def without_markup(self, text: str) -> str:
        """A space is enough to stop a tag, a link or a link's definition from being one."""

        def checked(found: regex.Match[str]) -> str:
            target = (found["target"] or ")")[:-1]
            known = regex.match(r"https?://", target) and identity(target) in self.allowed
            return found[0] if known and not self.saw_image else f"] {found[0][1:]}"

        self.saw_image = self.saw_image or "![" in text
        text = AUTOLINK.sub(r" \1 ", text)
        return TAG_START.sub("< ", LINK_TARGET.sub(checked, text).replace("]:", "]\\:"))
