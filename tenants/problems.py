"""Refusals that any layer may raise. A page shows the message; the API sends it with the code."""


class Problem(Exception):
    """The message names the cause and says what to do next."""

    status = 400
    code = "invalid"
    retry_after: int | None = None


class Conflict(Problem):
    status = 409
    code = "conflict"
