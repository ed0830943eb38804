"""The path of a question, up to the point where a model has to write. See docs/answers.md."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.utils import timezone
from django.utils.text import Truncator

from billing.limits import require_active
from billing.terms import Terms
from retrieval.index.api import Filters, Hit
from tenants.metrics import QUESTIONS
from tutor import phrases
from tutor.chat import caching, finding
from tutor.chat.answers import Answer, usage_summary
from tutor.chat.finding import Found
from tutor.chat.generation import Generation
from tutor.chat.models import Conversation, Intent, Message
from tutor.chat.prompt import RULES_TOKENS, Brief, Budget, build
from tutor.chat.questions import PASSAGES, Question, Turn, saved_turns
from tutor.chat.shelves import shelf_of
from tutor.chat.signals import weak_topics_wanted
from tutor.chat.sources import within
from tutor.chat.support import sounds_distressed
from tutor.courses.courses import require_open
from tutor.courses.searching import SearchUnavailable, search_in_turn
from tutor.llm.calls import Call, Payer
from tutor.llm.masking import NAME, mask
from tutor.llm.models import Policy
from tutor.llm.names import Names
from tutor.llm.prompts import tokens_in
from tutor.llm.routes import is_configured, routes, worth_trying
from tutor.teaching import guidance, hints
from tutor.teaching.plans import Plan, plan_of

TITLE_LENGTH = 70


@dataclass(frozen=True)
class Asked:
    """The answer is saved and final, unless there is a generation to run."""

    answer: Answer
    generation: Generation | None = None


def ask(question: Question) -> Asked:
    """Raises a Problem, such as QuotaExceeded, before anything is stored."""
    answer = Answer(
        new_message(question), distress=phrases.found_in(question.text, "distress"), rehearsal=question.rehearsal
    )
    generation = None
    if language := phrases.found_in(question.text, "crisis"):
        answer.support(language)
    else:
        require_open(question.seat.course)
        terms = require_active()
        plan = plan_of(question.seat.audience())
        if not question.rehearsal:
            plan.require_unpaused()
        if not small_talk(answer):
            generation = Pipeline(question, answer, terms, plan).run()
    if not generation:
        answer.finish()
    return Asked(answer, generation)


def new_message(question: Question) -> Message:
    course, title = question.seat.course, Truncator(" ".join(question.text.split())).chars(TITLE_LENGTH)
    earlier = question.in_place_of
    conversation = earlier.conversation if earlier else question.conversation
    return Message(
        id=earlier.id if earlier else uuid4(),
        conversation=conversation
        or Conversation(course=course, member=question.asker, title=title[:100], document=question.document),
        course=course,
        by_staff=question.seat.is_staff or question.seat.is_preview,
        question=question.text,
        standalone=question.text,
        usage=usage_summary(),
    )


def small_talk(answer: Answer) -> bool:
    text = answer.message.question
    for kind, other, reply in (("greeting", "thanks", "hello"), ("thanks", "greeting", "welcome")):
        if language := phrases.made_of(text, kind, other):
            answer.message.intent = Intent.SMALL_TALK
            answer.say(phrases.say(reply, language))
            return True
    return False


class Pipeline:
    def __init__(self, question: Question, answer: Answer, terms: Terms, plan: Plan) -> None:
        self.started = time.monotonic()
        self.question, self.answer, self.message = question, answer, answer.message
        self.plan, self.audience = plan, plan.audience
        conversation = self.message.conversation
        self.turns = question.history + ([] if conversation._state.adding else saved_turns(conversation, self.audience))
        answer.earlier_questions = [turn.question for turn in self.turns]
        self.filters = question.filters
        if conversation.document_id:
            self.filters = replace(self.filters or Filters(), documents=(conversation.document_id,))
        self.policy = Policy.current() if is_configured() else Policy()
        self.routes = routes(policy=self.policy, terms=terms)
        self.payer = Payer("answer", question.asker, question.seat.course.id, terms=terms)
        self.call: Call | None = None

    def run(self) -> Generation | None:
        generation = None
        try:
            generation = self.answered()
        except SearchUnavailable:
            QUESTIONS.add("failed")
            raise
        finally:
            if self.call and not generation:
                self.call.end(delivered=False)
        return generation

    def answered(self) -> Generation | None:
        text = self.question.text
        if not self.routes and (language := phrases.found_in(text, "practice")):
            self.message.intent = Intent.SMALL_TALK
            self.answer.say(phrases.say("go_practise", language))
            return None
        if hint := hints.hint_for(self.plan, text, self.answer.earlier_questions):
            return self.hinted(hint)
        if phrases.is_rework(text) and (self.turns or not finding.asks_for_whole(text)):
            self.message.intent = Intent.REWORK
            if not finding.real_questions(self.turns):
                self.message.intent = Intent.SMALL_TALK
                self.answer.say(phrases.say("which", phrases.made_of(text, "rework", "thanks") or "en"))
                return None
        found = self.find()
        self.answer.traced(found.ranking.hits, [])
        is_course_question = found.relevant and "?" in text
        if not (is_course_question or self.answer.distress) and sounds_distressed(self.audience, text):
            self.answer.distress = self.answer.language
        if not found.relevant:
            self.answer.refuse(self.audience, found)
        elif not self.routes:
            self.answer.quote(self.audience, found)
        else:
            return self.generation(found)
        return None

    def hinted(self, hint: hints.Hint) -> Generation | None:
        """The lectures are searched for the problem itself, however the learner put it."""
        self.answer.hint, self.filters = hint, Filters(documents=self.plan.material)
        ranking = search_in_turn(self.audience, hint.match.problem.text, top_k=PASSAGES, filters=self.filters)
        found = Found(ranking, None)
        self.message.index_version = found.ranking.index_version
        if not self.answer.distress and sounds_distressed(self.audience, self.question.text):
            self.answer.distress = self.answer.language
        if self.routes and found.ranking.hits:
            return self.generation(found)
        self.answer.quote(self.audience, found)
        return None

    def find(self) -> Found:
        subject, before = self.question.text, finding.real_questions(self.turns)
        if self.message.intent == Intent.REWORK:
            subject = before.pop().question
        elif before and hints.is_attempt(subject):
            # An attempt says little of its subject, so it is searched with the question that it is an attempt at.
            posed = next((turn.question for turn in reversed(before) if not hints.is_attempt(turn.question)), "")
            subject, before = f"{posed} {subject}".strip(), []
        elif self.routes and finding.needs_rewriting(subject, before):
            self.call = self.reserve_ahead()
            payer = replace(self.payer, purpose="rewrite", part_of=self.call.reservation)
            private, turns = self.private(subject, before[-finding.REWRITE_TURNS :])
            rewritten = None if NAME in private else finding.rewritten(private, turns, payer)
            # Search needs a name that the small model may not read, and can join the turns by itself.
            subject = rewritten if rewritten and NAME not in rewritten else subject
        found = finding.find(self.audience, subject, before, self.filters, self.question.top_k)
        self.message.standalone, self.message.index_version = found.ranking.query, found.ranking.index_version
        if found.ranking.mended and (typed := finding.as_typed_if_signed(subject, before, self.question.asker)):
            self.message.standalone = typed
            return replace(found, ranking=replace(found.ranking, mended=()))
        return found

    def reserve_ahead(self) -> Call:
        """Rewriting is paid for, so the question is reserved first, for the largest prompt that it can lead to."""
        self.routes = worth_trying(self.routes)
        budget = Budget.of(self.routes[0].model)
        tokens = RULES_TOKENS + budget.outline + budget.pinned + budget.history + 2 * budget.passages
        tokens += tokens_in(guidance.rules_of(self.plan).text) + guidance.MOST_NOTE_TOKENS
        seconds = settings.TUTOR_ANSWER_TIMEOUT
        return Call(
            self.routes[0],
            self.payer,
            prompt_tokens=tokens,
            max_tokens=budget.answer,
            seconds=seconds,
            is_question=True,
        )

    def private(self, text: str, turns: list[Turn], hits: Iterable[Hit] = ()) -> tuple[str, list[Turn]]:
        """A question and the turns before it, as a model may read them beside these passages."""
        said = [text, *(f"{turn.question}\n{turn.answer}" for turn in turns)]
        names = Names(said, self.question.seat.member, (f"{hit.title} {hit.headings} {hit.text}" for hit in hits))
        in_questions = mask if self.policy.mask_questions else str
        # A quoted answer holds a document's words unmasked.
        in_answers = mask if turns and shelf_of(self.audience).masked else in_questions
        return in_questions(names.hidden_in(text)), [
            Turn(in_questions(names.hidden_in(turn.question)), in_answers(names.hidden_in(turn.answer)))
            for turn in turns
        ]

    def generation(self, found: Found) -> Generation | None:
        route, *fallbacks = self.routes if self.call else worth_trying(self.routes)
        # A hint's filter narrows its searches, and leaves the prefix as the class has it cached.
        shelf, seat = shelf_of(self.audience, None if self.answer.hint else self.filters), self.question.seat
        is_for_the_learner = seat.member == self.question.asker and not self.question.rehearsal
        replies: list[Any] = weak_topics_wanted.send(Message, seat=seat) if is_for_the_learner else []
        weak = [topic for _, topics in replies for topic in topics]
        sent = within(found.ranking.hits, Budget.of(route.model).passages)
        question, turns = self.private(self.question.text, self.turns, sent)
        brief = Brief(
            course_title=self.question.seat.course.title,
            shelf=shelf,
            turns=turns,
            question=question,
            hits=found.ranking.hits,
            whole=found.whole,
            today=timezone.localdate(),
            guidance=guidance.guidance_for(self.plan, shelf.masked, self.question.text, self.answer.hint, weak),
            language=self.answer.language,
            course_id=seat.course.id,
        )
        built = build(brief, route.model)
        is_personal = self.turns or self.answer.distress or mask(brief.question) != self.question.text
        is_personal = is_personal or brief.guidance.is_personal
        key = None if is_personal or self.question.rehearsal else caching.answer_key(brief, built, route)
        self.call = self.call or Call.of(
            built.request, route, self.payer, settings.TUTOR_ANSWER_TIMEOUT, is_question=True
        )
        if key and (earlier := caching.earlier_answer(key)):
            self.answer.traced(found.ranking.hits, built.used)
            self.answer.repeat(earlier)
            self.call.end(delivered=True)
            return None
        self.answer.begin()
        generation = Generation(
            self.answer,
            found,
            brief,
            self.filters,
            built=built,
            call=self.call,
            payer=self.payer,
            fallbacks=fallbacks,
            started=self.started,
        )
        generation.cache_key = key
        return generation
