"""What the fake can be told to say and do."""

import json
import re
import threading
from dataclasses import dataclass, field


@dataclass
class Text:
    """A text block, streamed word by word, or in the chunks of a list, between which a `Stall` may stand."""

    text: str | list
    cite: str | dict | None = None  # Words of a sentence that was sent, or a citation to send as it is.

    def chunks(self):
        return re.findall(r"\s*\S+\s*|\s+", self.text) if isinstance(self.text, str) else self.text


@dataclass
class ToolUse:
    name: str
    input: dict


@dataclass
class Stall:
    """Say nothing, or only ping, until `resume` is set, the seconds have passed or the client leaves."""

    seconds: float = 60
    pings: bool = False
    resume: threading.Event = field(default_factory=threading.Event)


@dataclass
class Fault:
    """Break the stream: with an "error" or "malformed" event, a "dropped" socket, or a body cleanly "cut" short."""

    kind: str = "error"


class Reply:
    def __init__(self, *parts, stop_reason=None, status=200, headers=None):
        self.parts = [Text(part) if isinstance(part, str) else part for part in parts]
        uses_tool = any(isinstance(part, ToolUse) for part in self.parts)
        self.stop_reason = stop_reason or ("tool_use" if uses_tool else "end_turn")
        self.status = status
        self.headers = headers or {}

    @classmethod
    def json(cls, value):
        return cls(json.dumps(value))


def plausible(call):
    if call.schema:
        return Reply.json(example(call.schema, call.schema))
    asked = words(call.question)
    numbered = re.findall(r'<passage n="(\d+)"[^>]*>\n(.*?)\n</passage>', call.prompt, re.DOTALL)
    if numbered:
        number, text = max(numbered, key=lambda passage: len(asked & words(passage[1])))
        return Reply(f"{max(re.split(r'(?<=[.]) ', text), key=lambda line: len(asked & words(line)))} [{number}]")
    sentences = [block["text"] for result in call.search_results for block in result["content"]]
    if not sentences:
        return Reply(call.question)
    best = max(sentences, key=lambda sentence: (len(asked & words(sentence)), sentence.endswith(".")))
    return Reply("The course says: ", Text(best, cite=best))


def words(text):
    return set(re.findall(r"\w{4,}|\d+", text.lower()))


def example(schema, root):
    if "$ref" in schema:
        return example(root["$defs"][schema["$ref"].rsplit("/", 1)[1]], root)
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return example(schema["anyOf"][0], root)
    if schema["type"] == "object":
        return {name: example(inner, root) for name, inner in schema["properties"].items()}
    return {"array": [], "string": "", "boolean": True, "integer": 0, "number": 0, "null": None}[schema["type"]]
