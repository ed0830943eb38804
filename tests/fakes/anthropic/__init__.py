"""A strict stand-in for the Messages API, which the real SDK talks to over HTTP.

    anthropic.script(Reply(Text("It is on Friday.", cite="exam is on Friday")))   # the next answer
    anthropic.script(Reply.json({"items": []}))                                   # the next structured call
    anthropic.respond = lambda call: Reply("...")                                 # every call that is not scripted
    anthropic.calls[-1].prompt                                                    # all that the model was shown

Left alone, it answers with the sentence it was sent that is most like the question, and cites it.
"""

from tests.fakes.anthropic.calls import Call
from tests.fakes.anthropic.replies import Fault, Reply, Stall, Text, ToolUse
from tests.fakes.anthropic.server import KEY, FakeAnthropic

__all__ = ["KEY", "Call", "FakeAnthropic", "Fault", "Reply", "Stall", "Text", "ToolUse"]
