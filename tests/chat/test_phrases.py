import re

import pytest

from tests.chat.asking import Asker, page_of, stock
from tests.fakes.anthropic import Reply, Text, ToolUse
from tutor import phrases
from tutor.llm.masking import mask
from tutor.phrases import is_rework


def test_every_language_has_every_phrase():
    assert {frozenset(entries) for entries in phrases.phrasebook().values()} == {frozenset(phrases.phrasebook()["en"])}
    for name, versions in phrases.replies().items():
        assert versions.keys() == phrases.phrasebook().keys(), name
        assert len({frozenset(re.findall(r"\{\w+\}", text)) for text in versions.values()}) == 1, name


def test_a_short_question_has_its_language_and_a_shorter_one_that_of_the_conversation():
    asked = {
        "en": "Midterm date?",
        "es": "¿Hay examen?",
        "fr": "Quand est l'examen ?",
        "de": "Wann ist die Klausur?",
        "pt": "Quando é a prova?",
        "it": "Quando è l'esame?",
        "ru": "Когда экзамен?",
        "zh": "考试在哪？",
        "ar": "متى الامتحان؟",
    }
    assert [phrases.language_in(text) for text in asked.values()] == list(asked)
    assert [phrases.language_in("x = 42", [text, "ok"]) for text in asked.values()] == list(asked)
    assert phrases.language_in("When is it?", [asked["de"]]) == "en"


def test_what_a_button_asks_keeps_the_conversation_in_its_language(school, anthropic):
    for language in phrases.phrasebook():
        topic, hint = phrases.say("ask_topic", language, topic="Glazing"), phrases.say("ask_hint", language)
        assert phrases.language_in(topic) == phrases.language_in(hint, [topic]) == language
        assert is_rework(hint), hint
    stock(school)
    anthropic.script(Reply(phrases.REFUSAL))
    refusal = Asker(school)("Welche Glasur ist für Lebensmittel geeignet?")
    assert f'data-ask="Was sagt der Kurs über {refusal["topics"][0]}?"' in page_of(school, refusal)


def test_steps_and_notices_are_in_the_language_of_the_question(school, anthropic):
    stock(school, pinned=True)
    ask, question = Asker(school), "Wann ist das final exam in Hall 12?"
    claim = Text("Am 14. Dezember, siehe https://elsewhere.example/a", cite="final exam is on")
    anthropic.script(Reply(ToolUse("outline", {})), Reply(claim, stop_reason="max_tokens"), Reply(status=529))
    answer = ask(question)
    assert "siehe (Link entfernt)" in answer["answer"]
    assert answer["notice"] == "Diese Antwort hat ihre Höchstlänge erreicht. Bitte den Tutor, weiterzuschreiben."
    assert [step["label"] for step in answer["steps"]] == ["Kursunterlagen durchgesehen"]
    assert ask(question)["notice"].startswith("Das Sprachmodell ist ausgefallen. D")


def test_only_a_message_with_no_subject_is_small_talk_or_a_rework():
    assert [phrases.made_of(text, "greeting") for text in ("Hi there!", "你好啊", "Buenos días")] == ["en", "zh", "es"]
    assert all(map(is_rework, ["Give me an example", "ok, but why?", "I still don't get it", "能再解释一下吗"]))
    for text in (
        "Hi, when is the exam?",
        "Explain hashing more simply",
        "What is a list?",
        "What is a table",
        "%",
        "% ?",
        "test",
    ):
        assert not (is_rework(text) or phrases.made_of(text, "greeting", "thanks")), text


def test_studying_a_subject_is_not_a_crisis():
    for text in (
        "I’ve been thinking about suicide",
        "i dont want to be alive",
        "quiero morirme",
        "我不想活了",
        "want to die",
    ):
        assert phrases.found_in(text, "crisis"), text
    for text in ("What did Durkheim say about suicide?", "How do I kill a process?", "Is self-harm covered in week 4?"):
        assert not (phrases.found_in(text, "crisis") or phrases.found_in(text, "distress")), text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to a.b+c@uni.example.", "Write to [email]."),
        ("(555) 201-7788, +44 20 7946 0958 or 030 1234567.", "[phone], [phone] or [phone]."),
        ("SSN 078-05-1120, s1234567, student ID is 48213.", "SSN [id], [id], student ID is [id]."),
        ("On 2027-01-02 at 10:00, CS 101 and E-417: 3.1415926, 1000000 and 2, 5, 8, 12, 16.", None),
    ],
)
def test_masking(text, masked):
    assert mask(text) == (masked or text)
