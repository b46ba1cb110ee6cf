"""Configuration held in memory, yet never stale.

Whatever changes what is served writes an audit entry, so the head of the tenant's chain names the state
of all its configuration. One small query tells any process whether what it holds is still true.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from threading import Lock
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from cachetools import LRUCache

from foundation.compiled import CompiledQuery
from foundation.tenants.current import CurrentTenant, current_tenant_id
from foundation.tenants.models import Tenant

P = ParamSpec("P")
T = TypeVar("T")

MOST_TENANTS = 256
MOST_VALUES_PER_TENANT = 4096

_head = CompiledQuery(lambda: Tenant.objects.filter(id=CurrentTenant()).values_list("audit_head"))
_held: LRUCache[UUID, tuple[str, dict[Any, Any]]] = LRUCache(MOST_TENANTS)
_held_lock = Lock()
_pinned: ContextVar[dict[Any, Any] | None] = ContextVar("pinned_configuration", default=None)


def _current_values(head: str | None = None) -> dict[Any, Any]:
    if (pinned := _pinned.get()) is not None:
        return pinned
    tenant_id, head = current_tenant_id(), head or _head()[0][0]
    with _held_lock:
        held = _held.get(tenant_id)
        if not held or held[0] != head or len(held[1]) > MOST_VALUES_PER_TENANT:
            held = _held[tenant_id] = (head, {})
        return held[1]


@contextmanager
def configuration_as_of_now(head: str | None = None) -> Iterator[None]:
    """Checks for changes once for a whole block, which must make none itself. `head`: one just read."""
    token = _pinned.set(_current_values(head))
    try:
        yield
    finally:
        _pinned.reset(token)


def until_next_change(load: Callable[P, T]) -> Callable[P, T]:
    """Keeps a result, by its hashable arguments, until the tenant's next audit entry. Never mutate it."""

    @wraps(load)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        values, key = _current_values(), (load, args, *kwargs.items())
        if key not in values:
            values[key] = load(*args, **kwargs)
        return values[key]  # type: ignore[no-any-return]

    return cached
