"""Common Cartridge exports, with what Canvas adds to them. Only what the manifest lists is taken."""

import posixpath
import re
from datetime import UTC, datetime
from html import escape
from urllib.parse import unquote

from lxml import etree

from retrieval.readers.archives.package import Package, plain_path
from retrieval.readers.archives.shelf import Shelf
from retrieval.readers.characters import decode
from retrieval.readers.formats import is_page_asset
from retrieval.readers.markup import Element, local_name, parse_xml
from retrieval.readers.translation import _

XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
WITHHELD_STATES = {"unpublished", "deleted", "post_delayed", "locked_hidden"}


def add_cartridge(package: Package, shelf: Shelf) -> None:
    Cartridge(package, shelf).add()


class Cartridge:
    def __init__(self, package: Package, shelf: Shelf) -> None:
        self.package = package
        self.shelf = shelf
        self.manifest = package["imsmanifest.xml"].xml()
        self.resources = {resource.get("identifier"): resource for resource in self.manifest.iter("{*}resource")}
        self.titles = {item.get("identifierref"): item.findtext("{*}title") for item in self.manifest.iter("{*}item")}
        self.hidden = {key for key, resource in self.resources.items() if is_for_staff(resource)}
        self.hidden_folders: tuple[str, ...] = ()
        self.descriptors: dict[str, Element] = {}
        self.note_what_is_hidden()

    def note_what_is_hidden(self) -> None:
        for item in self.manifest.iter("{*}item"):
            if item.get("isvisible") == "false" or any(map(is_for_staff, item.iterfind("{*}metadata"))):
                self.hidden.update(inner.get("identifierref") for inner in item.iter("{*}item"))
        for module in self.settings("module_meta", "module"):
            for item in module.iter("{*}item"):
                if is_withheld(module) or is_withheld(item):
                    self.hidden.add(item.findtext("{*}identifierref"))
        self.hidden.update(file.get("identifier") for file in self.settings("files_meta", "file") if is_withheld(file))
        folders = filter(is_withheld, self.settings("files_meta", "folder"))
        self.hidden_folders = tuple(plain_path(f"web_resources/{folder.get('path')}") + "/" for folder in folders)
        for key, resource in self.resources.items():
            if key in self.hidden or "qti" in resource.get("type", "") or any(map(is_withheld, self.parts(resource))):
                self.hidden.update([key, *resource.xpath("*/@identifierref")])

    def settings(self, name: str, tag: str) -> list[Element]:
        member = self.package.get(f"course_settings/{name}.xml")
        return list(member.xml().iter(f"{{*}}{tag}")) if member else []

    def paths(self, resource: Element) -> list[str]:
        base = resource.get(XML_BASE, "")
        hrefs = [base + href.replace("\\", "/") for href in resource.xpath("@href|*/@href")]
        spellings = (plain_path(path) for href in hrefs for path in (href, unquote(href)))
        return [path for path in dict.fromkeys(spellings) if path in self.package]

    def parts(self, resource: Element) -> list[Element]:
        """The XML that describes a resource, its dependencies' included."""
        holders = [resource, *filter(len, (self.resources.get(key, ()) for key in resource.xpath("*/@identifierref")))]
        paths = [path for holder in holders if holder.get("type") != "webcontent" for path in self.paths(holder)]
        return [
            self.descriptor(path)
            for path in paths
            if path.endswith((".xml", ".qti")) and not path.startswith("course_settings/")
        ]

    def descriptor(self, path: str) -> Element:
        if path not in self.descriptors:
            try:
                self.descriptors[path] = self.package[path].xml()
            except etree.XMLSyntaxError:
                self.shelf.leave_out(path, _("It is damaged, so whatever it describes is kept for staff."))
                self.descriptors[path] = parse_xml(b"<damaged><hidden>true</hidden></damaged>")
        return self.descriptors[path]

    def add(self) -> None:
        hidden_paths = {path for key in self.hidden & set(self.resources) for path in self.paths(self.resources[key])}
        seen: set[str] = set()
        for key, resource in self.resources.items():
            paths = self.paths(resource)
            if not paths and (listed := resource.xpath("string(*/@href)")):
                self.shelf.leave_out(unquote(listed), _("The export lists it but does not hold it. Export it again."))
            for path in paths:
                if path not in seen:
                    seen.add(path)
                    self.add_path(path, resource, key, path in hidden_paths or path.startswith(self.hidden_folders))
        events = "".join(
            f"<h2>{escape(event.findtext('{*}title') or '')}</h2>{dates(event)}{event.findtext('{*}description') or ''}"
            for event in self.settings("events", "event")
            if not is_withheld(event)
        )
        self.shelf.add_page("Calendar", events, staff_only=False)

    def add_path(self, path: str, resource: Element, key: str | None, hidden: bool) -> None:
        member = self.package[path]
        name = path.removeprefix("web_resources/")
        if path.lower().endswith((".html", ".htm")):
            page = etree.fromstring(decode(member.read()).encode() or b" ", etree.HTMLParser(encoding="utf-8"))
            if page is not None:
                self.add_web_page(page, resource, self.titles.get(key) or posixpath.basename(name), hidden)
        elif path.endswith((".xml", ".qti")) and resource.get("type") != "webcontent":
            self.add_descriptor(self.descriptor(path), resource, self.titles.get(key) or "", hidden)
        elif is_page_asset(name) and key not in self.titles:
            self.shelf.leave_out(name, _("The pictures and scripts of a course's pages are not read."))
        elif not path.startswith("course_settings/"):
            self.shelf.add_file(name, member, staff_only=hidden)

    def add_web_page(self, page: Element, resource: Element, title: str, hidden: bool) -> None:
        meta = {tag.get("name"): tag.get("content", "") for tag in page.iter("meta")}
        hidden = hidden or meta.get("workflow_state") in WITHHELD_STATES or meta.get("hide_from_students") == "true"
        hidden = hidden or is_future(meta.get("unlock_at")) or meta.get("only_visible_to_overrides") == "true"
        body = "".join(etree.tostring(part, method="html", encoding=str) for part in page.xpath("head/style|body"))
        due = "".join(map(dates, self.parts(resource)))
        self.shelf.add_page(page.findtext("head/title") or title, due + body, staff_only=hidden)

    def add_descriptor(self, root: Element, resource: Element, title: str, hidden: bool) -> None:
        kind = local_name(root)
        title = root.findtext("{*}title") or title or root.xpath("string(*/@title)")
        if kind == "questestinterop":
            self.shelf.add_page(f"{title or 'Question bank'} (questions and answers)", questions(root), staff_only=True)
        elif kind in ("topic", "assignment") and (text := root.findtext("{*}text")):
            self.shelf.add_page(title, dates(root) + text, staff_only=hidden)
        elif kind == "quiz":
            self.shelf.add_page(title, dates(root) + (root.findtext("{*}description") or ""), staff_only=hidden)
        elif kind == "webLink":
            self.shelf.add_page(title, escape(root.xpath("string(*/@href)")), staff_only=hidden)


