"""What goes to a model and what comes back."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from tenants.problems import Problem
from tutor.llm.prompts import tokens_in

Block = dict[str, Any]  # A content block, a message or a tool, as the Messages API spells it.


@dataclass(frozen=True)
class Request:
    system: str
    messages: list[Block]
    max_tokens: int
    tools: list[Block] = field(default_factory=list)
    may_use_tools: bool = True
    schema: dict[str, Any] | None = None
    caches_system: bool = False  # For an hour.
    course_rules: str = ""  # A second system block, after that mark.

    @cached_property
    def prompt_tokens(self) -> int:
        parts = [self.system, self.course_rules, self.messages, self.tools, self.schema]
        return tokens_in(json.dumps(parts, ensure_ascii=False))


@dataclass
class Reply:
    blocks: list[Block] = field(default_factory=list)
    stop_reason: str | None = None

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.blocks if block["type"] == "text")

    @property
    def tool_uses(self) -> list[Block]:
        return [block for block in self.blocks if block["type"] == "tool_use"]

    def as_message(self) -> Block:
        """For the next step of a tool loop, which must have the thinking blocks unchanged."""
        kept = [block for block in self.blocks if block["type"] != "text" or block["text"].strip()]
        return {"role": "assistant", "content": kept}


class Listener:
    """Hears a reply as it is written."""

    def text(self, chunk: str) -> None:
        pass

    def cited(self, citations: list[Block]) -> None:
        """The text block that has just ended carried these, unchecked."""


class ModelFailure(Problem):
    """Never holds the provider's own message, which may quote the prompt."""

    status = 503
    code = "model_failed"

    def __init__(self, message: str = "") -> None:
        super().__init__(message or _("The language model is not answering just now. Try again in a moment."))


class ModelTimeout(ModelFailure):
    code = "model_timeout"

    def __init__(self) -> None:
        super().__init__(_("The language model took too long. Try again in a moment."))


class ModelDeclined(ModelFailure):
    code = "model_declined"

    def __init__(self) -> None:
        super().__init__(_("The language model declined to answer this."))


class NoModel(ModelFailure):
    status = 409
    code = "no_model"

    def __init__(self) -> None:
        super().__init__(_("This needs a language model, and your organization has none. Ask an admin."))
