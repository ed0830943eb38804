"""A translator's steps from docs/accessibility.md, on a copy of the source."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("accounts", "billing", "retrieval", "templates", "tenants", "tutor")
# One from a template, a view, the chat, and the process that reads files.
TRANSLATED = {
    "Skip to content": "Saltar para o texto",
    "This launch has expired.": "Este acesso expirou.",
    "This answer is still being written. Try again when it has ended.": "Ainda a escrever.",
    "This file holds no readable text. Check its ending, or save it as UTF-8 text.": "Sem texto.",
}
SHOW = """
import sys, pathlib, django
django.setup()
from django.template.loader import render_to_string
from django.utils.translation import gettext
from retrieval.readers.api import UnreadableDocument, read
print(render_to_string("site/shell.html"), *map(gettext, sys.argv[1:]))
try:
    read(pathlib.Path("noise.txt"), "noise.txt")
except UnreadableDocument as refusal:
    print(refusal)
"""


def test_no_marked_string_hides_inside_an_f_string():
    """xgettext does not look there."""
    hidden = [
        f"{file}:{node.lineno}"
        for folder in FOLDERS
        for file in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.JoinedStr) and any(getattr(inner, "id", "") == "_" for inner in ast.walk(node))
    ]
    assert hidden == []


@pytest.mark.skipif(not shutil.which("xgettext"), reason="Needs GNU gettext")
def test_strings_are_collected_and_their_translations_are_shown(tmp_path):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "noise.txt").write_bytes(bytes([0, 1, 2, 200, 3]) * 90)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "TUTOR_LANGUAGE": "pt_BR"}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "warning" not in python("-m", "django", "makemessages", "--locale=pt_BR", "--no-wrap")
    for catalogue in tmp_path.glob("*/locale/pt_BR/LC_MESSAGES/django.po"):
        entries = catalogue.read_text()
        for english, translation in TRANSLATED.items():
            entries = entries.replace(f'msgid "{english}"\nmsgstr ""', f'msgid "{english}"\nmsgstr "{translation}"')
        catalogue.write_text(entries)
    python("-m", "django", "compilemessages")

    shown = python("-c", SHOW, *list(TRANSLATED)[1:3])
    assert 'lang="pt-br"' in shown
    assert [translation for translation in TRANSLATED.values() if translation not in shown] == []
