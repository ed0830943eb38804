"""Jupyter notebooks: prose, code and the text that the code printed."""

import json
import re
from typing import Any

from retrieval.readers.builder import HIDDEN_TEXT, Builder
from retrieval.readers.markdown import add_markdown
from retrieval.readers.source import Source

LONGEST_OUTPUT = 2_000  # Longer ones are logs and data dumps, which would crowd out the lesson.


def read(source: Source, out: Builder) -> None:
    notebook = json.loads(source.text())
    for sheet in notebook.get("worksheets", [notebook]):
        for cell in sheet["cells"]:
            text = "".join(cell.get("source", cell.get("input", "")))
            if {"remove-cell", "remove_cell"} & set(cell.get("metadata", {}).get("tags", [])):
                out.warn(HIDDEN_TEXT)
            elif cell["cell_type"] == "code":
                out.add("code", text)
                for output in cell.get("outputs", []):
                    add_output(output, out)
            else:
                add_markdown(text, out)


def add_output(output: dict[str, Any], out: Builder) -> None:
    data = output.get("data", {})
    if "ename" in output:
        text = f"{output['ename']}: {output['evalue']}"
    else:
        text = "".join(output.get("text") or data.get("text/markdown") or data.get("text/plain", ""))
    if re.fullmatch(r"<(?:Figure|matplotlib|IPython).*>", text):
        return
    if len(text) > LONGEST_OUTPUT:
        out.warn(f"Long cell outputs were cut to their first {LONGEST_OUTPUT:,} characters.")
    out.add("code", text[:LONGEST_OUTPUT])
