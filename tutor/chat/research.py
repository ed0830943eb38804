"""The tools that a model may use to look further. They see only what the learner may read."""

import json
from dataclasses import dataclass, field
from typing import Any

import anthropic
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from retrieval.index.api import Filters, Hit, SearchFailed, passages_of, search
from tutor.chat.evidence import Evidence, sources_of
from tutor.chat.links import links_in
from tutor.chat.shelves import Shelf, Volume
from tutor.chat.sources import size_of, within
from tutor.chat.whole_documents import volume_named
from tutor.llm.messages import Block
from tutor.llm.prompts import shortened, tagged, tokens_in
from tutor.phrases import say

ROUNDS = 3
USES_A_ROUND = 4
TOKENS_IN_ALL = 12_000
SEARCH_TOKENS, READ_TOKENS, OUTLINE_TOKENS = 1200, 4000, 1500


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, str_strip_whitespace=True)


class Search(Arguments):
    """Search the course's documents. Ask for one thing at a time, in words that the documents would use."""

    query: str = Field(min_length=1, max_length=300, pattern=r"^[^\x00]*$")


class Read(Arguments):
    """Read on in one document, from its start, from a page or from a heading."""

    document: str = Field(min_length=1, max_length=300, description="Its title.")
    page: int | None = Field(default=None, ge=1)
    heading: str | None = Field(default=None, max_length=300)


class Outline(Arguments):
    """List the headings of one document or, with no title, the documents of the course."""

    document: str | None = Field(default=None, max_length=300, description="Its title.")


SHAPES: dict[str, type[Search | Read | Outline]] = {"search": Search, "read": Read, "outline": Outline}


def definition(name: str, shape: type[Arguments]) -> Block:
    schema = anthropic.transform_schema(shape)
    return {"name": name, "description": schema.pop("description"), "input_schema": schema}


TOOLS = [definition(name, shape) for name, shape in SHAPES.items()]


class ToolError(Exception):
    """The message is for the model."""


@dataclass
class Research:
    shelf: Shelf
    filters: Filters | None
    evidence: Evidence
    language: str  # Of the steps that the learner sees.
    tokens_left: int = TOKENS_IN_ALL
    steps: list[dict[str, Any]] = field(default_factory=list)
    found: list[Hit] = field(default_factory=list)

    def observe(self, uses: list[Block]) -> Block:
        """The message that answers a round of tool uses."""
        results = [self.result(use, position) for position, use in enumerate(uses)]
        return {"role": "user", "content": self.evidence.aliases.hidden(results)}

    def result(self, use: Block, position: int) -> Block:
        step = {
            "tool": use["name"] if use["name"] in SHAPES else "unknown",
            "label": say("step_tried", self.language),
            "failed": False,
        }
        content: str | list[Block]
        try:
            if position >= USES_A_ROUND or self.tokens_left <= 0:
                raise ToolError("The limit on look-ups is reached. Answer from what you have.")
            content = self.run(self.checked(use), step)
        except ToolError as error:
            content, step["failed"] = str(error), True
        except SearchFailed:
            content, step["failed"] = "The search failed, which says nothing about the course. Try once more.", True
        if position < USES_A_ROUND:
            self.steps.append(step)
        return {"type": "tool_result", "tool_use_id": use["id"], "content": content, "is_error": step["failed"]}

    def checked(self, use: Block) -> Search | Read | Outline:
        if use["name"] not in SHAPES:
            raise ToolError(f"There is no such tool. Use one of: {', '.join(SHAPES)}.")
        shape = SHAPES[use["name"]]
        try:
            return shape.model_validate_json(self.evidence.aliases.restored(json.dumps(use["input"])))
        except ValidationError as invalid:
            faults = "; ".join(dict.fromkeys(error["msg"] for error in invalid.errors()))
            raise ToolError(f"Invalid arguments: {faults}. This tool takes {', '.join(shape.model_fields)}.") from None

    def run(self, arguments: Search | Read | Outline, step: dict[str, Any]) -> str | list[Block]:
        if isinstance(arguments, Search):
            step["label"] = say("step_search", self.language, query=self.shown(arguments.query))
            ranking = search(self.shelf.audience, arguments.query, filters=self.filters)
            return self.passages(ranking.hits, SEARCH_TOKENS) if ranking.relevant else "The course has nothing on that."
        if not arguments.document:
            step["label"] = say("step_documents", self.language)
            return self.listing(self.shelf.outline(OUTLINE_TOKENS))
        volume = self.volume(arguments.document)
        hits = passages_of(self.shelf.audience, volume.id)
        if isinstance(arguments, Outline):
            step["label"] = say("step_outline", self.language, title=volume.title)
            pages = {" › ".join(hit.headings): hit.page for hit in reversed(hits) if hit.headings}
            lines = [path + (f" (page {page})" if page else "") for path, page in reversed(pages.items())]
            return self.listing(volume.as_sent("\n".join(lines)) or "It has no headings.")
        step["label"] = say("step_read", self.language, title=volume.title)
        wanted = (arguments.heading or "").casefold()
        for start, hit in enumerate(hits):
            if (hit.page or 1) >= (arguments.page or 1) and wanted in " › ".join(hit.headings).casefold():
                return self.passages(hits[start:], READ_TOKENS)
        raise ToolError("That document has no such page or heading. Use outline to see what it has.")

    def shown(self, query: str) -> str:
        """The model chose these words, so the learner sees none that could be an address."""
        return shortened(" ".join(word for word in query.split() if word.isprintable() and not links_in(word)), 40)

    def volume(self, name: str) -> Volume:
        volumes = self.shelf.volumes
        exact = (volume for volume in volumes if name.casefold() in (volume.title.casefold(), volume.source.casefold()))
        if found := next(exact, None) or volume_named(name, volumes):
            return found
        raise ToolError("The course has no document of that title. Use outline to see its documents.")

    def passages(self, hits: list[Hit], tokens: int) -> str | list[Block]:
        new = within((hit for hit in hits if hit.chunk_id not in self.evidence.passages), min(tokens, self.tokens_left))
        self.found += new
        self.tokens_left -= sum(map(size_of, new))
        return self.evidence.send(sources_of(new, self.shelf.masked)) or "You already have all that this finds."

    def listing(self, text: str) -> str:
        text = shortened(text, OUTLINE_TOKENS)
        self.tokens_left -= tokens_in(text)
        return tagged("outline", text)
