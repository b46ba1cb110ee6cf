import pytest
from django.db import connection
from django.utils import timezone

from foundation.encryption import wrapping
from foundation.jobs.models import Job
from foundation.jobs.runner import run_due_jobs
from foundation.tenants.current import use_tenant
from foundation.text import embedder
from tests.cast import Cast
from tests.database import start_afresh

pytest_plugins = ["tests.database", "tests.model_server"]


@pytest.fixture(scope="session", autouse=True)
def embedding_model():
    embedder.download()


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    # Autovacuum sees no test's uncommitted rows, and would tell the planner that every table is empty.
    with django_db_blocker.unblock(), connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'ALTER TABLE "{table}" SET (autovacuum_enabled = false)')
    start_afresh()


@pytest.fixture
def encrypted(db):
    """Sets an encryption key for one test. Ask for it before any fixture that writes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(wrapping.VARIABLE, wrapping.new_operator_key())
        start_afresh()
        yield
    start_afresh()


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