def is_for_staff(element: Element) -> bool:
    roles = {(value.text or "").strip() for value in element.iterfind(".//{*}intendedEndUserRole/{*}value")}
    return element.get("intendeduse") == "lessonplan" or (bool(roles) and not roles & {"Learner", "Student"})


def is_withheld(settings: Element) -> bool:
    """Canvas locks a file to unpublish it, but a topic or module only to close it."""
    flags = ["hidden", "only_visible_to_overrides", *(["locked"] if local_name(settings) in ("file", "folder") else [])]
    holders = [settings, *settings.iterfind("{*}assignment"), *settings.iterfind("{*}extensions/{*}assignment")]
    return any(
        holder.findtext("{*}workflow_state") in WITHHELD_STATES
        or holder.findtext("{*}available") == "false"
        or any(holder.findtext(f"{{*}}{flag}") == "true" for flag in flags)
        or any(is_future(holder.findtext(f"{{*}}{date}")) for date in ("unlock_at", "delayed_post_at"))
        for holder in holders
    )


def is_future(moment: str | None) -> bool:
    if moment and moment.isdigit():  # Files give milliseconds.
        return int(moment) / 1000 > datetime.now(UTC).timestamp()
    return (moment or "") > datetime.now(UTC).isoformat()


def dates(settings: Element) -> str:
    moments = {"Due": settings.findtext(".//{*}due_at"), "Starts": settings.findtext("{*}start_at")}
    return "".join(f"<p>{label}: {escape(at[:16].replace('T', ' '))} UTC</p>" for label, at in moments.items() if at)


def questions(quiz: Element) -> str:
    parts = []
    for item in quiz.iter("{*}item"):
        right = {
            answer.text
            for rule in item.iter("{*}respcondition")
            if re.search("[1-9]", rule.findtext("{*}setvar") or "")
            for answer in rule.iter("{*}varequal")
            if local_name(answer.getparent()) != "not"
        }
        parts.append(f"<h2>{escape(item.get('title', 'Question'))}</h2>")
        choices = {label.get("ident") for label in item.iter("{*}response_label")}
        for text in item.iter("{*}mattext"):
            label = next(text.iterancestors("{*}response_label"), None)
            body = (text.text or "") if text.get("texttype") == "text/html" else escape(text.text or "")
            is_right = label is not None and label.get("ident") in right
            parts.append(f"<div>{body}{' (correct)' if is_right else ''}</div>")
        parts += [f"<p>Answer: {escape(answer)}</p>" for answer in sorted(filter(None, right - choices))]
    return "".join(parts)
