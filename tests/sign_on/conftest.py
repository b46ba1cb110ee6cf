import pytest

from tests.sign_on.provider import running_provider


@pytest.fixture
def provider(settings):
    with running_provider(settings) as running:
        yield running
