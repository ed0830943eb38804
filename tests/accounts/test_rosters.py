from contextlib import suppress

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from tutor.courses.models import CourseRole
from tutor.people.rosters import MAX_PEOPLE, Person, Roster, UnreadableRoster, read

CLEAN = "name,email,role,group\nJosé Müller,jose@x.edu,assistant,Lab 1\nZoë O'Neil,z.o'neil@x.edu,learner,\n"
PEOPLE = [
    Person("jose@x.edu", "José Müller", "assistant", ("Lab 1",)),
    Person("z.o'neil@x.edu", "Zoë O'Neil", "learner"),
]
SAVED = {
    "clean": CLEAN.encode(),
    "excel": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "european excel": ("sep=;\n" + CLEAN.replace(",", ";")).encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac line ends": CLEAN.replace("\n", "\r").encode(),
    "titled and gappy": ("Pottery 101, spring\n,,,\n" + CLEAN.replace("\n", ",,\n,,,\n\n")).encode(),
    "padded": CLEAN.replace(",", " ,\xa0")
    .upper()
    .replace("JOSÉ MÜLLER", "José  Müller")
    .replace("ZOË O'NEIL", "Zoë O'Neil")
    .replace("LAB", "Lab")
    .encode(),
    "typed with an input method": CLEAN.replace("learner", "ｌｅａｒｎｅｒ")
    .replace("z.o'neil@", "ｚ.o’neil＠")
    .encode(),
    "heading repeated": CLEAN.replace("\nZoë", "\nname,email,role,group\nZoë").encode(),
    "moodle": (
        '"First name",Surname,"ID number","Email address",Role,Groups\n'
        "José,Müller,7,jose@x.edu,Non-editing teacher,Lab 1\nZoë,O'Neil,8,z.o'neil@x.edu,Student,\n"
    ).encode(),
    "google workspace": CLEAN.replace("name,email", "Name [Required],Email Address [Required]").encode(),
    "in french": CLEAN.replace("name,email", "Nom,Adresse de courriel").encode(),
    "in spanish": CLEAN.replace("name,email", "Nombre,Dirección de correo").encode(),
    "with parents": (
        "Student Name,Parent Email,Email (school),Roles,Group name\n"
        "José Müller,a@home.example,jose@x.edu,TA,Lab 1\nZoë O'Neil,b@home.example,z.o'neil@x.edu,Student,\n"
    ).encode(),
    "canvas": (
        "Student,ID,SIS Login ID,Section,Role\n"
        "José Müller,7,jose@x.edu,Lab 1,TaEnrollment\nZoë O'Neil,8,z.o'neil@x.edu,,StudentEnrollment\n"
    ).encode(),
}


def parse(source):
    return read(SimpleUploadedFile("roster.csv", source) if isinstance(source, bytes) else source, list(CourseRole))


@pytest.mark.parametrize("way", SAVED)
def test_a_roster_reads_the_same_however_it_was_saved(way):
    roster = parse(SAVED[way])
    assert (roster.people, roster.skipped) == (PEOPLE, [])


def test_a_pasted_list_takes_what_mail_programs_and_spreadsheets_give():
    pasted = "a@x.edu, B@x.edu;c@x.edu d@x.edu.\n"
    pasted += '"Byron, Ada" <ada@x.edu>; Grace Hopper <mailto:g@x.edu>\nAlan\tTuring\tt@x.edu\na@x.edu'
    assert [(person.email, person.name) for person in parse(pasted).people] == [
        *((f"{letter}@x.edu", "") for letter in "abcd"),
        ("ada@x.edu", "Byron, Ada"),
        ("g@x.edu", "Grace Hopper"),
        ("t@x.edu", "Alan Turing"),
    ]


def test_a_title_over_a_plain_list_is_not_taken_for_headings():
    assert parse("Section 2, Fall\nAda <a@x.edu>\nb@x.edu") == Roster(
        [Person("a@x.edu", "Ada"), Person("b@x.edu")], ["Line 1: “Section 2, Fall” is not an email address."]
    )


def test_a_section_and_a_group_both_count():
    assert parse("Email,Section,Group\na@x.edu,Monday,Team 2").people[0].groups == ("Team 2", "Monday")


def test_a_roster_copied_from_a_chatbot_loses_its_fence():
    assert parse("```csv\nemail,name\nana@x.example,Ana\n```\n") == Roster([Person("ana@x.example", "Ana")])


def test_lines_that_cannot_be_used_are_named():
    roster = parse("email,role,group\na@x.edu,,A\nb@x,,\nc@x.edu,dean,\na@x.edu,ta,\na@x.edu,,B")
    assert parse(f"Exported by ines@x.edu\n{CLEAN}") == Roster(PEOPLE, ["Line 1: it is above the heading row."])
    assert roster.people == [Person("a@x.edu", groups=("A", "B"))]
    assert roster.skipped == [
        "Line 3: “b@x” is not an email address.",
        "Line 4: the role “dean” is not one of instructor, assistant, learner.",
        "Line 5: a@x.edu has another role on line 2.",
    ]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"PK\x03\x04 a workbook", "Save as"),
        (b"name\nAda", "Nobody could be read"),
        (b"Year 9\nName;Contact;Parent\nAda;a@x.edu;b@home.example", "Line 2 has headings, but none is Email"),
        (b'email,name\na@x.edu,"Ada\nb@x.edu,Bo\nc@x.edu,Cy', "quotation mark"),
        (b"x" * 3_000_000, "2 MB"),
        (" ".join(f"{n}@x.edu" for n in range(MAX_PEOPLE + 1)), "5000 people"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_no_roster_is_refused_with_its_cause(source, cause):
    with pytest.raises(UnreadableRoster, match=cause):
        parse(source)


@given(st.lists(st.sampled_from(["email", "name", "group", "a@x.edu", "@", *',;\t"<>\n\r\x00 é\ud800'])).map("".join))
def test_any_text_gives_storable_people_or_a_refusal(text):
    with suppress(UnreadableRoster):
        for person in parse(text).people:
            assert f"{person.email}{person.name}{''.join(person.groups)}".isprintable()
