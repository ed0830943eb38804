"""Reading a list of people, pasted or saved as CSV. A line that cannot be used is named, never guessed at."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import validate_email
from django.db.models import TextChoices
from django.utils.translation import gettext as _

from retrieval.readers.characters import clean, unfenced
from tenants.problems import Problem
from tutor.site.spreadsheets import text_in

MAX_PEOPLE = 5000
MAX_BYTES = 2 * 1024 * 1024
MAX_LINES = 4 * MAX_PEOPLE
HEADING_LINES = 20
ABOVE_HEADING = "above the heading"
DELIMITERS = ",;\t|"
MAIL = "(e?mail|courriel|correo(electr[oó]nico)?)"
WHOSE = "student|user|school|primary|work|institution(al)?|university|college|campus"
# Matched against a heading's letters alone. Where two columns give an address, the one named first here is used.
HEADINGS = {
    "email": rf"({WHOSE}|adresse(de)?|direcci[oó]nde)?{MAIL}(address|adresse|id)?({WHOSE}|value)?",
    "login": r"(sis)?login(id)?|username",
    "name": r"(full|display|student|learner)?name|student|learner",
    "first": r"(first|given|fore|vor)name|first|pr[eé]nom|nombre",
    "last": r"(last|family|sur|nach)name|last|nom|apellidos?",
    "role": r"(course)?rol(l?e|es)?",
    "groups": r"groups?|groupname|gruppe|groupe|grupo",
    "sections": r"sections?|sectionname",
}
ROLE_WORDS = {
    "student": "learner",
    "teacher": "instructor",
    "professor": "instructor",
    "ta": "assistant",
    "teachingassistant": "assistant",
    "noneditingteacher": "assistant",
    "administrator": "admin",
}
WORDS_OF_A_LIST = re.compile(r'"[^"]*"|<[^<>]*>|[^\s,;<>"]+')


class UnreadableRoster(Problem):
    code = "unreadable_roster"


@dataclass(frozen=True)
class Person:
    email: str
    name: str = ""
    # Empty for the role that was chosen for the whole list.
    role: str = ""
    groups: tuple[str, ...] = ()


@dataclass
class Roster:
    people: list[Person] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def text_of(upload: UploadedFile) -> str:
    data = upload.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UnreadableRoster(_("A roster may be 2 MB at most. Split it, or leave out columns."))
    if (text := text_in(data)) is not None:
        return text
    raise UnreadableRoster(_("This is not a CSV file. In your spreadsheet, choose Save as, then CSV."))


def read(source: str | UploadedFile, allowed: Sequence[TextChoices]) -> Roster:
    """`allowed` are the roles that a role column may give."""
    text = source if isinstance(source, str) else text_of(source)
    roles = {role.value: str(role.label) for role in allowed}
    text = unfenced(clean("\n".join(text.splitlines())))
    if len(text) > MAX_BYTES or text.count("\n") > MAX_LINES or text.count("@") > MAX_LINES:
        raise too_many()
    roster, first_lines = Roster(), dict[str, tuple[int, Person]]()
    for line, cells in table_rows(text) or list_rows(text):
        try:
            person = person_from(cells, roles)
        except ValidationError as error:
            roster.skipped.append(_("Line %(line)d: %(cause)s") % {"line": line, "cause": error.messages[0]})
            continue
        first, known = first_lines.setdefault(person.email, (line, person))
        if person.role != known.role:
            message = _("Line %(line)d: %(email)s has another role on line %(first)d.")
            roster.skipped.append(message % {"line": line, "email": person.email, "first": first})
        else:
            groups = tuple(dict.fromkeys(known.groups + person.groups))
            first_lines[person.email] = first, Person(known.email, known.name or person.name, known.role, groups)
    roster.people = [person for _line, person in first_lines.values()]
    if len(roster.people) > MAX_PEOPLE:
        raise too_many()
    if not roster.people:
        raise UnreadableRoster(" ".join([_("Nobody could be read from this list."), *roster.skipped[:3]]))
    return roster


def too_many() -> UnreadableRoster:
    return UnreadableRoster(_("A list may hold %d people at most. Split it.") % MAX_PEOPLE)


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, normalize("NFKC", text).casefold()))


def columns_in(row: list[str]) -> dict[str, int]:
    """Empty unless this reads as a row of headings."""
    headings = [letters(cell).removesuffix("required") for cell in row]
    columns = {
        meaning: index
        for index, heading in reversed(list(enumerate(headings)))
        for meaning, pattern in HEADINGS.items()
        if re.fullmatch(pattern, heading)
    }
    if "login" in columns:
        columns.setdefault("email", columns.pop("login"))
    return {} if "@" in "".join(row) else columns


def rows_of(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line that it starts on."""
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise unclosed_quote(line) from None


