"""Which servers and models an organization's calls may go to."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.conf import settings

from billing.models import LanguageModel
from billing.prices import language_model
from billing.terms import Terms, current_terms
from tutor.llm.breaker import Breaker
from tutor.llm.models import Destination, Policy

breakers: defaultdict[str, Breaker] = defaultdict(Breaker)


@dataclass(frozen=True)
class Route:
    url: str
    key: str = field(repr=False)
    name: str  # What the server calls the model.
    model: LanguageModel
    region: str = ""

    @property
    def breaker(self) -> Breaker:
        return breakers[f"{self.url} {self.name}"]


def is_configured() -> bool:
    return bool(settings.TUTOR_ANTHROPIC_API_KEY or settings.TUTOR_LOCAL_BASE_URL)


def routes(*, small: bool = False, policy: Policy | None = None, terms: Terms | None = None) -> list[Route]:
    """In order of preference. Empty when no model is configured, or the organization allows none that is."""
    if not is_configured():
        return []
    allowed = (policy or Policy.current()).destination
    found = []
    if settings.TUTOR_ANTHROPIC_API_KEY and allowed not in (Destination.LOCAL, Destination.NONE):
        name = settings.TUTOR_SMALL_MODEL if small else (terms or current_terms()).model or settings.TUTOR_MODEL
        model = language_model(name)
        region = "us" if allowed == Destination.ANTHROPIC_US else ""
        if model.supports_region or not region:
            found.append(
                Route(settings.TUTOR_ANTHROPIC_BASE_URL, settings.TUTOR_ANTHROPIC_API_KEY, model.id, model, region)
            )
    if settings.TUTOR_LOCAL_BASE_URL and allowed in (Destination.ANY, Destination.LOCAL):
        model = language_model("local")
        model.context_tokens = settings.TUTOR_LOCAL_CONTEXT or model.context_tokens
        found.append(
            Route(settings.TUTOR_LOCAL_BASE_URL, settings.TUTOR_LOCAL_API_KEY, settings.TUTOR_LOCAL_MODEL, model)
        )
    return found


def worth_trying(candidates: list[Route]) -> list[Route]:
    """Leaves out a failing provider that has another behind it."""
    return [route for route in candidates if route is candidates[-1] or route.breaker.allows()]
