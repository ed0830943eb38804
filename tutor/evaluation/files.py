"""Golden sets as JSON Lines and CSV. A line that cannot be used is named, and stops the whole file."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from django.conf.locale import LANG_INFO
from django.http import HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from accounts import audit
from retrieval.readers.characters import clean, letters, unfenced
from tenants.problems import Problem
from tutor.courses.access import Seat
from tutor.evaluation.labels import BadLabel, asked_before, label_of, labelled
from tutor.evaluation.models import GoldenQuestion, Kind, Split
from tutor.site.spreadsheets import FORMULA_STARTS, csv_response, text_in

MAX_BYTES = 10 * 1024 * 1024
MAX_ROWS = 20_000
CAUSES_SHOWN = 5
HEADING_WITHIN = 20_000
JSON_START = re.compile(r"""^[ \t\[]*\{\s*["'“”‘’]\w""", re.MULTILINE)
COLUMNS = ["question", "kind", "doc", "quote", "answer", "earlier", "language", "split"]
# By a name's letters alone.
NAMES = {name: name for name in [*COLUMNS, "evidence", "history"]} | {
    "questions": "question",
    "query": "question",
    "document": "doc",
    "docid": "doc",
    "source": "doc",
    "file": "doc",
    "reference": "answer",
    "referenceanswer": "answer",
    "earlierquestions": "earlier",
    "lang": "language",
}
CHOICES = {letters(value): value for value in [*Kind.values, *Split.values]} | {
    "dev": Split.DEVELOPMENT,
    "test": Split.HELD_OUT,
}
LANGUAGES = {
    letters(name): code
    for code, language in LANG_INFO.items()
    for name in (code, language.get("name", code), language.get("name_local", code))
}

Row = tuple[int, dict[str, Any]]


class UnreadableGoldenSet(Problem):
    code = "unreadable_golden_set"


def read(file: IO[bytes]) -> list[GoldenQuestion]:
    """Rows that ask the same question add up to one, with the evidence of each."""
    text = text_of(file)
    questions: dict[str, GoldenQuestion] = {}
    causes = []
    for count, (line, fields) in enumerate(json_rows(text) if JSON_START.search(text) else csv_rows(text)):
        if count == MAX_ROWS:
            raise UnreadableGoldenSet(_("A golden set may have %d rows at most. Split it.") % MAX_ROWS)
        try:
            golden = labelled(label_from(fields))
            questions[golden.key] = joined(questions[golden.key], golden) if golden.key in questions else golden
        except BadLabel as error:
            causes.append(_("Line %(line)d: %(cause)s") % {"line": line, "cause": error})
            if len(causes) == CAUSES_SHOWN:
                break
    if causes or not questions:
        raise UnreadableGoldenSet(" ".join(causes) or _("This file holds no questions."))
    return list(questions.values())


def text_of(file: IO[bytes]) -> str:
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UnreadableGoldenSet(_("A golden set may be 10 MB at most. Split it."))
    if (text := text_in(data)) is not None:
        return unfenced(clean(text))
    raise UnreadableGoldenSet(_("This is not a CSV or JSON Lines file. In a spreadsheet, choose Save as, then CSV."))


def json_rows(text: str) -> Iterator[Row]:
    """Objects one after another, on however many lines each, or in a list."""
    decoder, between = json.JSONDecoder(strict=False), re.compile(r"[^\s,\[\]]")
    line, counted, end = 1, 0, 0
    while found := between.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            fields, end = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise bad_json(error) from None
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise UnreadableGoldenSet(_("Line %d does not begin a valid JSON object.") % line)
        yield line, by_field(fields.items())


def bad_json(error: json.JSONDecodeError) -> UnreadableGoldenSet:
    message = _(
        "Line %(line)d is not valid JSON at character %(column)d. JSON needs straight double quotation marks, "
        "and allows no comment and no comma before a closing bracket."
    )
    return UnreadableGoldenSet(message % {"line": error.lineno, "column": error.colno})


def csv_rows(text: str) -> Iterator[Row]:
    """The rows below the heading. Its separator is the one that sets the most known names apart."""
    delimiter = max(",;\t|", key=lambda mark: max(map(len, heading_candidates(text, mark)), default=0))
    # Being strict is the only way to learn of an open quotation mark, which would swallow the rows below it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    columns: dict[str, int] = {}
    width, line = 0, 1
    try:
        for row in reader:
            # Below a heading, one such name alone is a value: a document called “Questions”, or the answer “Query”.
            if (named := columns_in(row)) and (
                not columns or len(named) > 1 or named["question"] == columns["question"]
            ):
                columns, width = named, len(row)
            elif columns and any(map(str.strip, row)):
                if any(map(str.strip, row[width:])):
                    message = _("Line %d has more cells than the heading. Put quotation marks around its text.")
                    raise UnreadableGoldenSet(message % line)
                yield line, {name: as_typed(row[place]) for name, place in columns.items() if place < len(row)}
            line = reader.line_num + 1
    except csv.Error:
        raise UnreadableGoldenSet(
            _("A quotation mark on line %d is not closed at the end of its cell.") % line
        ) from None
    if not columns:
        raise UnreadableGoldenSet(_("No heading names a column “question”. The columns are: %s.") % ", ".join(COLUMNS))


def heading_candidates(text: str, delimiter: str) -> Iterator[dict[str, int]]:
    return map(columns_in, csv.reader(io.StringIO(text[:HEADING_WITHIN]), delimiter=delimiter, skipinitialspace=True))


def columns_in(row: list[str]) -> dict[str, int]:
    """Empty unless this could be a heading row."""
    columns = by_field((cell, place) for place, cell in enumerate(row))
    return columns if "question" in columns else {}


def by_field(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A field's own name wins: beside `doc`, a `source` is something else."""
    named = {name: value for typed, value in pairs if (name := letters(typed[:40])) in NAMES}
    return {NAMES[name]: named[name] for name in sorted(named, key=lambda name: NAMES[name] == name)}


def as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking text for a formula."""
    return (cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(FORMULA_STARTS) else cell).strip()


def label_from(fields: dict[str, Any]) -> dict[str, Any]:
    label = {name: value for name, value in fields.items() if value not in (None, "")}
    if isinstance(label.get("evidence"), str):
        label.setdefault("quote", label.pop("evidence"))
    if item := {name: label.pop(name) for name in ("doc", "quote") if name in label}:
        label.setdefault("evidence", [item])
    if isinstance(earlier := label.pop("earlier", None), str):
        label.setdefault("history", asked_before(earlier))
    for name, known in (("kind", CHOICES), ("split", CHOICES), ("language", LANGUAGES)):
        if name in label:
            label[name] = known.get(letters(str(label[name])), label[name])
    return label


def joined(first: GoldenQuestion, again: GoldenQuestion) -> GoldenQuestion:
    if first.kind != again.kind:
        raise BadLabel(_("This question is listed before as “%s”.") % first.kind)
    evidence = first.evidence + [item for item in again.evidence if item not in first.evidence]
    return labelled(label_of(first) | {"evidence": evidence, "answer": first.answer or again.answer})


def export_golden_set(seat: Seat, file_type: str) -> HttpResponseBase:
    audit.record("golden_set.exported", by=seat.member, target=seat.course)
    return exported(seat.course.golden_questions.order_by("created_at"), file_type)


def exported(questions: Iterable[GoldenQuestion], file_type: str) -> HttpResponseBase:
    """CSV keeps the earlier questions of a follow-up, but not their answers."""
    if file_type == "csv":
        rows = [
            [
                one.question,
                one.kind,
                item["doc"],
                item["quote"],
                one.answer,
                "\n".join(one.earlier),
                one.language,
                one.split,
            ]
            for one in questions
            for item in one.evidence or [{"doc": "", "quote": ""}]
        ]
        return csv_response("golden-questions.csv", COLUMNS, rows)
    lines = "".join(json.dumps(label_of(golden), ensure_ascii=False) + "\n" for golden in questions)
    disposition = content_disposition_header(True, "golden-questions.jsonl") or ""
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return HttpResponse(lines, content_type="application/jsonl; charset=utf-8", headers=headers)
