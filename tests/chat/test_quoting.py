from importlib.resources import files

import pptx
import pytest
from django.urls import reverse

from retrieval.index.glossary import glossed
from tests.chat.asking import Asker, page_of, stock
from tests.documents import add_document, make_pdf
from tests.readers.samples import encoded
from tutor.local import demo

NOTES = """# Studio notes

## Kiln schedule

| Kiln | Day | Cone |
|---|---|---|
| Electric | Monday | 6 |
| Gas | Thursday | 10 |

## Loading

Load the kiln in this order:

1. Shelves go in first.
2. Tall pots go at the back.

## Shrinkage

Clay shrinks by $s = 1 - d/w$, so mark 2\\*3\\*4 tiles [1] in \\_pencil\\_ first.

```python
def shrinkage(wet, dry):
    return 1 - dry / wet
```
"""
STUDIO = """# Wheel class

The wheel class runs for twelve teaching weeks.

Glazing test ........................ 4

## Staff

| Name | Role |
|---|---|
| Bo Lind | Technician |
| Eva Moll | Teaching assistant |
| Dr. Noor Aziz | Instructor |

## Grades

| Piece | Weight |
|---|---|
| Sketchbook | 20% |
| Bowls | 45% |
| Teapot | 35% |
| Safety quiz | Pass or fail |

## Tests

The glazing test is short. We meet for it on Friday at 14:00.

## Kit

Required for every session:

- A sponge and a cutting wire for the wheel.
- A bucket with a lid, to carry slip home.
- A notebook with squared paper.
- An apron of heavy cotton that covers the knees.
"""


def test_it_quotes_the_sentence_that_answers_and_not_its_whole_passage(school):
    stock(school)
    answer = Asker(school)("How many times should I wedge each lump?")
    assert (answer["outcome"], answer["usage"]["calls"]) == ("quoted", 0)
    assert answer["answer"] == "> Wedge each lump fifty times before throwing it on the wheel. [1]"
    assert "Quoted from the course" in page_of(school, answer)


def test_tables_lists_code_and_formulas_keep_their_form(school):
    text, ask = add_document(school, "notes.md", NOTES).version.text, Asker(school)
    for question, expected in [
        ("Which day is the gas kiln fired?", "| Kiln | Day | Cone |\n| --- | --- | --- |\n"),
        ("In which order do I load the kiln?", "order:\n> 1. Shelves go in first.\n> 2. Tall pots go at the back."),
        ("Show me the code for shrinkage", "```\ndef shrinkage(wet, dry):\n    return 1 - dry / wet\n```\n["),
        ("How much does clay shrink?", "$s = 1 - d/w$"),
    ]:
        assert expected in ask(question)["answer"]
        assert all(text[slice(*each["span"])] == each["quote"] for each in ask.last["citations"])
    page = page_of(school, ask.last)
    assert "<math" in page
    assert "mark 2*3*4 tiles [1] in _pencil_ first." in page


def test_an_empty_cell_keeps_its_column_in_a_quote_and_in_the_document(school):
    table = "| Kiln | Day | Cone |\n|---|---|---|\n| Electric | Monday | 6 |\n| Raku | | 06 |\n| | Friday | 10 |"
    document = add_document(school, "kilns.md", f"# Kilns\n\n{table}\n\n$$a \\quad b \\log n$$")
    assert "| Raku |  | 06 [" in Asker(school)("Which cone is the raku kiln fired to?")["answer"]
    page = school.client(school.learner).get(reverse("courses:read", args=[school.course.id, document.id])).text
    assert "<td>Raku</td><td></td><td>06</td></tr><tr><td></td><td>Friday</td>" in page
    assert '<mspace width="1em">' in page
    assert '<mo lspace="0.17em" rspace="0.17em">log</mo>' in page


def test_a_quote_keeps_its_label_and_its_whole_list_and_leaves_other_rows_out(school):
    add_document(school, "notes.md", f"{NOTES}\n## Prerequisites\n\nCERAMICS 101\n")
    steps = ["To recycle clay, do these things:\n\n1. Dry the scraps.", "2. Soak them in water.\n\n3. Knead them."]
    add_document(school, "recycling.pdf", make_pdf(steps))
    ask = Asker(school)
    assert ask("What are the prerequisites?")["answer"].startswith("> Prerequisites\n>\n> CERAMICS 101 [1]")
    assert "Electric" not in ask("When is the gas kiln?")["answer"]
    assert "1. Dry the scraps.\n> 2. Soak them in water.\n> 3. Knead them." in ask("How do I recycle clay?")["answer"]


def test_the_labels_of_a_diagram_are_not_quoted_but_a_list_of_numbers_is(school):
    for number, opening in enumerate(["A kiln shelf rests on three posts.", "The studio fires glazes to these cones:"]):
        deck = pptx.Presentation()
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        for row, text in enumerate([opening, "• 4", "• 6", "• 10"]):
            shapes.add_textbox(0, row * 10**6, 10**6, 10**5).text = text
        add_document(school, f"{number}.pptx", encoded(deck))
    ask = Asker(school)
    assert ask("What does a kiln shelf rest on?")["answer"] == "> A kiln shelf rests on three posts. [1]"
    assert "10" in ask("Which cones does the studio fire glazes to?")["answer"]


def test_the_first_quote_holds_the_kind_of_fact_that_is_asked_for(school):
    add_document(school, "studio.md", STUDIO)
    ask = Asker(school)
    for question, wanted, unwanted in [
        ("Who teaches the wheel class?", "Dr. Noor Aziz", "Technician"),
        ("Who are the TAs of the wheel class?", "Eva Moll", "Technician"),
        ("How much is the teapot worth in my grade?", "Teapot | 35%", "Sketchbook"),
        ("How much is the safety quiz worth in my grade?", "Pass or fail", "Bowls"),
        ("When is the glazing test?", "Friday at 14:00", "...."),
    ]:
        assert wanted in ask(question)["answer"].split("[")[0]
        assert unwanted not in ask.last["answer"]
    assert ask("Which apron is required?")["answer"].startswith("> Required for every session:")
    assert ask("Must the cotton apron cover my knees?")["answer"].startswith(
        "> Required for every session: [1]\n\n> - An"
    )


