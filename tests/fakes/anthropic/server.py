import asyncio
import json
import socket
import threading
import time
import uuid
from collections import deque
from contextlib import contextmanager

import uvicorn

from tests.fakes.anthropic import rules
from tests.fakes.anthropic.calls import Call
from tests.fakes.anthropic.prompt_cache import PromptCache
from tests.fakes.anthropic.replies import Fault, Stall, Text, ToolUse, plausible

KEY = "sk-ant-fake-0123456789"
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    500: "api_error",
    529: "overloaded_error",
}
THINKING_TOKENS = 40


class Dropped(Exception):
    pass


class FakeAnthropic:
    """With `local`, it is as lax as llama.cpp: it takes any request, and silently drops search results."""

    def __init__(self, *, local=False, port=0):
        self.local = local
        self.listener = socket.create_server(("127.0.0.1", port), backlog=2048)
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.reset()

    def reset(self):
        self.calls, self.mistakes, self.scripted = [], [], deque()
        self.cache = PromptCache()
        self.respond = plausible

    def script(self, *replies):
        """Each is a Reply, or a function from the Call to one."""
        self.scripted.extend(replies)

    def server(self):
        options = {"lifespan": "off", "log_config": None, "access_log": False, "timeout_graceful_shutdown": 1}
        return uvicorn.Server(uvicorn.Config(self, interface="asgi3", **options))

    @contextmanager
    def running(self):
        server = self.server()
        thread = threading.Thread(target=server.run, args=([self.listener],), daemon=True)
        thread.start()
        try:
            yield self
        finally:
            server.should_exit = True
            thread.join(5)

    async def __call__(self, scope, receive, send):
        body, more = b"", True
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body, more = body + message["body"], message.get("more_body")
        call = Call(json.loads(body or "{}"), dropped=("search_result", "document") if self.local else ())
        try:
            self.admit(scope, call)
        except rules.Rejected as rejected:
            self.mistakes.append(str(rejected))
            await refuse(send, rejected.status, str(rejected))
            return
        self.calls.append(call)
        answering = asyncio.create_task(self.answer(call, send))
        leaving = asyncio.create_task(receive())
        await asyncio.wait([answering, leaving], return_when=asyncio.FIRST_COMPLETED)
        leaving.cancel()
        if not answering.done():
            answering.cancel()
            call.disconnected.set()
        elif (error := answering.exception()) and not isinstance(error, Dropped):
            self.mistakes.append(repr(error))

    def admit(self, scope, call):
        headers = dict(scope["headers"])
        rules.require((scope["method"], scope["path"]) == ("POST", "/v1/messages"), "Not found", 404)
        if not self.local:
            rules.require(headers.get(b"authorization") == f"Bearer {KEY}".encode(), "Invalid API key", 401)
            rules.require(b"anthropic-version" in headers, "anthropic-version: header is required")
            rules.check(call)
        rules.require(call.body.get("stream"), "This fake only streams, as the product does")

    async def answer(self, call, send):
        reply = self.scripted.popleft() if self.scripted else self.respond
        reply = reply(call) if callable(reply) else reply
        if reply.status != 200:
            # Like the real one, the error may quote the request.
            await refuse(send, reply.status, f"Failed on: {call.question}", reply.headers)
            return
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/event-stream")]})
        async for event in self.events(call, reply):
            frame = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
            await send({"type": "http.response.body", "body": frame.encode(), "more_body": True})
        await send({"type": "http.response.body"})

    async def events(self, call, reply):
        if self.local:
            call.usage = {"input_tokens": sum(call.sizes)}
        else:
            call.usage = self.cache.use(call) | {"inference_geo": call.body.get("inference_geo", "global")}
        call.usage["output_tokens"] = 1
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": call.model}
        yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None, "usage": call.usage}}
        blocks = []
        if not self.local and rules.thinking_of(call.body) == "adaptive":
            signature = rules.signature(call.body, len(call.body["messages"]))
            start = {"type": "thinking", "thinking": "", "signature": ""}
            blocks.append((start, [{"type": "signature_delta", "signature": signature}]))
            call.usage["output_tokens"] += THINKING_TOKENS
        for step in steps(call, blocks, reply.parts):
            if isinstance(step, Stall):
                until = time.monotonic() + step.seconds
                while not step.resume.is_set() and (left := until - time.monotonic()) > 0:
                    await asyncio.sleep(min(left, 0.1))
                    if step.pings:
                        yield {"type": "ping"}
            elif isinstance(step, Fault):
                if step.kind == "dropped":
                    raise Dropped
                if step.kind == "malformed":
                    yield {"type": "content_block_delta", "index": 0}
                if step.kind == "error":
                    yield {"type": "error", "error": {"type": "overloaded_error", "message": call.question}}
                return
            else:
                if step.get("delta", {}).get("type") in ("text_delta", "input_json_delta"):
                    call.chunks_sent += 1
                    call.usage["output_tokens"] += 1
                yield step
        usage = {"output_tokens": call.usage["output_tokens"]}
        yield {"type": "message_delta", "delta": {"stop_reason": reply.stop_reason}, "usage": usage}
        yield {"type": "message_stop"}


def steps(call, blocks, parts):
    index = 0
    for part in [*blocks, *parts]:
        if isinstance(part, Stall | Fault):
            yield part
            continue
        start, deltas = block(call, part) if isinstance(part, Text | ToolUse) else part
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta} if isinstance(delta, dict) else delta
        yield {"type": "content_block_stop", "index": index}
        index += 1


def block(call, part):
    if isinstance(part, ToolUse):
        rules.require(call.body.get("tool_choice") != {"type": "none"}, "Scripted a tool use where none is allowed")
        start = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": part.name, "input": {}}
        written = json.dumps(part.input)
        return start, [{"type": "input_json_delta", "partial_json": half} for half in (written[:5], written[5:])]
    deltas = [{"type": "text_delta", "text": chunk} if isinstance(chunk, str) else chunk for chunk in part.chunks()]
    if part.cite:
        citation = call.citation(part.cite) if isinstance(part.cite, str) else part.cite
        deltas.insert(0, {"type": "citations_delta", "citation": citation})
    return {"type": "text", "text": ""}, deltas


async def refuse(send, status, message, headers=None):
    headers = {"content-type": "application/json", "request-id": f"req_{uuid.uuid4().hex}", **(headers or {})}
    pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": status, "headers": pairs})
    error = {"type": "error", "error": {"type": ERROR_TYPES[status], "message": message}}
    await send({"type": "http.response.body", "body": json.dumps(error).encode()})
