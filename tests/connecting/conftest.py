"""One real `memwarden up` for every way in. Tests keep apart by each having a subject of their own."""

import threading
from uuid import uuid4

import pytest

from benchmarks.server import running_server
from tests.connecting.chat_model import ChatModel


@pytest.fixture(scope="package")
def standing_model():
    with ChatModel() as model:
        threading.Thread(target=model.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield model
        model.shutdown()


@pytest.fixture
def model(standing_model):
    standing_model.always("chat", "Noted.")
    yield standing_model
    standing_model._scripts.clear()


@pytest.fixture(scope="package")
def server(standing_model):
    with running_server(environment=standing_model.environment) as server:
        yield server


@pytest.fixture(scope="package")
def key(server):
    return server.agent_key(agent="luna")


@pytest.fixture(scope="package")
def admin_token(server):
    return server.person_token()


@pytest.fixture(scope="package")
def other_key(server):
    """An agent of the same tenant."""
    return server.agent_key(agent="poster")


@pytest.fixture
def rest(server, key):
    with server.client(key) as client:
        yield client


@pytest.fixture
def subject():
    return f"person-{uuid4().hex}"