def test_an_answer_does_not_trail_off_into_weak_quotes(school):
    add_document(school, "syllabus.md", (files("tutor.local") / "demo_course/syllabus.md").read_bytes())
    ask = Asker(school)
    for question, row in [("Who teaches this course?", "Dr. Amara Okafor"), ("When is the midterm?", "Midterm exam")]:
        assert [citation["quote"].split(" | ")[0] for citation in ask(question)["citations"]] == [row]


def test_a_table_is_not_quoted_for_standing_beside_the_answer(school):
    add_document(school, "syllabus.md", (files("tutor.local") / "demo_course/syllabus.md").read_bytes())
    quote = Asker(school)("can i bring a calculator")["citations"][0]["quote"]
    assert " ".join(quote.split()).endswith("Calculators and phones are not allowed.")


def test_an_item_without_a_bullet_is_quoted_by_itself(school):
    items = [
        "Kiln shelves are scraped every Monday",
        "Aprons are washed every Friday",
        "Sponges are replaced each term",
    ]
    add_document(school, "chores.txt", "\n".join(items))
    assert Asker(school)("When are aprons washed?")["answer"] == f"> {items[1]} [1]"


def test_a_request_for_a_quiz_is_sent_to_practice(school):
    stock(school)
    ask, link = Asker(school), f'href="/courses/{school.course.id}/practice">Open Practice'
    for text, opening in [
        ("quiz me on glazing", "Here I can only quote"),
        ("Can you give me some practice questions?", "Here I can only quote"),
        ("Frag mich zum Glasieren ab", "Hier kann ich"),
    ]:
        assert ask(text)["answer"].startswith(opening)
        assert link in page_of(school, ask.last)
    assert ask("Will the final exam test me on glazing?")["outcome"] == "quoted"
    assert link not in page_of(school, ask.last)


def test_quotes_that_may_not_answer_are_marked_before_they_are_read(school):
    add_document(school, "syllabus.md", (files("tutor.local") / "demo_course/syllabus.md").read_bytes())
    ask, warning = Asker(school), "These quotes may not answer your question"
    assert ask("How do I prepare for a driving exam?")["notice"].endswith("they may not answer your question.")
    assert warning in page_of(school, ask.last).partition("<blockquote")[0]
    assert warning not in page_of(school, ask("When is the final exam?"))


def test_a_question_in_another_language_gets_its_own_row_of_a_table(school):
    add_document(school, "syllabus.md", (files("tutor.local") / "demo_course/syllabus.md").read_bytes())
    ask = Asker(school)
    for question, wanted in [
        ("¿Cuándo es el examen parcial?", "Midterm exam"),
        ("Wann ist die Abschlussprüfung?", "Final exam"),
    ]:
        quotes = [citation["quote"] for citation in ask(question)["citations"]]
        assert [quote.split(" | ")[0] for quote in quotes if " | " in quote] == [wanted]


def test_rows_of_one_table_keep_their_order(school):
    add_document(school, "syllabus.md", (files("tutor.local") / "demo_course/syllabus.md").read_bytes())
    quotes = [citation["quote"] for citation in Asker(school)("what happens on friday")["citations"]]
    assert [quote.split(" | ")[0] for quote in quotes[:4]] == [f"Problem set {number}" for number in (1, 2, 3, 4)]


def test_campus_words_get_the_sentence_that_puts_them_otherwise(school):
    for file in sorted(demo.COURSE_FILES.glob("*.md")):
        add_document(school, file.name, file.read_bytes(), **demo.DETAILS.get(file.name, {}))
    ask = Asker(school)
    for question, wanted in [
        ("what do i need for an A", "A | 90% or more"),
        ("is 72 a c", "C | 70% to 79%"),
        ("is there class on friday", "The weekly lab is on Fridays"),
        ("wat time is class", "Lectures are on Mondays and Wednesdays"),
        ("do i need to buy a book", "There is no required textbook"),
        ("when r office hrs", "Tuesdays 14:00 to 16:00"),
        ("pre reqs", "CS 101"),
        ("Wann sind die Sprechstunden?", "Tuesdays 14:00 to 16:00"),
    ]:
        assert wanted in ask(question)["citations"][0]["quote"], question
        assert "may not answer" not in ask.last["notice"], question


def test_need_and_get_do_not_choose_the_quote(school):
    add_document(school, "syllabus.md", (files("tutor.local") / "demo_course/syllabus.md").read_bytes())
    assert "Access Office" in Asker(school)("i have adhd can i get more time")["citations"][0]["quote"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("whens the quiz", "when is the quiz"),
        ("wats a kiln", "what is a kiln"),
        ("r u open for 2 hrs", "are you open for 2 hours"),
        ("do u round grades", "do you round grades"),
    ],
)
def test_texting_is_spelled_out(typed, meant):
    assert glossed(typed) == meant


@pytest.mark.parametrize(
    "question",
    [
        "how to do u substitution",
        "is r the radius",
        "what happens when r equals 0",
        "who built angkor wat",
        "what frequency is an A",
        "what is a b tree",
        "what is a c++ template",
        "what is class in python",
        "is this class hard",
        "who narrates the book",
    ],
)
def test_letters_and_words_of_the_subject_are_not_taken_for_slang(question):
    assert glossed(question) == question
