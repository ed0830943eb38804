"""What counts as a link in an answer or a passage."""

import regex

REST = r"""[^\s<>"`\[\]{}|\\^，。、；：！？（）「」]"""
HOST = r"(?<![\w.-])(?:[\w-]{1,63}\.){1,8}"
WITH_SCHEME = rf"(?:(?:https?|ftps?|wss?|file):[/\\]+|(?<![a-z])[a-z][a-z0-9+.-]{{1,20}}://){REST}+"
ABSOLUTE = regex.compile(rf"(?i){WITH_SCHEME}")
# Also what some Markdown viewers would turn into a link.
ANY_LINK = regex.compile(
    rf"""(?ix) {WITH_SCHEME}
      | (?:mailto|javascript|vbscript|xmpp):{REST}+ | data:\w+/{REST}+
      | (?<![\w)\]])//[\w-]+\.{REST}+ | www\.{REST}+
      | (?<![\w.+-])[\w.+-]{{1,64}}@(?:[\w-]+\.)+[a-z]{{2,}}
      | {HOST}[a-z]{{2,}}/{REST}*
      | {HOST}(?:com|org|net|edu|gov|info|biz|io|ly|xyz|example)\b(?![(_]){REST}*
    """
)
# Every link has this in it, and looking for it is far quicker.
MAY_BE_LINK = regex.compile(r"[.:]\S")
SCHEME_WORDS = ("https", "ftps", "www", "mailto", "javascript", "vbscript", "data", "file", "wss", "xmpp")


def trimmed(link: str) -> str:
    """Without the punctuation of the sentence around it."""
    while link[-1] in ".,;:!?*_~'’”»" or (link[-1] == ")" and link.count(")") > link.count("(")):
        link = link[:-1]
    return link


def identity(link: str) -> str:
    return regex.sub(r"(?i)^(?:https?://|mailto:)", "", trimmed(link)).removesuffix("/")


def links_in(text: str) -> set[str]:
    lines = filter(MAY_BE_LINK.search, text.split("\n"))
    return {identity(found[0]) for line in lines for found in ANY_LINK.finditer(line)}


def address_of(link: str) -> str | None:
    """Where a click may lead: only to the web or to an email."""
    if regex.match(r"(?i)https?://|mailto:", link):
        return link
    if regex.match(r"[^/@]*:(?!\d)|//", link):
        return None
    if "@" in link.partition("/")[0]:
        return f"mailto:{link}"
    return f"https://{link}" if "/" in link or link.lower().startswith("www.") else None
