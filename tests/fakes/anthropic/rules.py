"""What the real API refuses. These facts are kept apart from the product's model table, so that they can check it."""

import hashlib
import json
import re
from dataclasses import dataclass

from tests.fakes.anthropic.calls import blocks_of, nested


@dataclass(frozen=True)
class Model:
    thinking: tuple  # The types it accepts. The first is its default.
    min_cacheable: int = 512
    forced_tools: bool = False
    modern: bool = True  # Takes an effort and a region, and no prefill.
    context: int = 1_000_000
    max_output: int = 128_000


MODELS = {
    "claude-opus-5-6": Model(("adaptive",)),
    "claude-sonnet-5-6": Model(("adaptive",)),
    "claude-haiku-5-5": Model(("adaptive", "disabled"), forced_tools=True),
    "claude-opus-5-5": Model(("adaptive",)),
    "claude-sonnet-5-5": Model(("adaptive", "between_tools")),
    "claude-opus-5": Model(("adaptive", "disabled"), forced_tools=True),
    "claude-sonnet-5": Model(("adaptive", "disabled"), 1024, forced_tools=True),
    "claude-haiku-4-5": Model(("disabled", "enabled"), 4096, True, modern=False, context=200_000, max_output=64_000),
}
PARAMETERS = {
    *("model", "messages", "max_tokens", "system", "stream", "thinking", "output_config", "tools", "tool_choice"),
    *("cache_control", "inference_geo", "metadata", "stop_sequences", "service_tier", "diagnostics"),
}
BLOCK_FIELDS = {  # Required, then optional.
    "text": ({"text"}, {"cache_control", "citations"}),
    "search_result": ({"source", "title", "content"}, {"cache_control", "citations"}),
    "tool_use": ({"id", "name", "input"}, {"cache_control"}),
    "tool_result": ({"tool_use_id"}, {"content", "is_error", "cache_control"}),
    "thinking": ({"thinking", "signature"}, set()),
}
ROLE_BLOCKS = {"user": {"text", "search_result", "tool_result"}, "assistant": {"text", "tool_use", "thinking"}}
UNSUPPORTED_KEYWORDS = {"minimum", "maximum", "minLength", "maxLength", "maxItems", "multipleOf"}


class Rejected(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def require(condition, message, status=400):
    if not condition:
        raise Rejected(message, status)


def check(call):
    body = call.body
    require(not body.keys() - PARAMETERS, f"Extra inputs are not permitted: {body.keys() - PARAMETERS}")
    require(body.keys() >= {"model", "messages", "max_tokens"}, "model, messages and max_tokens are required")
    require(call.model in MODELS, f"model: {call.model}", 404)
    model, config = MODELS[call.model], body.get("output_config", {})
    require(0 <= body["max_tokens"] <= model.max_output, "max_tokens: out of range")
    require(thinking_of(body) in model.thinking, f"thinking.type: not supported by {call.model}")
    require(model.modern or not ("effort" in config or "inference_geo" in body), "effort, inference_geo: unsupported")
    require(body.get("inference_geo", "us") in ("us", "global"), "inference_geo: must be us or global")
    forced = body.get("tool_choice", {}).get("type") in ("any", "tool")
    require(model.forced_tools or not forced, "tool_choice: forced tool use is not supported")
    require("tool_choice" not in body or body.get("tools"), "tool_choice: needs tools")
    check_messages(body, model)
    marks = [block for block in nested(block for _, block in call.blocks) if "cache_control" in block]
    require(len(marks) <= 4, "A maximum of 4 blocks with cache_control may be provided")
    lifetimes = [block["cache_control"].get("ttl", "5m") for block in marks]
    require(set(lifetimes) <= {"1h", "5m"}, "cache_control.ttl: must be 5m or 1h")
    require(lifetimes == sorted(lifetimes), "A ttl='1h' cache_control block must not come after a ttl='5m' one")
    cites = {result.get("citations", {}).get("enabled", False) for result in call.search_results}
    require(len(cites) <= 1, "Citations must be enabled on all search results or on none")
    require(not (call.schema and True in cites), "Citations cannot be used with output_config.format")
    for schema in [call.schema, *(tool["input_schema"] for tool in body.get("tools", []) if tool.get("strict"))]:
        check_schema(schema)
    require(sum(call.sizes) <= model.context, "prompt is too long")


def thinking_of(body):
    return body.get("thinking", {}).get("type", MODELS[body["model"]].thinking[0])


def check_messages(body, model):
    messages = body["messages"]
    require(messages, "messages: at least one is required")
    require(messages[-1]["role"] == "user" or not model.modern, "This model does not support prefill")
    for block in blocks_of(body.get("system", [])):
        check_block(block, {"text"})
    awaited = set()
    for position, message in enumerate(messages):
        require(message["role"] in ROLE_BLOCKS, "messages: unknown role")
        blocks = blocks_of(message["content"])
        require(blocks, "messages: content must not be empty")
        for block in nested(blocks):
            check_block(block, ROLE_BLOCKS[message["role"]])
            if block["type"] == "text" and message["role"] == "user":
                require("citations" not in block, "A user text block cannot carry citations")
            if block["type"] == "thinking":
                require(block["signature"] == signature(body, position), "What precedes a thinking block has changed")
        results = [block["tool_use_id"] for block in blocks[: len(awaited)] if block["type"] == "tool_result"]
        strays = any(block["type"] == "tool_result" for block in blocks[len(awaited) :])
        require(
            set(results) == awaited and not strays, "Each tool_use needs its tool_result, first in the next message"
        )
        awaited = {block["id"] for block in blocks if block["type"] == "tool_use"}


def check_block(block, allowed):
    require(block.get("type") in allowed, f"Block type {block.get('type')} is not allowed here")
    required, optional = BLOCK_FIELDS[block["type"]]
    require(required <= block.keys() - {"type"} <= required | optional, f"{block['type']}: wrong fields {set(block)}")
    if block["type"] == "text":
        require(block["text"].strip(), "Text blocks must contain non-whitespace text")
        require(not re.search("[\ud800-\udfff]", block["text"]), "The request body is not valid JSON")
    if block["type"] == "search_result":
        require(block["content"] and block["title"] and block["source"], "search_result: fields must not be empty")
    if block["type"] == "tool_result" and isinstance(block.get("content"), list):
        kinds = {inner["type"] for inner in block["content"]}
        require("search_result" not in kinds or len(kinds) == 1, "tool_result: search results cannot be mixed")


def check_schema(schema):
    if not schema:
        return
    require(not schema.keys() & UNSUPPORTED_KEYWORDS, "schema: numeric and length limits are not supported")
    require(schema.get("type") != "object" or schema.get("additionalProperties") is False, "schema: open object")
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", [])]
    for child in [*children, schema.get("items")]:
        check_schema(child)


def unmarked(block):
    return json.dumps({name: value for name, value in block.items() if name != "cache_control"})


def signature(body, position):
    """Ties a thinking block to the tools, the system prompt and the messages before it."""
    before = [*body.get("tools", []), *blocks_of(body.get("system", []))]
    before += [block for message in body["messages"][:position] for block in blocks_of(message["content"])]
    return hashlib.sha256("".join(map(unmarked, before)).encode()).hexdigest()
