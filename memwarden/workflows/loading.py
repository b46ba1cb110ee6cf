"""Loading an export into this installation: all of it or nothing, less what the ledger says was erased."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import Any
from uuid import UUID

import orjson
import pgtrigger
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, connection, models, transaction

from foundation.access.actors import SYSTEM, Actor
from foundation.audit.log import audit, change, first_broken_entry
from foundation.errors import Conflict, Invalid
from foundation.jobs.queue import enqueue
from foundation.spaces.models import Space, SpaceRecord
from foundation.spaces.scope import Subject, find_space
from foundation.tenants.current import current_tenant_id, use_tenant
from foundation.tenants.models import Agent, Team, Tenant, User
from foundation.tenants.teams import create_team
from foundation.validation import validate
from memory_core.search.jobs import catch_up
from memory_core.topics.triggers import memories_changed
from memwarden.workflows import ledger
from memwarden.workflows.erasure import purge_unfinished
from memwarden.workflows.export import FORMAT, PEOPLES_APPS, exported_fields, exported_models, key_of
from memwarden.workflows.holdings import count_holdings
from memwarden.workflows.provisioning import ensure_agent, operating
from memwarden.workflows.reapplying import Erased, reapply

# These rest on the personas, policies and decisions of the tenant that they were made in.
TENANTS_OWN_APPS = PEOPLES_APPS | {"runs"}
_TENANTS_OWN_TABLES = {"batches_waiting_for_import"}
_ROWS_AT_ONCE = 1000

Document = dict[str, Any]


def load_export(file: bytes, *, tenant: str | None = None) -> Counter[str]:
    """Says how many spaces, and rows of theirs, it added. A tenant keeps its name unless given another."""
    try:
        export = orjson.loads(file)
    except orjson.JSONDecodeError as error:
        raise Invalid(f"The file is not whole JSON; see line {error.lineno}.", field="file") from None
    if not isinstance(export, dict) or export.get("kind") not in ("subject", "tenant"):
        raise Invalid("The file is not an export of a subject or a tenant.", field="file")
    if export.get("format") != FORMAT:
        raise Invalid("The export was made by another version of Memwarden.", field="file")
    with _all_or_nothing():
        if export["kind"] == "tenant":
            return _load_tenant(export, tenant or export["tenant"]["slug"])
        if not tenant:
            raise Invalid("Name the tenant that the subject is to join.", field="tenant")
        with operating(tenant) as operator:
            return _load_subject(operator, export, tenant)


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
            connection.check_constraints()
    except (KeyError, TypeError, ValueError, AttributeError, ValidationError, DataError):
        # Their messages may quote the row.
        raise Invalid(
            "The export is damaged: a value is missing or of the wrong type.", field="file"
        ) from None
    except IntegrityError:
        raise Conflict("Some of the export is in this installation already, or some is missing.") from None


def _load_tenant(export: Document, slug: str) -> Counter[str]:
    if unknown := export.keys() - {"format", "exported_at", "kind", "tenant", "people"} - _keys():
        raise Invalid(f"This version of Memwarden has no table for {min(unknown)!r}.", field="file")
    tenant = Tenant(**export["tenant"] | {"id": UUID(export["tenant"]["id"]), "slug": slug})
    validate(tenant)
    if Tenant.objects.filter(models.Q(slug=slug) | models.Q(id=tenant.id)).exists():
        raise Conflict("This installation already has that tenant, or one of its name.", field="tenant")
    tenant.save(force_insert=True)
    _load_people(export["people"], slug)
    # An erased subject's runs and generations come too, without their words.
    for_erased = [
        f"{model._meta.label}:live_space_only"
        for model in exported_models()
        if issubclass(model, SpaceRecord) and model.outlives_erasure
    ]
    with use_tenant(tenant.id):
        with pgtrigger.ignore(*for_erased):
            for model in exported_models():
                _insert(model, export[key_of(model)])
        if first_broken_entry():
            raise Invalid("The export's audit log does not verify.", field="file")
        with change(system := Actor.system(), SYSTEM):
            audit(system, "tenant.imported", tenant)
        reapply(ledger.read())
        purge_unfinished()
        enqueue(catch_up)
        return _held(Space.objects.all())


def _held(spaces: Collection[Space]) -> Counter[str]:
    counts = {key_of(model): count for model, count in count_holdings(spaces).items()}
    return Counter(counts | {"spaces": len(spaces)})


def _keys() -> set[str]:
    return {key_of(model) for model in exported_models()}


def _load_people(people: list[Document], tenant: str) -> None:
    """A namesake here is someone else, and must not inherit the membership."""
    for person in people:
        if not User.objects.filter(id=person["id"]).exists():
            user = User(**person)
            while User.objects.filter(username=user.username).exists():
                user.username += f"@{tenant}"
            user.set_unusable_password()
            user.save(force_insert=True)


def _load_subject(operator: Actor, export: Document, tenant: str) -> Counter[str]:
    subject = Subject(export["subject"], export["subject_type"])
    erased = Erased(tenant, ledger.read())
    kept = [
        space
        for space in export["spaces"]
        if not erased.entry_for(
            UUID(space["id"]), datetime.fromisoformat(space["created_at"]), space["agent"], subject
        )
    ]
    if len(kept) < len(export["spaces"]):  # A shared profile carries the words of all its sources.
        kept = [space for space in kept if space["agent"]]
    spaces = [_new_space(operator, described, subject) for described in kept]
    for model in exported_models():
        key, is_tenants_own = key_of(model), model._meta.app_label in TENANTS_OWN_APPS
        if issubclass(model, SpaceRecord) and not is_tenants_own and key not in _TENANTS_OWN_TABLES:
            for space in spaces:
                rows = (row for row in export[key] if row["space_id"] == str(space.id))
                _insert(model, map(_rehomed(model, space), rows))
    for space in spaces:
        if space.agent:
            enqueue("memories.extract", space=space)
            memories_changed(space)
        audit(operator, "subject.imported", space, agent=space.agent)
    enqueue(catch_up)
    return _held(spaces)


def _new_space(operator: Actor, described: Document, subject: Subject) -> Space:
    agent = ensure_agent(operator, slug=described["agent"]) if described["agent"] else None
    name = described["team"]
    team = None if agent else Team.objects.filter(slug=name).first() or create_team(operator, slug=name)
    if (owner := agent or team) and find_space(owner, subject):
        raise Conflict(f"{owner} already knows this subject, and an export is never merged.", field="subject")
    return Space.objects.create(
        id=UUID(described["id"]),
        created_at=datetime.fromisoformat(described["created_at"]),
        seq=described["seq"],
        agent=agent,
        team=team,
        subject=subject.name,
        subject_type=subject.type,
    )


def _rehomed(model: type[models.Model], space: Space) -> Callable[[Document], Document]:
    """Points a row at this tenant's agent and team, and at no person, prompt or run left behind."""
    changes: Document = {}
    for field in exported_fields(model):
        target = field.related_model
        if target is Agent:
            changes[field.attname] = space.agent_id
        elif target is Team:
            changes[field.attname] = space.team_id
        elif target and target is not Space:
            is_left_behind = not issubclass(target, SpaceRecord) or target._meta.app_label in TENANTS_OWN_APPS
            changes |= {field.attname: None} if is_left_behind else {}
    return lambda row: row | changes


def _insert(model: type[models.Model], rows: Iterable[Document]) -> None:
    fields = exported_fields(model)
    own = {"tenant_id": current_tenant_id()}
    made = (model(**{f.attname: f.to_python(row[f.attname]) for f in fields}, **own) for row in rows)
    while batch := list(islice(made, _ROWS_AT_ONCE)):
        model._base_manager.bulk_create(batch)
