from django.urls import reverse

from tests.chat.asking import Asker, page_of, stock
from tests.documents import add_document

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
    document = add_document(school, "kilns.md", f"# Kilns\n\n{table}\n\n$$a \\quad b$$")
    assert "| Raku |  | 06 [" in Asker(school)("Which cone is the raku kiln fired to?")["answer"]
    page = school.client(school.learner).get(reverse("courses:read", args=[school.course.id, document.id])).text
    assert "<td>Raku</td><td></td><td>06</td></tr><tr><td></td><td>Friday</td>" in page
    assert '<mspace width="1em">' in page
