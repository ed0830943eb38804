import re

from billing.ledger.models import Entry
from tests.chat.asking import HANDBOOK, Asker, page_of, stock
from tests.documents import add_document, make_pdf
from tests.fakes.anthropic import Reply, Text
from tutor.chat.models import Message
from tutor.chat.signals import gap_found

TOPICS = ["Clay", "Wedging", "Pinching", "Coiling", "Slabs", "Centring", "Throwing", "Trimming", "Handles", "Slips"]
TOPICS += ["Drying", "Bisque", "Glazes", "Raku"]


def test_two_organizations_ask_the_same_and_each_gets_its_own_date(school, other_school, anthropic):
    for each, date in ((school, "3 May"), (other_school, "9 June")):
        add_document(each, "syllabus.md", f"# Syllabus\n\nThe exam is on {date}.", doc_id="bio-101", pinned=True)
    for _ in range(2):
        assert "3 May" in Asker(school)("When is the exam?")["answer"]
        assert "9 June" in Asker(other_school)("When is the exam?")["answer"]
    assert len(anthropic.calls) == 2


def test_an_off_topic_question_is_refused_for_free_and_logged_as_a_gap(school, anthropic):
    add_document(school, "handbook.md", HANDBOOK)
    gaps = []

    def note(message, reason, **kwargs):
        gaps.append((message.question, reason))

    gap_found.connect(note)
    answer = Asker(school)("How do vaccines work?")
    assert (answer["outcome"], answer["citations"]) == ("refused", [])
    assert answer["answer"].startswith("I don't have that information.")
    assert answer["topics"] == []
    assert gaps == [("How do vaccines work?", "refused")]
    assert (anthropic.calls, Entry.objects.count()) == ([], 0)


def test_a_refusal_offers_topics_only_near_the_subject_and_always_a_next_step(school, anthropic):
    stock(school)
    anthropic.script(Reply("I don't have that information."))
    for question, is_near, model_calls in [
        ("Who won the World Cup?", False, 0),
        ("Where does terracotta come from?", True, 0),
        ("Which glaze is safe for food?", True, 1),
    ]:
        answer = Asker(school)(question)
        page = page_of(school, answer)
        assert (answer["outcome"], len(anthropic.calls)) == ("refused", model_calls), question
        assert ("Glazing" in answer["topics"], "Nearest topics" in page) == (is_near, is_near), question
        assert "Try other words" in page and "Ask my instructor" in page


def test_refusal_still_works_after_good_answers_and_a_follow_up_is_not_refused(school, anthropic, settings):
    stock(school)
    for key in (settings.TUTOR_ANTHROPIC_API_KEY, ""):
        settings.TUTOR_ANTHROPIC_API_KEY = key
        anthropic.script(
            Reply(Text("The first firing.", cite="is the first firing")),
            Reply("How hot is bisque firing?"),
            Reply(Text("1000 degrees.", cite="1000 degrees")),
        )
        ask = Asker(school)
        assert "first firing" in ask("What is bisque firing?")["citations"][0]["quote"]
        assert "1000 degrees" in str(ask.then("And how hot is that?")["citations"])
        assert ask.then("Who won the 1998 World Cup?")["outcome"] == "refused"
    assert [call.model for call in anthropic.calls] == [
        settings.TUTOR_MODEL,
        settings.TUTOR_SMALL_MODEL,
        settings.TUTOR_MODEL,
    ]


