class CannotStart(Exception):
    """Something keeps this instance from running. The message gives the cause and the remedy in one line."""


def in_one_line(cause: object) -> str:
    return " ".join(str(cause).split())[:300].rstrip(".")
