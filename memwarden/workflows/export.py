"""A subject or a tenant as one JSON document, streamed. The tables are found from their declarations."""

from base64 import b64encode
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import islice
from typing import Any
from uuid import UUID

import orjson
from django.apps import apps
from django.db import connection, models, transaction
from django.db.models import F, Q, QuerySet
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone

from foundation.access.actors import ADMINS, EVERYONE, SYSTEM, Actor
from foundation.audit.log import audit, change
from foundation.spaces.models import Space, SpaceRecord, spaces_being_erased
from foundation.spaces.personal import personal_fields
from foundation.spaces.scope import Subject
from foundation.tenants.current import use_tenant
from foundation.tenants.history import TenantHistory
from foundation.tenants.models import Agent, Tenant, TenantRecord, User
from governance.reviews.models import Review
from governance.rules.models import Evidence, Rule, RuleVersion
from governance.runs.models import Run
from governance.runs.tenant_texts import tenant_texts
from memwarden.workflows.holdings import plural_name, spaces_within_reach

FORMAT = 1
# Copies and indexes of what is exported anyway.
DERIVED_APPS = {"api", "search"}
# The importing installation has its own of these, and makes the vectors again with its own model.
_LOCAL_COLUMNS = {"tenant", "history_id", "embedder", "vector"}
# Few, because one row may be a whole document.
ROWS_AT_ONCE = 200
_SENT_WHOLE_BYTES = 2**20

Export = Callable[[], Generator[bytes, None, None]]
"""Each call reads the database afresh, as of one moment. It needs no open tenant."""


def exported_models() -> list[type[models.Model]]:
    """Stored answers are left out: they are found by hashes under this installation's secret key."""
    return [
        model
        for model in apps.get_models()
        if issubclass(model, TenantRecord | TenantHistory)
        and not model._meta.proxy
        and model._meta.app_label != "api"
    ]


def exported_fields(model: type[models.Model]) -> list[Any]:
    return [field for field in model._meta.concrete_fields if field.name not in _LOCAL_COLUMNS]


def subjects_models() -> list[type[SpaceRecord]]:
    return [model for model in exported_models() if issubclass(model, SpaceRecord)]


def subject_export(actor: Actor, subject: Subject, *, agent: Agent | None = None) -> Export:
    actor.require(EVERYONE | SYSTEM)
    ids = list(spaces_within_reach(actor, subject, agent).values_list("id", flat=True))

    def parts() -> Iterator[tuple[str, Any]]:
        spaces = Space.across_tenants.filter(id__in=ids, erased_at=None).order_by("id")
        yield from {"kind": "subject", "subject": subject.name, "subject_type": subject.type}.items()
        yield "spaces", [_described(space) for space in spaces.select_related("agent__team", "team")]
        its_rules = Rule.across_tenants.filter(current__target_id__in=spaces.values("id"))
        by_rule = {RuleVersion: Q(head__in=its_rules), Review: Q(target_id__in=its_rules.values("id"))}
        # An agent may not read rules that are under review.
        hidden = (Rule, RuleVersion, Evidence, Review) if actor.agent else ()
        rules = its_rules.annotate(space_id=F("current__target_id"))
        yield "rules", [] if hidden else _rows(rules, "space_id")
        for model in subjects_models():
            found = model.across_tenants.filter(Q(space__in=spaces) | by_rule.get(model, Q()))
            rows = _rows(found.none() if model in hidden else found)
            yield key_of(model), _with_tenant_texts(actor, rows) if model is Run else rows

    return lambda: _encoded(parts())


def tenant_export(actor: Actor) -> Export:
    with change(actor, ADMINS | SYSTEM):
        audit(actor, "tenant.exported", Tenant.objects.get(id=actor.tenant_id))

    def parts() -> Iterator[tuple[str, Any]]:
        yield "kind", "tenant"
        yield "tenant", Tenant.objects.values().get(id=actor.tenant_id)
        yield "people", _people(actor)
        for model in exported_models():
            rows = model._base_manager.filter(tenant_id=actor.tenant_id)
            yield key_of(model), _unerased(rows) if issubclass(model, SpaceRecord) else _rows(rows)

    return lambda: _encoded(parts())


