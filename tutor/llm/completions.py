"""Ask a model and wait for all of its reply, from a view or a job. Call outside any transaction.

Put other people's text in `prompts.tagged`. Members' names in it leave as aliases, and the reply has them back.
Both functions raise QuotaExceeded, NoModel and ModelFailure.
"""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from asgiref.sync import async_to_sync
from pydantic import BaseModel, ValidationError

from tutor.llm.aliases import EXPLANATION, Aliases
from tutor.llm.calls import Call, Payer
from tutor.llm.messages import Listener, ModelFailure, NoModel, Request
from tutor.llm.routes import Route, routes, worth_trying
from tutor.site.admission import step_aside

Shape = TypeVar("Shape", bound=BaseModel)
Result = TypeVar("Result")


def complete(
    system: str, text: str, payer: Payer, *, small: bool = False, max_tokens: int = 1024, seconds: float = 60
) -> str:
    request = Request(system, [{"role": "user", "content": text}], max_tokens)
    return first_to_answer(lambda route: request, str.strip, payer, small, seconds)


def complete_as(
    shape: type[Shape],
    system: str,
    text: str,
    payer: Payer,
    *,
    small: bool = False,
    max_tokens: int = 2048,
    seconds: float = 60,
) -> Shape:
    """The reply, validated as a pydantic model."""
    from anthropic import transform_schema  # As in `clients`.

    schema = transform_schema(shape)
    request = Request(system, [{"role": "user", "content": text}], max_tokens)

    def request_for(route: Route) -> Request:
        if route.model.structured_output:
            return replace(request, schema=schema)
        return replace(
            request, system=f"{system}\n\nReply with only a JSON object of this schema: {json.dumps(schema)}"
        )

    def parse(reply: str) -> Shape:
        try:
            return shape.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
        except ValidationError:
            raise ModelFailure from None

    return first_to_answer(request_for, parse, payer, small, seconds)


def first_to_answer(
    request_for: Callable[[Route], Request], parse: Callable[[str], Result], payer: Payer, small: bool, seconds: float
) -> Result:
    candidates = worth_trying(routes(small=small))
    deadline = time.monotonic() + seconds
    failure: ModelFailure = NoModel()
    aliases = Aliases(payer.course_id)
    for position, route in enumerate(candidates):
        request, left = request_for(route), deadline - time.monotonic()
        if left <= 0:
            break
        request = replace(request, messages=aliases.hidden(request.messages))
        if aliases.originals:
            request = replace(request, system=f"{request.system}\n\n{EXPLANATION}")
        call = Call.of(request, route, payer, left)
        try:
            step_aside()
            reply = async_to_sync(call.run)(request, Listener(), left, left / (len(candidates) - position))
            if reply.stop_reason != "end_turn" or not reply.text.strip():
                raise ModelFailure
            result = parse(aliases.restored(reply.text))
            call.end(delivered=True)
            return result
        except ModelFailure as error:
            failure = error
        finally:
            call.end(delivered=False)
    raise failure
