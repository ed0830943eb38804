import io
import tarfile
import unicodedata
import zipfile

import pytest

from retrieval.extraction import UnreadableDocument
from retrieval.readers import api, limits
from tests.documents import make_zip
from tests.readers.samples import saved


@pytest.fixture
def unpack(tmp_path):
    def unpack(name, content):
        """{name: (staff only, text)}, and the warnings."""
        with saved(content) as path:
            unpacked = api.unpack(path, name, tmp_path / "items")
        assert {item.path.parent for item in unpacked.items} == {tmp_path / "items"}
        items = {item.name: (item.staff_only, api.read(item.path, item.name).text) for item in unpacked.items}
        return items, " ".join(unpacked.warnings)

    return unpack


def make_tgz(files):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content.encode())
            archive.addfile(entry, io.BytesIO(content.encode()))
    return file.getvalue()


def test_a_zip_gives_one_item_for_each_readable_file(unpack):
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = 0o120777 << 16
    files = {"Week 1/Übung.md": "One", "../up.txt": "Two", "up.txt": "Three", "in.zip": make_zip({"a.txt": "Four"})}
    clutter = {"__MACOSX/._a.txt": "x", ".git/a.txt": "x", "~$a.docx": "x", link: "a.txt"}
    items, warnings = unpack("a.ZIP", make_zip(files | clutter | {"talk.mp4": "x", "bad.zip": b"PK\x03\x04"}))
    assert items == {
        "Week 1/Übung.md": (False, "One"),
        "up.txt": (False, "Two"),
        "up (2).txt": (False, "Three"),
        "in/a.txt": (False, "Four"),
    }
    assert "talk.mp4. Recordings cannot be read" in warnings
    assert "bad.zip. This archive is damaged" in warnings


def test_nesting_stops_at_the_limit(unpack):
    archive = make_zip({"a.txt": "Deepest"})
    for _ in range(limits.ARCHIVE_DEPTH):
        archive = make_zip({"a.txt": "Text", "in.zip": archive})
    items, warnings = unpack("a.zip", archive)
    assert list(items) == ["a.txt", "in/a.txt", "in/in/a.txt"]
    assert "nested 3 deep" in warnings