def test_each_marker_opens_its_own_source_and_a_made_up_one_is_dropped(school, anthropic, local_model):
    facts = ["The red kiln is named Ada.", "The blue kiln is named Brunel.", "The green kiln is named Curie."]
    files = [
        add_document(school, f"{n}.pdf", make_pdf(["Studio notes follow.", fact])) for n, fact in enumerate(facts, 1)
    ]

    def natively(call):
        ninth = call.citation("Ada") | {"source": "passage-9", "search_result_index": 8}
        return Reply(
            Text("Green is Curie.", cite="Curie"), Text(" Blue is Brunel.", cite="Brunel"), Text(" So.", cite=ninth)
        )

    def with_markers(call):
        number = {name: re.search(rf'n="(\d)"[^>]*>\n[^\n]*{name}', call.prompt)[1] for name in ("Curie", "Brunel")}
        return Reply(Text(list(f"Green is Curie [{number['Curie']}]. Blue is Brunel.[{number['Brunel']}] So. [9]")))

    anthropic.script(natively, Reply(status=529))
    local_model.script(with_markers)
    client = school.client(school.learner)
    for question in ("What are the green and the blue kiln named?", "Name the green kiln and the blue kiln"):
        answer = Asker(school)(question)
        assert re.findall(r"(Curie|Brunel|So)\.? \[(\d)\]", answer["answer"]) == [("Curie", "1"), ("Brunel", "2")]
        links = re.findall(r'class="cite current" href="([^"]+)"', page_of(school, answer))
        for citation, link, file, fact in zip(answer["citations"], links, files[:0:-1], facts[:0:-1], strict=True):
            assert (citation["source"], citation["page"], citation["quote"]) == (file.source, 2, fact)
            assert file.version.text[slice(*citation["span"])] == fact
            panel = client.get(link).text
            assert f"<mark>{fact}</mark>" in panel
            assert f"p. 2 · {file.source}" in panel
        assert client.get(f"/messages/{answer['message_id']}/citations/9").status_code == 404


def test_citations_stay_with_the_message_that_they_support(school, anthropic):
    add_document(school, "plan.md", "# Plan\n\nWeek 1 teaches pinch pots.\n\nWeek 7 teaches salt glazing.")
    ask = Asker(school)
    ask("What does week 1 teach?")
    ask.then("What does week 7 teach?")
    saved = Message.objects.order_by("created_at")
    assert [message.citations.get().quote for message in saved] == [
        "Week 1 teaches pinch pots.",
        "Week 7 teaches salt glazing.",
    ]


def test_prices_stay_prices_and_code_is_no_citation(school, anthropic):
    stock(school)
    anthropic.script(
        Reply(Text("The kit is $15 and the book is $60.", cite="pencil"), " So \\(x^2\\), and `a[1]` or b[1].")
    )
    page = page_of(school, Asker(school)("What do I bring to the final exam?"))
    assert "The kit is $15 and the book is $60." in page
    assert "<msup><mi>x</mi><mn>2</mn></msup>" in page
    assert "<code>a[1]</code> or b[1]." in page
    assert page.count('class="cite ') == 1


def test_listing_every_week_reads_the_whole_schedule(school, anthropic, settings):
    filler = "Bring an apron and your own tools to the studio. " * 10
    add_document(
        school, "schedule.pdf", make_pdf(f"Week {n}: {topic}\n\n{filler}" for n, topic in enumerate(TOPICS, 1))
    )
    add_document(school, "handbook.md", HANDBOOK)
    ask, in_order = (
        Asker(school),
        re.compile(".*".join(f"Week {n}: {topic}" for n, topic in enumerate(TOPICS, 1)), re.S),
    )

    assert ask("List every week's topic")["notice"] is None
    assert in_order.search(anthropic.calls[0].prompt)
    settings.TUTOR_ANTHROPIC_API_KEY = ""
    assert in_order.search(ask("List every week's topic")["answer"])


def test_an_answer_says_which_part_of_a_long_document_was_read(school, local_model, settings):
    settings.TUTOR_LOCAL_CONTEXT = 4096
    add_document(school, "lecture-3.pdf", make_pdf(f"{topic} takes patience and care. " * 20 for topic in TOPICS))
    add_document(school, "lecture-13.md", "Lustre is a thin film of metal.")
    notice = Asker(school)("Summarise lecture three")["notice"]
    last = int(re.search(r"Only part of .* was read: pages 1 to (\d+) of 14", notice)[1])
    assert TOPICS[last - 1] in local_model.calls[0].prompt
    assert TOPICS[last] not in local_model.calls[0].prompt
