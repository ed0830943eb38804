import io
import json

import pytest

from tutor.evaluation import files
from tutor.evaluation.labels import label_of

ROWS = [
    ["question", "kind", "doc", "quote", "answer"],
    ["Wie heiß ist der Ofen?", "answerable", "kiln.md", "It reaches 950 degrees", "950"],
    ["Who won the cup?", "off-topic", "", "", ""],
]
EXPECTED = [
    ("Wie heiß ist der Ofen?", "answerable", [{"doc": "kiln.md", "quote": "It reaches 950 degrees"}], "950"),
    ("Who won the cup?", "off-topic", [], ""),
]
OBJECTS = [
    {"question": EXPECTED[0][0], "evidence": EXPECTED[0][2], "answer": 950, "id": "a1", "history": None},
    {"Query": EXPECTED[1][0], "kind": "off_topic", "evidence": []},
]


def sheet(delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in ROWS)


def read(content):
    return files.read(io.BytesIO(content.encode() if isinstance(content, str) else content))


SAVED = {
    "plain": sheet(),
    "excel": sheet(";", "\r\n").encode("utf-8-sig"),
    "unicode text": sheet("\t", "\r\n").encode("utf-16"),
    "windows": sheet().encode("cp1252"),
    "title and gaps": "Golden set, autumn,,,\n,,,,\n" + sheet(end=",\n\n"),
    "declared separator": "sep=;\n" + sheet(";"),
    "typed": sheet(", ").replace("question", "Question ").replace("doc", "Document").replace("off-topic", "Off topic"),
    "pasted twice": sheet() * 2,
    "json lines": "\r\n\r\n".join(map(json.dumps, OBJECTS)),
    "from a chatbot": f"```csv\n{sheet()}```\n",
    "json list": json.dumps(OBJECTS, indent=2),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_golden_set_reads_the_same_however_it_was_saved(way):
    assert [(one.question, one.kind, one.evidence, one.answer) for one in read(SAVED[way])] == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "No heading names a column"),
        ("question,doc\n", "holds no questions"),
        ("question,doc\nWhen?,a.md\nWhere?,\n", "Line 3: Say where the answer is"),
        ("question,kind\nWhen?,maybe\n", 'Line 2: kind: "maybe" is not a valid choice'),
        ("question,doc\nWhen, and where?,a.md\n", "Line 2 has more cells than the heading"),
        ('question,quote\nWhen?,"On Friday\nWhere?,In room 4\n', "quotation mark on line 2"),
        ("question,kind,doc\nWhen?,,a.md\nwhen?,leak,a.md\n", "Line 3: This question is listed before as “answerable”"),
        ('{"question": "When?", "doc": "a.md"}\n{"question": "Where?",}\n', "Line 2 is not valid JSON"),
        ('[{"question": "When?",\n "doc": "a.md",\n}]', "no comma before a closing bracket"),
        ("{“question”: “When?”, “doc”: “a.md”}", "Line 1 is not valid JSON at character 2. JSON needs straight double"),
        ('{"question": "When?", "doc": "a.md"}\n"Where?"', "Line 2 does not begin a valid JSON object"),
        ('{"question": "When?", "evidence": [{"quote": "..."}]}', "Line 1: evidence.0: Name a document"),
        (b"PK\x03\x04", "choose Save as"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_its_line(content, cause):
    with pytest.raises(files.UnreadableGoldenSet) as refusal:
        read(content)
    assert cause in str(refusal.value)


def test_a_cell_that_reads_like_a_columns_name_is_not_taken_for_a_heading():
    found = read("Questions\nquestion,doc,answer\nWhat does SELECT begin?,sql.md,Query\nWhat is due?,Questions,\n")
    assert [(one.question, one.evidence[0]["doc"], one.answer) for one in found] == [
        ("What does SELECT begin?", "sql.md", "Query"),
        ("What is due?", "Questions", ""),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "question,doc,answer,source,reference\nWhen?,a.md,Friday,Ines,page 4\n",
        '{"question": "When?", "doc": "a.md", "answer": "Friday", "source": "Ines", "reference": "page 4"}',
    ],
)
def test_a_fields_own_name_wins_over_another_word_for_it(content):
    assert [(one.evidence[0]["doc"], one.answer) for one in read(content)] == [("a.md", "Friday")]


def test_a_language_is_one_language_however_it_is_typed():
    typed = ["de", "DE.", "ｄｅ", "German", "Deutsch", "pt-BR", "gsw"]
    rows = "".join(f"Question {number}?,a.md,{language}\n" for number, language in enumerate(typed))
    assert [one.language for one in read(f"question,doc,language\n{rows}")] == [*["de"] * 5, "pt-br", "gsw"]


@pytest.mark.parametrize("file_type", ["csv", "jsonl"])
def test_an_export_reads_back_as_it_was(file_type):
    label = {
        "question": '=SUM(1, 2) or "3"?\nWhy;',
        "history": [{"role": "user", "content": "What is 2+1?"}, {"role": "user", "content": "And 1+2?"}],
        "kind": "answerable",
        "evidence": [{"doc": "a.md", "quote": "-1 is less"}, {"doc": "b.md", "quote": ""}],
        "answer": "+3",
        "language": "en",
        "split": "held-out",
    }
    content = files.exported(read(json.dumps(label)), file_type).getvalue()
    assert [label_of(golden) for golden in read(content)] == [label]
    assert (b"\"'=SUM" in content) == (file_type == "csv")
