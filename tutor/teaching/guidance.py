"""What a model is told about how to teach: rules for the whole class, and notes on this learner's message."""

from dataclasses import dataclass, field
from uuid import UUID

from tutor.llm import prompts
from tutor.llm.masking import mask
from tutor.llm.prompts import shortened, tagged, tokens_in
from tutor.teaching.hints import Hint, is_attempt
from tutor.teaching.models import Style
from tutor.teaching.plans import Plan
from tutor.teaching.problems import LOGISTICS

PROBLEM_TOKENS = 500
TITLES_TOKENS = 200
MOST_NOTE_TOKENS = 400  # Apart from a problem.
DIRECTLY = "This looks like a question of logistics. If it is, answer it directly."
ATTEMPT = (
    "The learner is showing their own attempt. Start from it, not from the first step: say which parts are right, "
    "then ask about the first part that is not."
)
WEAK = "In practice this learner has been weak on the topics below. Where one bears on the question, take more care."


@dataclass(frozen=True)
class Guidance:
    rules: str = ""  # The same for the whole class, and so part of the cached prefix.
    version: str = ""
    notes: list[str] = field(default_factory=list)
    is_personal: bool = False

    @property
    def tokens(self) -> int:
        return tokens_in(self.rules) + sum(map(tokens_in, self.notes))


def rules_of(plan: Plan) -> prompts.Prompt:
    """Empty for a course that keeps the defaults and has no open assignment."""
    titles = shortened("\n".join(assignment.title for assignment in plan.open_assignments), TITLES_TOKENS)
    needed = {"guide": plan.style == Style.GUIDE, "assignments": titles, "instructor": plan.instructions}
    if not (names := [name for name, is_needed in needed.items() if is_needed]):
        return prompts.Prompt("", "")
    rules = prompts.load("tutor.teaching", *names)
    given = [tagged(name, text) for name, text in (("assignments", titles), ("instructor", plan.instructions)) if text]
    return prompts.Prompt("\n\n".join([rules.text, *given]), "teaching" + rules.version[-9:])


def guidance_for(plan: Plan, masked: set[UUID], text: str, hint: Hint | None, weak: list[tuple[UUID, str]]) -> Guidance:
    """`masked` are ids of documents. `weak` are the learner's weak topics, each with its document."""

    def as_sent(document_id: UUID, words: str) -> str:
        return mask(words) if document_id in masked else words

    rules, notes = rules_of(plan), []
    if hint:
        problem = as_sent(hint.match.assignment.id, shortened(hint.match.problem.text, PROBLEM_TOKENS))
        notes.append(f"{tagged('problem', problem)}\nGive hint {hint.step}, and not the solution.")
    elif rules.text and LOGISTICS.search(text):
        notes.append(DIRECTLY)
    if is_attempt(text):
        notes.append(ATTEMPT)
    if weak:
        topics = "\n".join(shortened(as_sent(document_id, topic), 50) for document_id, topic in weak)
        notes.append(f"{WEAK}\n{tagged('weak_topics', topics)}")
    return Guidance(rules.text, rules.version, notes, is_personal=bool(weak or hint))
