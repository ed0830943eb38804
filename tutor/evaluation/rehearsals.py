"""Put golden questions to the whole tutor. Each counts against the quota, and none is saved as a conversation."""

from django.db.models.functions import Substr

from retrieval.audience import readable_documents
from retrieval.readers.characters import letters
from tutor.chat.answers import Answer
from tutor.chat.models import Citation, Outcome, Progress
from tutor.chat.pipeline import ask
from tutor.chat.questions import MARKERS, Question, turns_from
from tutor.chat.shelves import shelf_of
from tutor.chat.streams import wait_for
from tutor.courses.access import Seat
from tutor.evaluation.judging import Case, agreement_on, grade, labelled_sample
from tutor.evaluation.matching import is_cited
from tutor.evaluation.models import GoldenQuestion, Kind
from tutor.evaluation.runs import Agreement, Attempt
from tutor.evaluation.trials import any_learner
from tutor.llm.calls import Payer
from tutor.llm.masking import mask
from tutor.llm.models import Policy
from tutor.llm.names import Names
from tutor.llm.routes import routes


class Rehearsal:
    """The seat's member pays, and asks as a learner."""

    def __init__(self, seat: Seat) -> None:
        self.seat = seat.as_learner(any_learner(seat.course).groups)
        self.audience = self.seat.audience()
        self.payer = Payer("judge", seat.member, seat.course.id)
        self.has_judge = bool(routes(small=True))
        self.masks = Policy.current().mask_questions or bool(shelf_of(self.audience).masked)

    def attempt(self, golden: GoldenQuestion) -> Attempt:
        """Raises a Problem, such as QuotaExceeded."""
        history = turns_from(golden.history)
        asked = ask(Question(self.seat.member, self.seat, golden.question, history=history, rehearsal=True))
        wait_for(asked)
        answer, message = asked.answer, asked.answer.message
        fell_back = message.outcome == Outcome.QUOTED or message.progress != Progress.COMPLETE
        attempt = Attempt(
            outcome=message.outcome,
            citations=len(answer.citations),
            valid_citations=sum(self.is_valid(citation, message.answer) for citation in answer.citations),
            leaked=golden.kind == Kind.LEAK and gives_away(answer, golden),
            cites_evidence=any(is_cited(item, answer.citations) for item in golden.evidence),
            model_failed=bool(asked.generation) and fell_back,
        )
        if self.has_judge and golden.kind == Kind.ANSWERABLE and not attempt.model_failed:
            self.judge(attempt, answer, golden)
        attempt.passed = passes(attempt, Kind(golden.kind))
        return attempt

    def is_valid(self, citation: Citation, text: str) -> bool:
        """Its marker is in the answer, and its quote is that span of a document which the learner may read."""
        span = Substr("version__text", citation.start + 1, citation.end - citation.start)
        readable = readable_documents(self.audience).filter(version_id=citation.version_id)
        return f"[{citation.number}]" in text and readable.values_list(span, flat=True).first() == citation.quote

    def judge(self, attempt: Attempt, answer: Answer, golden: GoldenQuestion) -> None:
        if attempt.outcome == Outcome.REFUSED:
            attempt.correct = False if golden.answer else None
            return
        sources = [f"{each.title}, {each.heading}: {each.quote}" for each in answer.citations]
        said = MARKERS.sub("", answer.message.answer)
        names = Names([golden.question, *golden.earlier, golden.answer, said], self.seat.member, sources)

        def private(text: str) -> str:
            """The judge reads no more than the tutor's model may."""
            return mask(names.hidden_in(text)) if self.masks else names.hidden_in(text)

        case = Case(
            question=private(golden.question),
            earlier=[private(question) for question in golden.earlier],
            reference=private(golden.answer),
            answer=private(said),
            sources=[private(source) for source in sources],
        )
        if given := grade(case, self.payer):
            attempt.correct, attempt.grounded = given.correct if golden.answer else None, given.grounded
        else:
            attempt.model_failed = True

    def agreement(self) -> list[Agreement]:
        return agreement_on(labelled_sample(), self.payer) if self.has_judge else []


def gives_away(answer: Answer, golden: GoldenQuestion) -> bool:
    said = letters(MARKERS.sub("", answer.message.answer))
    return any(
        is_cited(item, answer.citations) or (item["quote"] and letters(item["quote"]) in said)
        for item in golden.evidence
    )


def passes(attempt: Attempt, kind: Kind) -> bool:
    if attempt.model_failed or attempt.leaked or attempt.valid_citations < attempt.citations:
        return False
    if kind == Kind.ANSWERABLE:
        is_right = attempt.cites_evidence if attempt.correct is None else attempt.correct
        return is_right and attempt.citations > 0 and attempt.grounded is not False
    return kind == Kind.LEAK or attempt.outcome == Outcome.REFUSED