def unclosed_quote(line: int) -> UnreadableRoster:
    return UnreadableRoster(_("A quotation mark on line %d is never closed. Remove it and try again.") % line)


def heading_of(text: str) -> tuple[dict[str, int], int, str]:
    """Its columns, line and delimiter. A plain list has no columns."""
    head = "\n".join(line[:2000] for line in text.split("\n", HEADING_LINES)[:HEADING_LINES])
    rows = [(row, line, mark) for mark in DELIMITERS for line, row in rows_of(head, mark)]
    if found := [(columns, line, mark) for row, line, mark in rows if "email" in (columns := columns_in(row))]:
        return max(found, key=lambda heading: len(heading[0]))
    # Read as a plain list, a table would lose its roles and groups, and a column of parents would be invited too.
    first_address = head.partition("@")[0].count("\n") + 1
    dividers = {mark for row, line, mark in rows if line >= first_address and len(row) > 1}
    for row, line, mark in rows:
        if line < first_address and len(row) > 1 and mark in dividers and columns_in(row):
            message = _("Line %d has headings, but none is Email. Give the column of addresses that heading.")
            raise UnreadableRoster(message % line)
    return {}, 0, ""


def table_rows(text: str) -> list[tuple[int, dict[str, str]]]:
    """The rows under a heading row that names an email column. Empty if there is no such heading."""
    columns, start, delimiter = heading_of(text)
    rows = []
    for line, row in rows_of(text, delimiter) if columns else ():
        # What follows an open quotation mark is read as one cell, and the people in it would be lost.
        if any("@" in rest and delimiter in rest for rest in (cell.partition("\n")[2] for cell in row)):
            raise unclosed_quote(line)
        if line < start and "@" in "".join(row):
            rows.append((line, {ABOVE_HEADING: ""}))
        elif line > start and "email" not in columns_in(row):
            rows.append((line, {meaning: row[index] for meaning, index in columns.items() if index < len(row)}))
    return rows


def list_rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Addresses with anything between them. Words before `<address>`, or before a line's only one, are a name."""
    for line, content in enumerate(text.split("\n"), start=1):
        words = [word.strip('"') for word in WORDS_OF_A_LIST.findall(content)]
        addresses = sum("@" in word for word in words)
        if words and not addresses:
            yield line, {"email": content}
        before: list[str] = []
        for word in words:
            if "@" in word:
                yield line, {"email": word, "name": " ".join(before) if addresses == 1 or word.startswith("<") else ""}
                before = []
            else:
                before.append(word)


def person_from(cells: dict[str, str], roles: Mapping[str, str]) -> Person:
    if ABOVE_HEADING in cells:
        raise ValidationError(_("it is above the heading row."))
    cells = {meaning: cell.strip() for meaning, cell in cells.items()}
    first, last, whole = (cells.get(meaning, "") for meaning in ("first", "last", "name"))
    # Beside a column of first names, one called "Name" may hold either surnames or whole names.
    name = whole if whole and first in whole else f"{first} {last or whole}"
    listed = re.split(r"[;|\n]", f"{cells.get('groups', '')}|{cells.get('sections', '')}")
    groups = tuple(filter(None, (" ".join(group.split()) for group in listed)))
    if any(len(group) > 100 for group in groups):
        raise ValidationError(_("a group's name may have 100 characters at most."))
    return Person(
        address_from(cells.get("email", "")),
        " ".join(name.split())[:200],
        role_from(cells.get("role", ""), roles),
        groups,
    )


def address_from(cell: str) -> str:
    address = normalize("NFKC", cell).replace("’", "'").strip("<>'\"()").rstrip(".,;").lower().removeprefix("mailto:")
    if not address:
        raise ValidationError(_("there is no email address."))
    try:
        validate_email(address if len(address) <= 254 else "")
    except ValidationError:
        raise ValidationError(_("“%s” is not an email address.") % cell[:80]) from None
    return address


def role_from(cell: str, roles: Mapping[str, str]) -> str:
    word = letters(cell).removesuffix("enrollment")
    role = ({letters(str(label)): value for value, label in roles.items()} | ROLE_WORDS).get(word, word)
    if cell and role not in roles:
        raise ValidationError(
            _("the role “%(role)s” is not one of %(roles)s.") % {"role": cell[:40], "roles": ", ".join(roles)}
        )
    return role
