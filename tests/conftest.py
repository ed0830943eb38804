import pytest
from hypothesis import settings as hypothesis_settings

from retrieval.index import bridging
from tenants.context import enter
from tenants.models import Organization
from tests.cast import populate

pytest_plugins = [
    "tests.database",
    "tests.browsing",
    "tests.accounts.fixtures",
    "tests.fakes.anthropic.fixtures",
    "tests.fakes.lms",
    "tests.fakes.stripe.fixtures",
    "tests.live",
]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def time_for_downloads(monkeypatch):
    """With an empty cache, the first test to ask in another language fetches the multilingual models."""
    monkeypatch.setattr(bridging, "SECONDS_FOR_MODELS", 1800)


@pytest.fixture
def school(database):
    """North College. The test's own code runs inside it; requests and jobs must enter it themselves."""
    north = populate(Organization.objects.get(slug="north"))
    with enter(north.organization):
        yield north


@pytest.fixture
def other_school(database):
    return populate(Organization.objects.get(slug="south"))
