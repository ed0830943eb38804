"""Moodle backups. Fields and file areas are taken by name, so that posts, submissions and grades never are."""

from datetime import UTC, datetime
from html import escape

from retrieval.readers.archives.package import Package
from retrieval.readers.archives.shelf import Shelf
from retrieval.readers.formats import is_page_asset
from retrieval.readers.markup import Element
from retrieval.readers.translation import _

NULL = "$@NULL@$"
TEXT_FIELDS = ("intro", "content", "activity", "instructauthors")
DATE_FIELDS = {"duedate": "Due", "cutoffdate": "Last accepted", "timeopen": "Opens", "timeclose": "Closes"}
STAFF_FILE_AREAS = {
    ("mod_resource", "content"),
    ("mod_folder", "content"),
    ("mod_page", "content"),
    ("mod_book", "chapter"),
    ("mod_label", "intro"),
    ("mod_assign", "intro"),
    ("mod_assign", "introattachment"),
    ("course", "section"),
}
Place = tuple[str, str]  # What a file belongs to: a kind of thing, and its id.


def add_backup(package: Package, shelf: Shelf) -> None:
    index = package["moodle_backup.xml"].xml()
    sections = {
        field(entry, "sectionid"): package[f"{field(entry, 'directory')}/section.xml"].xml()
        for entry in index.iterfind("information/contents/sections/section")
    }
    activities = [
        (entry, package[f"{folder}/module.xml"].xml(), package[f"{folder}/{field(entry, 'modulename')}.xml"].xml())
        for entry in index.iterfind("information/contents/activities/activity")
        for folder in [field(entry, "directory")]
    ]
    hidden = {("section", key): is_withheld(section) for key, section in sections.items()}
    subsections = {field(s, "itemid"): key for key, s in sections.items() if field(s, "component") == "mod_subsection"}
    # Subsections first, since each passes its state to the activities in it.
    for entry, module, activity in sorted(activities, key=lambda parts: parts[2][0].tag != "subsection"):
        is_hidden = is_withheld(module) or hidden.get(("section", field(entry, "sectionid")), False)
        hidden["context", activity.get("contextid", "")] = is_hidden or opens_later(activity[0])
        if is_hidden and activity[0].tag == "subsection":
            hidden["section", subsections.get(activity.get("id", ""), "")] = True

    if course := package.get("course/course.xml"):
        shelf.add_page(field(course.xml(), "fullname"), field(course.xml(), "summary"), staff_only=False)
    for key, section in sections.items():
        title = field(section, "name") or f"Section {field(section, 'number')}"
        shelf.add_page(title, field(section, "summary"), staff_only=hidden["section", key])
    for *_place, activity in activities:
        add_activity(activity[0], shelf, hidden, hidden["context", activity.get("contextid", "")])
    add_files(package, shelf, hidden)
    if bank := package.get("questions.xml"):
        for category in bank.xml().iter("question_category"):
            body = "".join(map(question_text, category.iter("question")))
            shelf.add_page(f"{field(category, 'name')} (questions and answers)", body, staff_only=True)


def add_activity(activity: Element, shelf: Shelf, hidden: dict[Place, bool], is_hidden: bool) -> None:
    title = field(activity, "name")
    shown = [f"<div>{field(activity, name)}</div>" for name in TEXT_FIELDS]
    shown.append(f"<p>{escape(field(activity, 'externalurl'))}</p>")
    for name, label in DATE_FIELDS.items():
        if seconds := int(field(activity, name) or 0):
            shown.append(f"<p>{label}: {datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC</p>")
    withheld: list[str] = []
    for chapter in activity.iterfind("chapters/chapter"):
        hidden["chapter", chapter.get("id", "")] = field(chapter, "hidden") == "1"
        (withheld if field(chapter, "hidden") == "1" else shown).append(titled(chapter, "title", "content"))
    if activity.tag == "glossary":
        shown += [titled(e, "concept", "definition") for e in activity.iterfind("entries/entry[teacherentry='1']")]
    if activity.tag == "lesson":
        for page in activity.iterfind("pages/page"):
            is_content = field(page, "qtype") == "20" and field(activity, "usepassword") != "1"
            (shown if is_content else withheld).append(titled(page, "title", "contents"))
    shelf.add_page(title, "".join(shown), staff_only=is_hidden)
    shelf.add_page(f"{title} (hidden parts)", "".join(withheld), staff_only=True)


def add_files(package: Package, shelf: Shelf, hidden: dict[Place, bool]) -> None:
    for file in package["files.xml"].xml() if "files.xml" in package else ():
        component, name, digest = field(file, "component"), field(file, "filename"), field(file, "contenthash")
        if name == "." or (component, field(file, "filearea")) not in STAFF_FILE_AREAS:
            continue
        place = ("section", field(file, "itemid")) if component == "course" else ("context", field(file, "contextid"))
        in_hidden_chapter = component == "mod_book" and hidden.get(("chapter", field(file, "itemid")), True)
        if is_page_asset(name) and component not in ("mod_resource", "mod_folder"):
            shelf.leave_out(name, _("The pictures and scripts of a course's pages are not read."))
        elif member := package.get(f"files/{digest[:2]}/{digest}"):
            shelf.add_file(
                field(file, "filepath") + name, member, staff_only=hidden.get(place, True) or in_hidden_chapter
            )
        else:
            shelf.leave_out(name, _("The backup was made without its files."))


def field(element: Element, name: str) -> str:
    text = element.findtext(name) or ""
    return "" if text == NULL else text


def titled(element: Element, title: str, body: str) -> str:
    return f"<h2>{escape(field(element, title))}</h2><div>{field(element, body)}</div>"


def is_withheld(element: Element) -> bool:
    """Any access restriction counts, since we cannot tell which learners would meet it."""
    restrictions = field(element, "availability") + field(element, "availabilityjson")
    return "0" in (field(element, "visible"), field(element, "visibleoncoursepage")) or '"type"' in restrictions


def opens_later(activity: Element) -> bool:
    """A timed assignment, too, shows its task only once a learner starts the clock."""
    if activity.tag == "assign" and int(field(activity, "timelimit") or 0):
        return True
    opens = ("allowsubmissionsfromdate", "available")
    return any(int(field(activity, name) or 0) > datetime.now(UTC).timestamp() for name in opens)


def question_text(question: Element) -> str:
    answers = [
        f"<li>{field(answer, 'answertext')}{' (correct)' if float(field(answer, 'fraction') or 0) > 0 else ''}</li>"
        for answer in question.iter("answer")
    ]
    return f"{titled(question, 'name', 'questiontext')}<ul>{''.join(answers)}</ul>{field(question, 'generalfeedback')}"
