"""A pytest plugin: tests use MEMWARDEN_DATABASE_URL if set, else an embedded PostgreSQL of their own."""

from contextlib import nullcontext

import pytest

from memwarden.site.installation import database_is_embedded
from memwarden.site.stack.postgres import EmbeddedPostgres


@pytest.fixture(scope="session", autouse=True)
def database_server():
    with EmbeddedPostgres() if database_is_embedded() else nullcontext():
        yield
