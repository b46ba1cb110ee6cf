"""django-simple-history for configuration: scoped to the open tenant, and signed by whoever acts."""

from contextvars import ContextVar
from typing import Any
from uuid import UUID

from django.db import models
from simple_history.manager import HistoryManager
from simple_history.models import HistoricalRecords

from foundation.tenants.current import CurrentTenant, TenantManager

acting_user_id: ContextVar[UUID | None] = ContextVar("acting_user_id", default=None)


class TenantHistoryManager(HistoryManager):  # type: ignore[misc]
    def get_queryset(self) -> Any:
        return super().get_queryset().filter(tenant_id=CurrentTenant())


class TenantHistory(models.Model):
    objects = TenantManager[Any]()

    class Meta:
        abstract = True


def _acting_user(**_: Any) -> Any:
    from foundation.tenants.models import User

    user_id = acting_user_id.get()
    return user_id and User.objects.get(id=user_id)


def history(*, without: tuple[str, ...] = ()) -> Any:
    """Never put this on personal text: each change keeps a full copy of the row."""
    return HistoricalRecords(
        bases=[TenantHistory],
        history_manager=TenantHistoryManager,
        get_user=_acting_user,
        excluded_fields=list(without),
    )
