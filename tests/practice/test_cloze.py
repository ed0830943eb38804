import pytest

from retrieval.extraction import Block, Extraction
from tutor.practice.cloze import cloze_drafts
from tutor.practice.grading import is_question
from tutor.teaching.statements import statements_in
from tutor.teaching.wording import gist


def cards(*lines):
    """A line that starts with # is a heading."""
    blocks, text = [], ""
    for line in lines:
        words = line.lstrip("# ")
        blocks.append(Block("heading" if line[0] == "#" else "paragraph", len(text), len(text) + len(words), level=1))
        text += f"{words}\n\n"
    return cloze_drafts(list(statements_in(Extraction(text, blocks))))


@pytest.mark.parametrize(
    ("lines", "prompt", "answer"),
    [
        (["# Engobes", "An engobe is a coat of liquid clay under the glaze."], "A(n) _____ is a coat of", "Engobe"),
        (["# Glossary", "grog: fired clay that is ground up and mixed in"], "_____: fired clay", "Grog"),
        (["The glaze may crack as it cools. This is called crazing."], "The glaze may crack as it cools.", "Crazing"),
        (["# Loss on ignition", "Loss on ignition (LOI) is the weight that burns away."], None, None),
        (
            ["# Wax resist", "Wax resist (WR) keeps the glaze off a foot; wax resist burns away."],
            "_____ keeps the glaze off a foot; _____ burns",
            "Wax resist",
        ),
        (
            ["# Schrühbrand", "Der Schrühbrand ist der erste Brand, der den Ton hart macht."],
            "Der _____ ist",
            "Schrühbrand",
        ),
        (["It is a coat of liquid clay that lies under the glaze."], None, None),
        (["The result is a pot that holds water. The result is a pot that lasts for years."], None, None),
        (["The crack that is shown in Figure 3 on the left is called a dunt."], None, None),
        (["A kiln that is heated by burning wood is called a wood kiln."], None, None),
    ],
)
def test_a_card_is_a_definition_that_stands_alone_and_keeps_its_secret(lines, prompt, answer):
    made = [(card.prompt[: len(prompt or "")], card.answer) for card in cards(*lines)]
    assert made == ([(prompt, answer)] if prompt else [])


def test_no_wrong_option_could_be_right():
    first, *_ = cards(
        "Clay that is thinned with water until it pours is called slip.",
        "A white slip that is brushed on under the glaze is called an engobe.",
        "Fired clay that is ground up and mixed back in is called grog.",
        "A fine net of cracks in a cooled glaze is called crazing.",
    )
    assert (first.answer, sorted(first.wrong_options)) == ("Slip", ["Crazing", "Grog"])


def test_an_adjective_is_not_an_option_among_nouns():
    made = cards(
        "A glaze is matte if it scatters the light that falls on it. Most matte glazes are soft.",
        "Clay that is thinned with water until it pours is called slip.",
        "Fired clay that is ground up and mixed back in is called grog.",
        "A fine net of cracks on a cooled pot is called crazing.",
    )
    options = {card.answer: sorted(card.wrong_options) for card in made}
    assert (options["Matte"], options["Slip"]) == ([], ["Crazing", "Grog"])


def test_answers_are_compared_as_people_type_them():
    same = [
        ("4", " 4.0 "),
        ("1/2", "0.5"),
        ("Hash tables", "the hash-table."),
        ("Café", "cafe"),
        ("O(n + k)", "$O(n+k)$"),
    ]
    same += [("Arteries", "artery"), ("Caches", "cache"), ("Viruses", "virus"), ("Dijkstra’s", "dijkstra's")]
    different = [
        ("-4", "4"),
        ("n + k", "n - k"),
        ("Abiotic", "biotic"),
        ("Organ", "organism"),
        ("n!", "n"),
        ("a*b", "ab"),
    ]
    assert [pair for pair in same if gist(pair[0]) != gist(pair[1])] == []
    assert [pair for pair in different if gist(pair[0]) == gist(pair[1])] == []


def test_a_guess_is_not_a_question():
    assert all(map(is_question, ["what does osmotic mean", "Why would the water move at all?", "¿Qué es eso?"]))
    assert not any(map(is_question, ["osmosis?", "Is it the cell wall?", "When water moves", "I think it is salt?"]))
