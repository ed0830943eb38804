"""A request as the fake saw it."""

import html
import math
import re
import threading
from dataclasses import dataclass, field
from functools import cached_property

CHARACTERS_PER_TOKEN = 3.5
FRAMING_TOKENS = 4


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def nested(blocks):
    for block in blocks:
        yield block
        if block.get("type") in ("tool_result", "search_result"):
            yield from nested(blocks_of(block.get("content", [])))


def text_of(block):
    names = ("name", "description", "input_schema", "input", "source", "title", "text")
    return "\n".join(str(inner[name]) for inner in nested([block]) for name in names if name in inner)


def tokens_in(block):
    return math.ceil(len(text_of(block)) / CHARACTERS_PER_TOKEN) + FRAMING_TOKENS * len(list(nested([block])))


@dataclass
class Call:
    body: dict
    dropped: tuple = ()  # The types of block that the server ignores.
    usage: dict = field(default_factory=dict)
    chunks_sent: int = 0
    disconnected: threading.Event = field(default_factory=threading.Event)

    @property
    def model(self):
        return self.body["model"]

    @property
    def schema(self):
        return self.body.get("output_config", {}).get("format", {}).get("schema")

    @cached_property
    def blocks(self):
        """(role, block) pairs, in the order that the prompt cache reads them."""
        pairs = [("tools", tool) for tool in self.body.get("tools", [])]
        pairs += [("system", block) for block in blocks_of(self.body.get("system", []))]
        for message in self.body["messages"]:
            pairs += [(message["role"], block) for block in blocks_of(message["content"])]
        return [(role, block) for role, block in pairs if block.get("type") not in self.dropped]

    @cached_property
    def sizes(self):
        """Of each block, in tokens."""
        return [tokens_in(block) for _, block in self.blocks]

    @cached_property
    def prompt(self):
        return "\n".join(text_of(block) for _, block in self.blocks)

    @property
    def question(self):
        tagged = re.findall(r"<question>\n(.*?)\n</question>", self.prompt, re.DOTALL)
        return html.unescape(tagged[-1]) if tagged else text_of(self.blocks[-1][1])

    @cached_property
    def search_results(self):
        return self.of_type("search_result")

    def of_type(self, kind):
        return [block for block in nested(block for _, block in self.blocks) if block.get("type") == kind]

    def citation(self, words):
        """The citation of the last sentence sent that holds these words."""
        for index, result in reversed(list(enumerate(self.search_results))):
            for number, block in enumerate(result["content"]):
                if words in block["text"]:
                    return {
                        "type": "search_result_location",
                        "source": result["source"],
                        "title": result["title"],
                        "cited_text": block["text"],
                        "search_result_index": index,
                        "start_block_index": number,
                        "end_block_index": number + 1,
                    }
        raise LookupError(f"The model was sent no sentence with {words!r}")
