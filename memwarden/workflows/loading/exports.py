"""Loading an export into this installation: all of it or nothing, less what the ledger says has gone."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import ijson
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, connection, transaction
from psycopg.errors import UniqueViolation

from foundation.errors import Conflict, Invalid
from foundation.jobs.queue import enqueue
from foundation.tenants.current import use_tenant
from memory_core.search.jobs import catch_up
from memwarden.workflows.export import FORMAT, key_of
from memwarden.workflows.holdings import count_holdings
from memwarden.workflows.loading.file import NOT_AN_EXPORT, ExportFile
from memwarden.workflows.loading.subjects import load_subject
from memwarden.workflows.loading.tenants import load_tenant

_BAD_VALUES = (KeyError, TypeError, ValueError, AttributeError, RecursionError, ValidationError)


def load_export(file: IO[bytes], *, tenant: str | None = None) -> Counter[str]:
    """Says how many spaces, and rows of theirs, it added. A tenant keeps its name unless given another."""
    with _all_or_nothing():
        export = ExportFile(file)
        version, kind = export.value("format"), export.value("kind")
        if kind not in ("subject", "tenant"):
            raise Invalid(NOT_AN_EXPORT, field="file")
        if version != FORMAT:
            raise Invalid("The export was made by another version of Memwarden.", field="file")
        tenant_id, spaces = (load_tenant if kind == "tenant" else load_subject)(export, tenant)
        with use_tenant(tenant_id):
            enqueue(catch_up)
            counts = {key_of(model): count for model, count in count_holdings(spaces).items()}
            return Counter(counts | {"spaces": spaces.count()})


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    """No error's own message is passed on, as it may quote a row."""
    try:
        with transaction.atomic():
            yield
            connection.check_constraints()
    except ijson.JSONError:
        raise Invalid(
            "The file is not whole JSON in UTF-8, with no byte order mark. Load it as it was exported.",
            field="file",
        ) from None
    except (*_BAD_VALUES, DataError, IntegrityError) as error:
        if isinstance(error.__cause__, UniqueViolation):
            raise Conflict("Some of the export is in this installation already.", field="file") from None
        raise Invalid(
            "The export is damaged: a value is missing or of the wrong type.", field="file"
        ) from None