def patched(archive, offset, value):
    """With other bytes in the first entry of its directory."""
    start = archive.index(b"PK\x01\x02") + offset
    return archive[:start] + value + archive[start + len(value) :]


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (patched(make_zip({"a.txt": "x"}), 24, b"\0\0\0\xf0"), "over the limit"),
        (patched(make_zip({"a.txt": "x"}), 8, b"\x01"), "needs a password"),
        (make_zip({"a.txt": "x"})[:-30], "damaged"),
        (make_tgz({"a.txt": "x"})[:-30], "damaged"),
        (make_zip({"a.exe": "x"}), "holds no document"),
        (b"Some text", "no archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_with_the_cause(unpack, archive, cause):
    with pytest.raises(UnreadableDocument, match=cause):
        unpack("a.zip", archive)


def canvas_export():
    def page(title, state="active"):
        return f'<html><head><title>{title}</title><meta name="workflow_state" content="{state}"/></head><body>Text'

    role = "<metadata><intendedEndUserRole><value>Instructor</value></intendedEndUserRole></metadata>"
    resources = {
        "open": ("webcontent", "", {"wiki_content/open.html": page("Open")}),
        "draft": ("webcontent", "", {"wiki_content/draft.html": page("Draft", "unpublished")}),
        "later": ("webcontent", "", {"wiki_content/later.html": page("Later")}),
        "guide": ("webcontent", role, {"guide.txt": "Text"}),
        "key": ("webcontent", "", {"web_resources/key.txt": "Text"}),
        "old": ("webcontent", "", {"web_resources/Old exams/2020.txt": "Text"}),
        "essay": (
            "associatedcontent",
            "",
            {"e/essay.html": page("Essay"), "e/s.xml": "<assignment><due_at>2030-05-03T21:59:00</due_at></assignment>"},
        ),
        "topic": (
            "imsdt",
            '<dependency identifierref="meta"/>',
            {"t.xml": "<topic><title>Talk</title><text>Text</text></topic>"},
        ),
        "meta": (
            "associatedcontent",
            "",
            {"m.xml": "<topicMeta><workflow_state>unpublished</workflow_state></topicMeta>"},
        ),
        "torn": ("associatedcontent", "", {"t/torn.html": page("Torn"), "t/s.xml": "<assignment"}),
        "quiz": (
            "imsqti",
            "",
            {
                "q.xml": '<questestinterop><assessment title="Quiz"><item title="Q1"><mattext>2+2?</mattext>'
                '<response_label ident="a"><mattext>4</mattext></response_label><respcondition><varequal>a</varequal>'
                "<setvar>100</setvar></respcondition></item></assessment></questestinterop>"
            },
        ),
    }
    files, listed = {"grades.csv": "Ana,61"}, ""
    for key, (kind, extra, parts) in resources.items():
        files |= parts
        hrefs = "".join(f'<file href="{path.replace(" ", "%20")}"/>' for path in parts)
        listed += f'<resource identifier="{key}" type="{kind}">{extra}{hrefs}</resource>'
    return files | {
        "imsmanifest.xml": f'<manifest xmlns="urn:cartridge"><resources>{listed}</resources></manifest>',
        "course_settings/module_meta.xml": "<modules><module><unlock_at>2999-01-01T00:00:00</unlock_at>"
        "<items><item><identifierref>later</identifierref></item></items></module></modules>",
        "course_settings/files_meta.xml": '<meta><folder path="Old exams"><hidden>true</hidden></folder>'
        '<file identifier="key"><locked>true</locked></file></meta>',
    }


@pytest.mark.parametrize(("name", "folder"), [("a.imscc", ""), ("a.zip", "export/")])
def test_a_canvas_export_keeps_its_secrets_for_staff(unpack, name, folder):
    items, _ = unpack(name, make_zip({folder + path: content for path, content in canvas_export().items()}))
    assert {name: text for name, (staff_only, text) in items.items() if not staff_only} == {
        "Open.html": "Open\n\nText",
        "Essay.html": "Essay\n\nDue: 2030-05-03 21:59 UTC\n\nText",
    }
    assert "2+2?\n\n4 (correct)" in items.pop("Quiz (questions and answers).html")[1]
    staff = {name for name, (staff_only, _) in items.items() if staff_only}
    assert staff == {"Draft.html", "Later.html", "guide.txt", "key.txt", "Old exams/2020.txt", "Talk.html", "Torn.html"}


@pytest.mark.parametrize("decomposed", ["names", "index"])
def test_an_export_that_went_through_macos_keeps_its_accented_files_and_their_secrets(unpack, decomposed):
    def spelled(text, part):
        return unicodedata.normalize("NFD" if part == decomposed else "NFC", text.replace("Old", "Frühere"))

    files = {spelled(path, "names"): spelled(content, "index") for path, content in canvas_export().items()}
    items, _ = unpack("a.zip", make_zip(files))
    assert items["Frühere exams/2020.txt"] == (True, "Text")


def test_a_file_that_an_export_lists_and_lacks_is_named(unpack):
    files = canvas_export()
    del files["web_resources/Old exams/2020.txt"]
    _, warnings = unpack("a.imscc", make_zip(files))
    assert "Left out web_resources/Old exams/2020.txt. The export lists it but does not hold it." in warnings


def test_folders_written_with_backslashes_are_no_files(unpack):
    packed = make_zip({"Week 1\\": "", "Week 1\\notes.txt": "Text"})
    assert unpack("a.zip", packed) == ({"Week 1/notes.txt": (False, "Text")}, "")


def moodle_backup():
    chapters = (
        '<chapters><chapter id="1"><content>Text</content></chapter>'
        '<chapter id="2"><hidden>1</hidden><content>Solutions</content></chapter></chapters>'
    )
    activities = [
        ("page", "Open", 1, "", "<content>&lt;p&gt;Text&lt;/p&gt;</content>"),
        ("page", "Hidden", 1, "<visible>0</visible>", "<content>Text</content>"),
        ("page", "Restricted", 1, '<availability>{"c":[{"type":"date"}]}</availability>', "<content>Text</content>"),
        ("resource", "In hidden section", 2, "", ""),
        (
            "forum",
            "Forum",
            1,
            "",
            "<intro>Text</intro><discussions><post><message>By Ana</message></post></discussions>",
        ),
        ("book", "Book", 1, "", chapters),
        ("assign", "Timed", 1, "", "<activity>Text</activity><timelimit>3600</timelimit>"),
        ("page", "Inner", 3, "", "<content>Text</content>"),
        ("subsection", "Later", 1, "<visible>0</visible>", ""),
    ]
    files, listed = {}, ""
    for number, (kind, name, section, module, fields) in enumerate(activities):
        place = f"<sectionid>{section}</sectionid><modulename>{kind}</modulename><directory>a{number}</directory>"
        listed += f"<activity>{place}</activity>"
        files[f"a{number}/module.xml"] = f"<module>{module}</module>"
        files[f"a{number}/{kind}.xml"] = (
            f'<activity id="{number}" contextid="{number}"><{kind}><name>{name}</name>{fields}</{kind}></activity>'
        )
    sections = "".join(f"<section><sectionid>{n}</sectionid><directory>s{n}</directory></section>" for n in (1, 2, 3))
    stored = "".join(
        f"<file><contenthash>{digest}</contenthash><contextid>{context}</contextid><component>{component}</component>"
        f"<filearea>{area}</filearea><filepath>/</filepath><filename>{name}</filename></file>"
        for digest, context, component, area, name in [
            ("aa11", 3, "mod_resource", "content", "exam.txt"),
            ("bb22", 0, "assignsubmission_file", "submission_files", "ana.txt"),
        ]
    )
    contents = f"<contents><activities>{listed}</activities><sections>{sections}</sections></contents>"
    return files | {
        "moodle_backup.xml": f"<backup><information>{contents}</information></backup>",
        "s1/section.xml": "<section><summary>$@NULL@$</summary></section>",
        "s2/section.xml": "<section><visible>0</visible></section>",
        "s3/section.xml": f"<section><component>mod_subsection</component><itemid>{number}</itemid></section>",
        "files.xml": f"<files>{stored}</files>",
        "files/aa/aa11": "Text",
        "files/bb/bb22": "By Ana",
        "users.xml": "<users>Ana</users>",
        "questions.xml": "<bank><question_category><name>Bank</name><question><questiontext>2+2?</questiontext>"
        "<answer><answertext>4</answertext><fraction>1.0</fraction></answer></question></question_category></bank>",
    }


@pytest.mark.parametrize("pack", [make_tgz, make_zip])
def test_a_moodle_backup_keeps_its_secrets_and_brings_nothing_of_learners(unpack, pack):
    items, _ = unpack("a.mbz", pack(moodle_backup()))
    assert {name: text for name, (staff_only, text) in items.items() if not staff_only} == {
        f"{title}.html": f"{title}\n\nText" for title in ("Open", "Forum", "Book")
    }
    assert {name for name, (staff_only, _) in items.items() if staff_only} == {
        "Hidden.html",
        "Restricted.html",
        "Timed.html",
        "Inner.html",
        "Book (hidden parts).html",
        "exam.txt",
        "Bank (questions and answers).html",
    }
    assert "Ana" not in str(items)
