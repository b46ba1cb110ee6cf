from contextlib import contextmanager

import pytest
from django.db import transaction

from memwarden.workflows import ledger


@pytest.fixture(autouse=True)
def empty_ledger():
    ledger.path().unlink(missing_ok=True)


@pytest.fixture
def then_lost(db):
    """The database forgets what the block did, as it does when a backup is restored. The ledger does not."""

    @contextmanager
    def block():
        with transaction.atomic():
            yield
            transaction.set_rollback(True)

    return block
