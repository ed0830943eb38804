"""What PowerPoint and OpenDocument presentations have in common."""

from retrieval.readers.builder import Builder, page_list
from retrieval.readers.translation import _


class Deck:
    def __init__(self, out: Builder) -> None:
        self.out = out
        self.count = 0
        self.hidden: list[int] = []

    def next_slide(self, *, hidden: bool) -> bool:
        """Whether to read it. Lecturers hide the slides that hold answers."""
        self.out.page = self.count = self.count + 1
        if hidden:
            self.hidden.append(self.count)
        return not hidden

    def add_notes(self, paragraphs: list[str]) -> None:
        for paragraph in paragraphs:
            if paragraph.strip():
                self.out.add("paragraph", paragraph)
                self.out.warn(_("Speaker notes were read too. Whoever may read this document can be shown them."))

    def finish(self) -> None:
        self.out.page_count = self.count
        if self.hidden:
            self.out.withhold(_("Hidden slides were left out: %s.") % page_list(self.hidden))
        self.out.warn_of_empty_pages(but=self.hidden)