def key_of(model: type[models.Model]) -> str:
    return "spaces" if model is Space else plural_name(model)


def as_download(export: Export, *, name: str = "") -> HttpResponseBase:
    """A small export goes whole, so that a slow client holds no connection to the database."""
    headers = {"Cache-Control": "no-store", "Content-Type": "application/json"}
    if name:
        headers["Content-Disposition"] = f'attachment; filename="{name}.json"'
    content = bytearray()
    with closing(export()) as chunks:
        for chunk in chunks:
            content += chunk
            if len(content) > _SENT_WHOLE_BYTES:
                return StreamingHttpResponse(export(), headers=headers)
    return HttpResponse(bytes(content), headers=headers)


def _described(space: Space) -> dict[str, Any]:
    return {
        "id": space.id,
        "agent": space.agent and space.agent.slug,
        "team": space.team and space.team.slug,
        "created_at": space.created_at,
        "seq": space.seq,
    }


def _with_tenant_texts(actor: Actor, runs: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """So that they rebuild in a tenant that has other policies, personas and rules."""

    @lru_cache(maxsize=1000)
    def texts(policy: tuple[UUID, ...], persona: UUID | None, rules: tuple[UUID, ...]) -> dict[str, str]:
        with use_tenant(actor.tenant_id):
            return {str(id_): text for id_, text in tenant_texts(policy, persona, rules).items()}

    for run in runs:
        served = tuple(run["policy_version_ids"]), run["persona_version_id"], tuple(run["rule_version_ids"])
        yield run | {"carried_texts": run["carried_texts"] or texts(*served)}


def _people(actor: Actor) -> Iterator[Any]:
    """Everyone whom a row names, former members too. Passwords stay behind."""
    named = Q(id__in=[])
    for model in exported_models():
        rows = model._base_manager.filter(tenant_id=actor.tenant_id)
        for field in model._meta.concrete_fields:
            if field.related_model is User:
                named |= Q(id__in=list(rows.order_by().values_list(field.attname, flat=True).distinct()))
    people = User.objects.filter(named)
    return iter(people.values("id", "created_at", "username", "email", "is_active", "signed_on_at"))


def _rows(rows: QuerySet[Any], *annotations: str) -> Iterator[dict[str, Any]]:
    columns = [field.attname for field in exported_fields(rows.model)]
    return rows.order_by("pk").values(*columns, *annotations).iterator(ROWS_AT_ONCE)


def _unerased(rows: QuerySet[Any]) -> Iterator[dict[str, Any]]:
    """As they will be once the erasures under way have finished."""
    being_erased = spaces_being_erased()
    yield from _rows(rows.exclude(space__in=being_erased))
    if rows.model.outlives_erasure:
        blanks = {field.attname: field.erased_value for field in personal_fields(rows.model)}
        yield from (row | blanks for row in _rows(rows.filter(space__in=being_erased)))


def _encoded(parts: Iterable[tuple[str, Any]]) -> Generator[bytes, None, None]:
    """An iterator becomes a list with one row on each line."""
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if is_outermost:
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield b'{"format": %d,\n"exported_at": %s' % (FORMAT, orjson.dumps(timezone.now()))
        for key, value in parts:
            yield b",\n%s: " % orjson.dumps(key)
            if not isinstance(value, Iterator):
                yield orjson.dumps(value)
                continue
            opening = b"[\n"
            while lines := [orjson.dumps(row, default=_as_base64) for row in islice(value, ROWS_AT_ONCE)]:
                yield opening + b",\n".join(lines)
                opening = b",\n"
            yield b"[]" if opening == b"[\n" else b"\n]"
        yield b"}\n"


def _as_base64(value: bytes) -> str:
    return b64encode(value).decode()
