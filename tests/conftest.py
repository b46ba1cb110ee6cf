import pytest
from django.utils import timezone

from foundation.jobs.models import Job
from foundation.jobs.runner import run_due_jobs
from foundation.tenants.current import use_tenant
from foundation.text import embedder
from tests.cast import Cast

pytest_plugins = ["tests.database"]


@pytest.fixture(scope="session", autouse=True)
def embedding_model():
    embedder.download()


@pytest.fixture
def acme(db):
    """The cast of the tenant that the test works in, which stays open throughout."""
    cast = Cast("acme")
    with use_tenant(cast.tenant.id):
        yield cast


@pytest.fixture
def rival(db):
    """The cast of another tenant."""
    return Cast("acme-corp")


@pytest.fixture
def run_jobs(db):
    """Runs every pending job now, and fails on a failure. `timers=True` fires the idle timers too."""

    def run(*, timers=False, failures=False):
        waiting = Job.across_tenants.filter(status="waiting")
        if timers:
            waiting.update(idle=False)
        for _ in range(30):
            if not waiting.filter(idle=False).update(run_at=timezone.now()):
                break
            run_due_jobs()
            errors = list(Job.across_tenants.exclude(error="").values_list("kind", "error"))
            assert failures or not errors, errors

    return run
