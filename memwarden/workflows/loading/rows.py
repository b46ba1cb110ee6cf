from collections.abc import Iterable
from itertools import islice

from django.db import models

from foundation.compiled import insert_all
from foundation.errors import Invalid
from foundation.tenants.current import current_tenant_id
from foundation.tenants.models import TenantRecord
from memwarden.workflows.export import ROWS_AT_ONCE, exported_fields, exported_models, key_of
from memwarden.workflows.loading.file import ExportFile, Row


def insert_rows(model: type[models.Model], rows: Iterable[Row]) -> None:
    columns = [(field.attname, field.to_python) for field in exported_fields(model)]
    own = {"tenant_id": current_tenant_id()}
    made = (model(**{name: parse(row[name]) for name, parse in columns}, **own) for row in rows)
    # A history table numbers its own rows, which COPY would not let it do.
    insert = insert_all if issubclass(model, TenantRecord) else model._base_manager.bulk_create
    while batch := list(islice(made, ROWS_AT_ONCE)):
        insert(batch)


def refuse_unknown_tables(export: ExportFile, *own_keys: str) -> None:
    known = {"format", "exported_at", "kind", *own_keys, *map(key_of, exported_models())}
    if unknown := export.all_keys() - known:
        raise Invalid(f"This version of Memwarden has no table for {min(unknown)!r}.", field="file")
