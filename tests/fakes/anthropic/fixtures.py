import pytest

from tests.fakes.anthropic import KEY, FakeAnthropic
from tutor.llm.routes import breakers


@pytest.fixture(scope="session")
def fake_models():
    with FakeAnthropic().running() as hosted, FakeAnthropic(local=True).running() as local:
        yield hosted, local


@pytest.fixture
def anthropic(fake_models, settings):
    """Gives the product a key for the fake. A request that the real API would refuse fails the test."""
    fake = fake_models[0]
    fake.reset()
    breakers.clear()
    settings.TUTOR_ANTHROPIC_API_KEY, settings.TUTOR_ANTHROPIC_BASE_URL = KEY, fake.url
    yield fake
    assert fake.mistakes == []


@pytest.fixture
def local_model(fake_models, settings):
    """Points the product at a fake local server, alone or beside `anthropic`."""
    fake = fake_models[1]
    fake.reset()
    breakers.clear()
    settings.TUTOR_LOCAL_BASE_URL = fake.url
    yield fake
    assert fake.mistakes == []
