"""Keeps what identifies a person away from the model."""

import regex

from accounts.models import Member

EMAIL = regex.compile(r"(?<![\w.+%-])[\w.+%-]{1,64}[@＠][\w-]+(?:\.[\w-]+)+")
# Grouped as phone numbers are. Dates, times, decimals and lists of small numbers are not.
PHONE = regex.compile(
    r"""(?<![\w.,/-]) (?:
        \+\d (?:[ .()-]{0,2}\d){7,14}
      | (?:1[ .-])? (?:\(\d{3}\)[ ]?|\d{3}[ .-]) \d{3}[ .-]\d{4}
      | (?!\d{3}-\d{2}-\d{4}) \(?0\d{1,4}\)? (?:[ /.-]?\d){7,9}
    ) (?!\w|[.,:]\d)""",
    regex.VERBOSE,
)
ID_NUMBER = regex.compile(
    r"""(?<![\w.,-]) (?:
        \d{3}-\d{2}-\d{4} | \d{4}(?:[ -]\d{4}){3}
      | (?!\d{1,3}0{4,}\b) [A-Za-z]{0,3}\d{7,18}[A-Za-z]?
      | (?<=\b(?i:id|matric\w*|student\ number|passport)\b[^\w\n]{1,3}(?i:(?:is|number|no)\W{1,3}){0,2})
        [A-Z]{0,3}\d[\d-]{3,}
    ) (?!\w|[.,]\d)""",
    regex.VERBOSE,
)
NAME = "[name]"
INTRODUCTION = r"\b(?:I am|I['’]m|name is|name['’]s|this is|it['’]s|call me|thanks,|regards,|from)\s+"
GREETING = r"^(?:(?:hi|hey|hello)\W{1,3})?"
SIGN_OFF = r"(?:[?.!\n]|\s[-–—~]|\b(?:thanks|thank you|thx|cheers|best|regards),?)\s{0,3}[-–—~]?\s?"


def mask(text: str) -> str:
    return ID_NUMBER.sub("[id]", PHONE.sub("[phone]", EMAIL.sub("[email]", text)))


def without_members(text: str, writer: Member) -> str:
    """Takes out any member's address, and the writer's name. A part of a name may be a word too, as in "Will it"."""
    if addresses := {address.lower() for address in EMAIL.findall(text)}:
        known = set(Member.objects.filter(email__in=addresses).values_list("email", flat=True))
        text = EMAIL.sub(lambda found: "[email]" if found[0].lower() in known else found[0], text)
    parts = writer.name.split()
    if not any(part.casefold() in text.casefold() for part in parts):
        return text
    escaped = [regex.escape(part) for part in parts]
    part = f"(?:{'|'.join(escaped)})"
    names = [rf"(?<={INTRODUCTION}){part}", rf"(?<={GREETING}){part}(?= here\b)", rf"(?<={SIGN_OFF}){part}(?=\W*$)"]
    if len(parts) > 1:
        names = [r"\s+".join(escaped), rf"{escaped[0]}\s+{escaped[-1]}", rf"{escaped[-1]},?\s+{escaped[0]}", *names]
    return regex.sub(rf"(?i)\b(?:{'|'.join(names)})(?!\w)", NAME, text)
