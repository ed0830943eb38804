"""What a browser would make of an answer."""

from html.parser import HTMLParser

from markdown_it import MarkdownIt

ACTIVE_TAGS = {"img", "script", "iframe", "style", "svg", "form", "input", "meta", "object", "embed", "link", "base"}


def as_any_viewer(markdown):
    """An API client's renderer, which trusts its input."""
    trusting = MarkdownIt("commonmark").enable("table")
    trusting.validateLink = lambda address: True
    return trusting.render(markdown)


def hazards(html, allowed=()):
    """Everything that would load, run or lead away."""
    found = []

    class Finder(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.extend([tag] if tag in ACTIVE_TAGS else [])
            found.extend(name for name, _ in attributes if name.startswith("on") or name in ("style", "src"))
            found.extend(value for name, value in attributes if name == "href" and value not in allowed)

    Finder().feed(html)
    return found
