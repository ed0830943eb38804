"""Jupyter notebooks: prose, code and the text that the code printed."""

import json
import re
from typing import Any

from retrieval.readers.builder import Builder
from retrieval.readers.markdown import add_markdown
from retrieval.readers.source import Source
from retrieval.readers.translation import _

REMOVED_CELLS = _("Solutions, hidden tests and cells that are tagged for removal were left out.")
# What nbgrader and Otter take out of the learners' copy.
GRADERS_PART = re.compile(
    r"(?ms)^[ \t#=]*BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)\b.*?(?:END \1[^\n]*\n?|\Z)|^[^\n]*# SOLUTION\b[^\n]*\n?"
)
LONGEST_OUTPUT = 2_000  # Longer ones are logs and data dumps, which would crowd out the lesson.


def read(source: Source, out: Builder) -> None:
    notebook = json.loads(source.text())
    for sheet in notebook.get("worksheets", [notebook]):
        for cell in sheet["cells"]:
            add_cell(cell, out)


def add_cell(cell: dict[str, Any], out: Builder) -> None:
    tags = {tag.replace("_", "-") for tag in cell.get("metadata", {}).get("tags", [])}
    whole = "".join(cell.get("source", cell.get("input", "")))
    text = "" if tags & {"remove-cell", "remove-input"} else GRADERS_PART.sub("", whole)
    if text != whole or tags & {"remove-cell", "remove-output"}:
        out.withhold(REMOVED_CELLS)
    if cell["cell_type"] != "code":
        add_markdown(text, out)
        return
    out.add("code", text)
    if not tags & {"remove-cell", "remove-output"} and not GRADERS_PART.search(whole):
        for output in cell.get("outputs", []):
            add_output(output, out)


def add_output(output: dict[str, Any], out: Builder) -> None:
    data = output.get("data", {})
    if "ename" in output:
        text = f"{output['ename']}: {output['evalue']}"
    else:
        text = "".join(output.get("text") or data.get("text/markdown") or data.get("text/plain", ""))
    if re.fullmatch(r"<(?:Figure|matplotlib|IPython).*>", text):
        return
    if len(text) > LONGEST_OUTPUT:
        out.warn(_("Long cell outputs were cut to their first {:,} characters.").format(LONGEST_OUTPUT))
    out.add("code", text[:LONGEST_OUTPUT])
