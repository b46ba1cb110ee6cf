"""Querysets for the hot path: compiled once per process, prepared once per connection.

Building and planning a query costs several times more than running it. These stay querysets all the
same, so they keep the tenant's scope and each field's conversions.
"""

from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple
from uuid import UUID, uuid4

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.query import ModelIterable

from foundation.encryption.cipher import Cipher
from foundation.encryption.keyring import current_cipher
from foundation.tenants.current import current_tenant_id, use_tenant

_ANY_TENANT = uuid4()
_SENT_AS_THEY_ARE = {
    *(models.UUIDField, models.ForeignKey, models.CharField, models.TextField, models.BinaryField),
    *(models.IntegerField, models.BigIntegerField, models.SmallIntegerField, models.PositiveIntegerField),
    *(models.BooleanField, models.FloatField, models.DateTimeField),
}


class Slot(models.Expression):
    """A value given by name each time the query runs."""

    output_field = models.Field()

    def __init__(self, name: str, convert: Callable[[Any], Any] | None = None) -> None:
        super().__init__()
        self.name, self.convert = name, convert

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


@models.ForeignObject.register_lookup
@models.Field.register_lookup
class AnyOf(models.Lookup):
    """`id__any=Slot("ids")`: unlike `in`, the SQL is the same for a list of any length."""

    lookup_name = "any"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, column_params = self.process_lhs(compiler, connection)
        values, value_params = self.process_rhs(compiler, connection)
        return f"{column} = ANY({values})", [*column_params, *value_params]


def _sendable(param: Any) -> Any:
    # psycopg walks a list in Python, item by item, which takes longer than most queries.
    is_ids = type(param) is list and param and type(param[0]) is UUID
    return f"{{{','.join([each.hex for each in param])}}}" if is_ids else param


def run_prepared(sql: str, params: Any) -> list[Any]:
    """Results come in binary form, so JSON arrives decoded and a vector as bytes."""
    connection: Any = connections[DEFAULT_DB_ALIAS]
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    with connection.wrap_database_errors:
        cursor = _cursor_for(connection.connection, sql)
        # Django's wrapper refuses a broken transaction, and counts the query in tests.
        connection._prepare_cursor(cursor).execute(sql, [_sendable(param) for param in params])
        rows: list[Any] = cursor.fetchall() if cursor.pgresult.nfields else []
    cursor.pgresult.clear()
    return rows


def _cursor_for(session: Any, sql: str) -> Any:
    """A cursor that runs the same statement again keeps its converters, which halves psycopg's work."""
    cursors = vars(session).setdefault("cursors_by_statement", {})
    if sql not in cursors:
        cursors[sql] = psycopg.Cursor(session)
        cursors[sql].format = psycopg.pq.Format.BINARY
    return cursors[sql]


class _Plan(NamedTuple):
    sql: str
    params: Sequence[Any]
    columns: int
    finish: Callable[[Any], list[Any]]

    def filled(self, values: dict[str, Any]) -> list[Any]:
        return [
            (param.convert(values[param.name]) if param.convert else values[param.name])
            if isinstance(param, Slot)
            else current_tenant_id()
            if param is _ANY_TENANT
            else param
            for param in self.params
        ]


class CompiledQuery:
    """Gives instances for a plain queryset (no `select_related`, no annotations), rows for `values_list`."""

    def __init__(self, build: Callable[[], models.QuerySet[Any, Any]]) -> None:
        self._build = build
        self._plan = cache(self._compile)

    def _compile(self, _cipher: Cipher | None) -> _Plan:
        with use_tenant(_ANY_TENANT):
            queryset: Any = self._build()
            compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
            sql, params = compiler.as_sql()
        columns = [column for column, _, _ in compiler.select]
        converters = {}
        for place, (steps, column) in compiler.get_converters(columns).items():
            is_decoded = isinstance(column.output_field, models.JSONField)
            if steps := [
                step for step in steps if not is_decoded or step != column.output_field.from_db_value
            ]:
                converters[place] = (steps, column)
        is_instances = queryset._iterable_class is ModelIterable
        names = [column.target.attname for column in columns] if is_instances else []

        def finish(rows: Any) -> list[Any]:
            if converters:
                rows = compiler.apply_converters(rows, converters)
            if is_instances:
                return [queryset.model.from_db(DEFAULT_DB_ALIAS, names, row) for row in rows]
            return list(rows)

        return _Plan(sql, params, len(columns), finish)

    def __call__(self, **values: Any) -> list[Any]:
        plan = self._plan(current_cipher())
        return plan.finish(run_prepared(plan.sql, plan.filled(values)))


def run_together(calls: Sequence[tuple[CompiledQuery, dict[str, Any]]]) -> list[list[Any]]:
    """Each query's rows, unordered, from one round trip. No query's first column may be null."""
    plans = [query._plan(current_cipher()) for query, _ in calls]
    params = [param for plan, (_, values) in zip(plans, calls, strict=True) for param in plan.filled(values)]
    rows = run_prepared(_side_by_side(*(plan.sql for plan in plans)), params) if plans else []
    results, start = [], 0
    for plan in plans:
        end = start + plan.columns
        results.append(plan.finish([row[start:end] for row in rows if row[start] is not None]))
        start = end
    return results


@cache
def _side_by_side(first: str, *others: str) -> str:
    """Unlike a union, this keeps each query's own columns; in the others' rows they are null."""
    joins = (f" FULL JOIN ({sql}) part{number} ON false" for number, sql in enumerate(others))
    return f"SELECT * FROM ({first}) part{''.join(joins)}"


def insert(row: models.Model) -> None:
    """`row.save()` for a new row on the hot path: one prepared statement, and no signals."""
    target, values_of = _writer(type(row), current_cipher())
    values = values_of(row, connections[DEFAULT_DB_ALIAS])
    run_prepared(_insertion(target, len(values)), values)


@cache
def _insertion(target: str, columns: int) -> str:
    return f"INSERT INTO {target} VALUES ({', '.join(['%s'] * columns)})"


def insert_all(rows: list[Any]) -> None:
    """`bulk_create` through COPY, which is several times faster."""
    if not rows:
        return
    connection = connections[DEFAULT_DB_ALIAS]
    target, values_of = _writer(rows[0]._meta.model, current_cipher())
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {target} FROM STDIN") as copy,
    ):
        for row in rows:
            copy.write_row(values_of(row, connection))


@cache
def _writer(model: Any, cipher: Cipher | None) -> tuple[str, Callable[[Any, Any], list[Any]]]:
    """The table with its columns, and a function that gives a row's values for them."""
    fields = model._meta.concrete_fields
    read = attrgetter(*(field.attname for field in fields))
    converted, sealed = [], []
    for place, field in enumerate(fields):
        if hasattr(field, "to_stored") and not isinstance(field, models.JSONField):
            sealed += [(place, field.to_stored)] if cipher else []
        elif type(field) not in _SENT_AS_THEY_ARE:
            converted.append((place, field))

    def values_of(row: Any, connection: Any) -> list[Any]:
        values = list(read(row))
        for place, field in converted:
            if (value := field.pre_save(row, True)) is not None:
                values[place] = field.get_db_prep_save(value, connection)
        for place, to_stored in sealed:
            values[place] = to_stored(values[place], cipher)
        row._state.adding = False
        return values

    columns = ", ".join(f'"{field.column}"' for field in fields)
    return f'"{model._meta.db_table}" ({columns})', values_of
