"""Querysets for the hot path: compiled once per process, prepared once per connection.

Building and planning a query costs several times more than running it. These stay querysets all the
same, so they keep the tenant's scope and each field's conversions.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any
from uuid import uuid4

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.query import ModelIterable

from foundation.tenants.current import current_tenant_id, use_tenant

_ANY_TENANT = uuid4()


class Slot(models.Expression):
    """A value given by name each time the query runs."""

    output_field = models.Field()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


@models.ForeignObject.register_lookup
@models.Field.register_lookup
class AnyOf(models.Lookup):  # type: ignore[type-arg]
    """`id__any=Slot("ids")`: unlike `in`, the SQL is the same for a list of any length."""

    lookup_name = "any"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, column_params = self.process_lhs(compiler, connection)
        values, value_params = self.process_rhs(compiler, connection)
        return f"{column} = ANY({values})", [*column_params, *value_params]


def run_prepared(sql: str, params: Any, *, binary: bool = False) -> list[Any]:
    connection: Any = connections[DEFAULT_DB_ALIAS]
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    server_side = psycopg.Cursor(connection.connection)
    server_side.format = psycopg.pq.Format(binary)
    # Django's wrapper translates errors and counts the query in tests.
    with connection._prepare_cursor(server_side) as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall() if server_side.pgresult and server_side.pgresult.nfields else []


class CompiledQuery:
    """Gives instances for a plain queryset (no `select_related`, no annotations), rows for `values_list`.

    `binary` is faster for bytes and vectors, and cannot read JSON columns.
    """

    def __init__(self, build: Callable[[], models.QuerySet[Any, Any]], *, binary: bool = False) -> None:
        self._build = build
        self._binary = binary

    @cached_property
    def _plan(self) -> tuple[str, Any, Callable[[Any], list[Any]]]:
        with use_tenant(_ANY_TENANT):
            queryset: Any = self._build()
            compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
            sql, params = compiler.as_sql()
        columns = [column for column, _, _ in compiler.select]
        converters = compiler.get_converters(columns)
        is_instances = queryset._iterable_class is ModelIterable
        names = [column.target.attname for column in columns] if is_instances else []

        def finish(rows: Any) -> list[Any]:
            if converters:
                rows = compiler.apply_converters(rows, converters)
            if is_instances:
                return [queryset.model.from_db(DEFAULT_DB_ALIAS, names, row) for row in rows]
            return list(rows)

        return sql, params, finish

    def __call__(self, **values: Any) -> list[Any]:
        sql, params, finish = self._plan
        filled = [
            values[param.name]
            if isinstance(param, Slot)
            else current_tenant_id()
            if param is _ANY_TENANT
            else param
            for param in params
        ]
        return finish(run_prepared(sql, filled, binary=self._binary))


def insert(row: models.Model) -> None:
    """`row.save()` for a new row on the hot path: one prepared statement, and no signals."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields = row._meta.concrete_fields
    columns = ", ".join(f'"{field.column}"' for field in fields)
    run_prepared(
        f'INSERT INTO "{row._meta.db_table}" ({columns}) VALUES ({", ".join(["%s"] * len(fields))})',
        [field.get_db_prep_save(field.pre_save(row, True), connection) for field in fields],
    )
    row._state.adding = False


def insert_all(rows: list[Any]) -> None:
    """`bulk_create` through COPY, which is several times faster."""
    if not rows:
        return
    connection = connections[DEFAULT_DB_ALIAS]
    meta = rows[0]._meta
    columns = ", ".join(f'"{field.column}"' for field in meta.concrete_fields)
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f'COPY "{meta.db_table}" ({columns}) FROM STDIN') as copy,
    ):
        for row in rows:
            copy.write_row(
                [
                    field.get_db_prep_save(field.pre_save(row, True), connection)
                    for field in meta.concrete_fields
                ]
            )
            row._state.adding = False
