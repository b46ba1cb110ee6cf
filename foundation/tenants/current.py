"""The tenant whose rows queries may see. With none open, every query on a tenant's table fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar
from uuid import UUID

from django.db import models

_tenant_id: ContextVar[UUID] = ContextVar("tenant_id")

Row = TypeVar("Row", bound=models.Model)


class NoTenant(RuntimeError):
    """A fault in the calling code, never in a user's input."""


@contextmanager
def use_tenant(tenant_id: UUID) -> Iterator[None]:
    token = _tenant_id.set(tenant_id)
    try:
        yield
    finally:
        _tenant_id.reset(token)


def current_tenant_id() -> UUID:
    try:
        return _tenant_id.get()
    except LookupError:
        raise NoTenant("Open a tenant with use_tenant(), or query `across_tenants` on purpose.") from None


class CurrentTenant(models.Expression):
    """Read when the query runs, so forms and views can declare their querysets at import."""

    output_field = models.UUIDField()

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [current_tenant_id()]

    def get_group_by_cols(self) -> list[Any]:
        return []


class TenantManager(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(tenant_id=CurrentTenant())


class TenantKey(models.ForeignKey):
    """Fills itself from the open tenant, in bulk writes too, and refuses any other."""

    def pre_save(self, model_instance: Any, add: bool) -> UUID:
        tenant_id = current_tenant_id()
        if model_instance.tenant_id not in (None, tenant_id):
            raise NoTenant("This row belongs to another tenant than the open one.")
        model_instance.tenant_id = tenant_id
        return tenant_id
