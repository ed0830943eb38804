"""One streamed exchange with a server that speaks the Messages API."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

import httpx2

from billing.prices import Usage
from tutor.llm.clients import client_for
from tutor.llm.messages import Block, Listener, ModelDeclined, ModelFailure, ModelTimeout, Reply, Request
from tutor.llm.prompts import tokens_in
from tutor.llm.routes import Route

logger = logging.getLogger(__name__)

# Thinking is billed but not shown, so a stream that is cut off while it thinks has to be estimated by the clock.
THINKING_TOKENS_PER_SECOND = 100
# With this many under way, they share a number of reads a second. An answer's opening is never held back.
BUSY_EXCHANGES, READS_A_SECOND, LONGEST_PAUSE, OPENING_CHARACTERS = 20, 150, 0.6, 40

under_way: set["Exchange"] = set()


def output_limit(route: Route, max_tokens: int) -> int:
    return min(max_tokens + route.model.thinking_tokens, route.model.max_output_tokens)


def system_blocks(route: Route, request: Request) -> list[Block]:
    blocks: list[Block] = [{"type": "text", "text": text} for text in (request.system, request.course_rules) if text]
    if request.caches_system and route.model.min_cacheable_tokens is not None:
        blocks[0]["cache_control"] = {"type": "ephemeral", "ttl": "1h"}
    return blocks


def parameters(route: Route, request: Request) -> dict[str, Any]:
    model = route.model
    output = {"effort": model.effort, "format": request.schema and {"type": "json_schema", "schema": request.schema}}
    wanted = {
        "model": route.name,
        "max_tokens": output_limit(route, request.max_tokens),
        "system": system_blocks(route, request),
        "messages": request.messages,
        "tools": request.tools,
        "tool_choice": request.tools and not request.may_use_tools and {"type": "none"},
        "thinking": model.thinking and {"type": model.thinking},
        "output_config": {name: value for name, value in output.items() if value},
        "inference_geo": route.region,
    }
    return {name: value for name, value in wanted.items() if value}


class Exchange:
    def __init__(self, route: Route, request: Request, listener: Listener) -> None:
        self.route, self.request, self.listener = route, request, listener
        self.reply = Reply()
        self.reported: Usage | None = None
        self.rejected = False
        self.citations: list[Block] = []
        self.arguments = self.untold = ""
        self.started = self.silent_until = time.monotonic()

    @property
    def usage(self) -> Usage:
        """What the server reported or, if the stream ended before it did, an estimate."""
        if self.rejected:
            return self.reported or Usage()
        if self.reported and self.reply.stop_reason:
            return self.reported
        known = self.reported or Usage(input_tokens=self.request.prompt_tokens)
        thought = int((self.silent_until - self.started) * THINKING_TOKENS_PER_SECOND)
        output = tokens_in(self.reply.text) + min(thought, self.route.model.thinking_tokens)
        return replace(known, output_tokens=max(known.output_tokens, output), is_estimate=True)

    async def run(self, seconds: float, patience: float) -> Reply:
        """The whole reply must come within `seconds`, and its first content within `patience`."""
        import anthropic  # As in `clients`.

        deadline = asyncio.get_running_loop().time() + seconds
        body = parameters(self.route, self.request)
        under_way.add(self)
        try:
            async with (
                asyncio.timeout(min(patience, seconds)) as limit,
                client_for(self.route) as client,
                client.messages.with_streaming_response.create(**body, stream=True) as response,
                aclosing(self.paced(response.iter_bytes())) as chunks,
            ):
                # The SDK's typed events would cost more than all else that is done with a piece of text.
                async for event in anthropic.AsyncStream.raw_events(httpx2.Response(200, content=chunks)):
                    if event.event == "content_block_delta" and limit.when() != deadline:
                        limit.reschedule(deadline)
                    if event.event and event.data:
                        self.take(event.event, event.json())
            if not self.reply.stop_reason:
                raise self.failed(ModelFailure(), "the stream ended early")
        except TimeoutError:
            raise self.failed(ModelTimeout(), "timed out") from None
        except anthropic.APIStatusError as error:
            self.rejected = True
            # A fault in one request says nothing of the provider's health.
            raise self.failed(ModelFailure(), f"HTTP {error.status_code}", trips=error.status_code != 400) from None
        # Nothing has checked the events' shape, and a server that is only nearly compatible must still end in quotes.
        except (anthropic.AnthropicError, httpx2.HTTPError, ValueError, LookupError, TypeError) as error:
            self.rejected = not self.reported
            raise self.failed(ModelFailure(), type(error).__name__) from None
        finally:
            under_way.discard(self)
            if not self.reply.text:
                self.silent_until = time.monotonic()
        self.route.breaker.record(worked=True)
        if self.reply.stop_reason == "refusal":
            raise ModelDeclined
        return self.reply

    async def paced(self, chunks: AsyncIterator[bytes]) -> AsyncGenerator[bytes, None]:
        """Each piece costs as much CPU time as many words do, so a busy process takes more words at a time."""
        async for chunk in chunks:
            yield chunk
            self.tell()
            if is_busy() and len(self.reply.text) > OPENING_CHARACTERS and not self.reply.stop_reason:
                await asyncio.sleep(min(len(under_way) / READS_A_SECOND, LONGEST_PAUSE))

    def tell(self) -> None:
        if self.untold:
            text, self.untold = self.untold, ""
            self.listener.text(text)

    def failed(self, failure: ModelFailure, cause: str, *, trips: bool = True) -> ModelFailure:
        logger.warning("A call to %s failed: %s", self.route.name, cause)
        if trips:
            self.route.breaker.record(worked=False)
        return failure

    def take(self, kind: str, event: Block) -> None:
        if kind != "content_block_delta":
            self.tell()
        match kind:
            case "content_block_delta":
                self.extend(self.reply.blocks[-1], event["delta"])
            case "content_block_start":
                block = {name: value for name, value in event["content_block"].items() if value is not None}
                self.citations, self.arguments = block.pop("citations", []), ""
                self.reply.blocks.append(block)
            case "content_block_stop":
                if self.arguments:
                    self.reply.blocks[-1]["input"] = json.loads(self.arguments)
                if self.citations:
                    self.listener.cited(self.citations)
            case "message_start":
                self.reported = usage_of(event["message"].get("usage") or {})
            case "message_delta":
                self.reply.stop_reason = event["delta"].get("stop_reason")
                # Counts here are totals. Some local servers report their input only now.
                final = {name: count for name, count in vars(usage_of(event.get("usage") or {})).items() if count}
                if self.reported and self.reported.cache_write_1h_tokens:
                    final.pop("cache_write_5m_tokens", None)
                self.reported = replace(self.reported or Usage(), **final)
            case "error":
                self.rejected = not self.reported
                raise self.failed(ModelFailure(), "an error in mid-stream")

    def extend(self, block: Block, delta: Block) -> None:
        match delta["type"]:
            case "text_delta":
                if not block["text"] and self.silent_until == self.started:
                    self.silent_until = time.monotonic()
                block["text"] += delta["text"]
                self.untold += delta["text"]
                if not is_busy():
                    self.tell()
            case "citations_delta":
                self.citations.append(delta["citation"])
            case "input_json_delta":
                self.arguments += delta["partial_json"]
            case "thinking_delta":
                block["thinking"] += delta["thinking"]
            case "signature_delta":
                block["signature"] = delta["signature"]


def is_busy() -> bool:
    return len(under_way) >= BUSY_EXCHANGES


def usage_of(reported: Block) -> Usage:
    for_an_hour = (reported.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0
    return Usage(
        input_tokens=reported.get("input_tokens") or 0,
        output_tokens=reported.get("output_tokens") or 0,
        cache_read_tokens=reported.get("cache_read_input_tokens") or 0,
        cache_write_5m_tokens=(reported.get("cache_creation_input_tokens") or 0) - for_an_hour,
        cache_write_1h_tokens=for_an_hour,
    )
