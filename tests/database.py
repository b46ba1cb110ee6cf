"""A pytest plugin: tests use MEMWARDEN_DATABASE_URL if set, else an embedded PostgreSQL of their own."""

import os
from contextlib import nullcontext

import pytest

from foundation.encryption import keyring, wrapping
from memwarden.site.installation import database_is_embedded
from memwarden.site.stack.postgres import EmbeddedPostgres


def pytest_addoption(parser):
    parser.addoption("--encrypted", action="store_true", help="Run the tests with an encryption key set.")


def pytest_configure(config):
    os.environ[wrapping.VARIABLE] = wrapping.new_operator_key() if config.getoption("encrypted") else ""


def start_afresh():
    """As at a first start, which takes the key that is set now."""
    with keyring.own_session() as session:
        session.execute(f"DELETE FROM {keyring.TABLE}")
    keyring.unlock()


@pytest.fixture(scope="session", autouse=True)
def database_server():
    with EmbeddedPostgres() if database_is_embedded() else nullcontext():
        yield
