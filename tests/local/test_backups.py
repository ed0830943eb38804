import zipfile
from io import StringIO
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command

from tutor.local import postgres


def test_an_upload_that_is_half_written_when_a_backup_begins_is_saved_whole(database, tmp_path, monkeypatch):
    name = default_storage.save("uploading/notes.txt", ContentFile(b"Fire to "))
    program = postgres.program

    def finish_upload_before_the_dump(*arguments, **options):
        Path(default_storage.path(name)).write_bytes(b"Fire to 1060 degrees.")
        return program(*arguments, **options)

    monkeypatch.setattr(postgres, "program", finish_upload_before_the_dump)
    call_command("backup", tmp_path / "backup.zip", stdout=StringIO())
    default_storage.delete(name)

    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        copies = [archive.read(member) for member in archive.infolist() if member.filename == f"files/{name}"]
        assert (copies, archive.testzip()) == ([b"Fire to 1060 degrees."], None)
