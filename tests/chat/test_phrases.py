import pytest

from tutor.chat import phrases
from tutor.chat.finding import is_rework
from tutor.llm.masking import mask


def test_every_language_has_every_phrase():
    assert {frozenset(entries) for entries in phrases.phrasebook().values()} == {frozenset(phrases.phrasebook()["en"])}


def test_only_a_message_with_no_subject_is_small_talk_or_a_rework():
    assert [phrases.made_of(text, "greeting") for text in ("Hi there!", "你好啊", "Buenos días")] == ["en", "zh", "es"]
    assert all(map(is_rework, ["Give me an example", "ok, but why?", "I still don't get it", "能再解释一下吗"]))
    for text in (
        "Hi, when is the exam?",
        "Explain hashing more simply",
        "What is a list?",
        "What is a table",
        "?",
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
