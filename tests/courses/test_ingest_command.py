import io

import pytest
from django.core.management import CommandError, call_command

from retrieval.models import Document
from tests.courses.driving import GLAZE, KILN, texts
from tests.documents import add_document


def ingest(folder, *options, course="pottery 101"):
    output = io.StringIO()
    call_command("ingest", "north", course, folder, *options, stdout=output)
    return output.getvalue()


def test_a_folder_is_synced(school, tmp_path):
    add_document(school, "by-hand.txt", "Wedge the clay.")
    (tmp_path / "week 1").mkdir()
    files = {"week 1/kiln.txt": KILN, "Key.md": "Bisque is B.", "raku.txt": "Raku", "talk.mp4": "x", "~$a.docx": "x"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    assert ingest(tmp_path, "--staff", "key*") == (
        "talk.mp4: skipped, not a supported type\n3 indexed, 0 unchanged, 0 failed.\n"
    )
    (tmp_path / "week 1/kiln.txt").write_text(GLAZE)
    (tmp_path / "raku.txt").unlink()
    assert "raku.txt: no longer in the folder; see --delete\n1 indexed, 1 unchanged" in ingest(tmp_path)
    assert "raku.txt: deleted\n0 indexed, 2 unchanged" in ingest(tmp_path, "--delete")
    assert texts(school.api(school.learner), school.course, "bisque celadon raku wedge") == [GLAZE, "Wedge the clay."]


def test_mistakes_are_named_and_change_nothing(school, tmp_path):
    with pytest.raises(CommandError, match="holds no file"):
        ingest(tmp_path, "--delete")
    (tmp_path / "empty.txt").touch()
    with pytest.raises(CommandError, match="Pottery 101"):
        ingest(tmp_path, course="Potery")
    with pytest.raises(CommandError, match="could not be read"):
        ingest(tmp_path)
    assert not Document.objects.exists()
