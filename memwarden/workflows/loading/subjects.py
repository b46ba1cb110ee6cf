"""A subject joins a tenant that has its own agents, people and decisions."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from uuid import UUID

from django.db.models import Model, QuerySet

from foundation.access.actors import Actor
from foundation.audit.log import audit
from foundation.errors import Conflict, Invalid
from foundation.jobs.queue import enqueue
from foundation.spaces.models import Space, SpaceRecord
from foundation.spaces.scope import Subject, find_space
from foundation.tenants.models import Agent, Team
from governance.feedback.models import ActorRole, Feedback
from governance.reviews.models import Decision, Review
from governance.rules.models import CLOSED, Evidence, Rule, RuleVersion, Status
from governance.rules.voting import rescore
from governance.runs.models import Run
from memory_core.topics.triggers import memories_changed
from memwarden.workflows import ledger
from memwarden.workflows.export import exported_fields, key_of, subjects_models
from memwarden.workflows.ledger import Line, Removal
from memwarden.workflows.loading.file import ExportFile, Row
from memwarden.workflows.loading.rows import insert_rows, refuse_unknown_tables
from memwarden.workflows.models import WaitingBatch
from memwarden.workflows.provisioning import ensure_agent, ensure_team, operating
from memwarden.workflows.reapplying import Erased
from memwarden.workflows.removals import remove_again

# The column by which each of these names its rule.
_RULE_COLUMNS: dict[type[Model], str] = {RuleVersion: "head_id", Evidence: "rule_id", Review: "target_id"}


def load_subject(export: ExportFile, tenant: str | None) -> tuple[UUID, QuerySet[Space]]:
    if not tenant:
        raise Invalid("Name the tenant that the subject is to join.", field="tenant")
    subject, lines = Subject(export.value("subject"), export.value("subject_type")), ledger.read()
    with operating(tenant) as operator:
        unerased = _unerased(list(export.rows("spaces")), subject, tenant, lines)
        spaces = {row["id"]: _new_space(operator, row, subject) for row in unerased}
        arrival = _Arrival(spaces, export.rows("rules"))
        insert_rows(Rule, arrival.rules())
        for model in subjects_models():
            if model is not WaitingBatch:  # Its upload stays behind.
                insert_rows(model, arrival.rows(model, export.rows(key_of(model))))
        refuse_unknown_tables(export, "subject", "subject_type")
        for rule in Rule.objects.filter(current__target_id__in=spaces):
            rescore(rule)
        remove_again(line for line in lines if isinstance(line, Removal) and str(line.space_id) in spaces)
        for space in spaces.values():
            if space.agent:
                enqueue("memories.extract", space=space)
                enqueue("learn_from_feedback", agent=space.agent_id)
                memories_changed(space)
            audit(operator, "subject.imported", space, agent=space.agent)
        return operator.tenant_id, Space.objects.filter(id__in=spaces)


def _unerased(spaces: list[Row], subject: Subject, tenant: str, lines: list[Line]) -> list[Row]:
    erased = Erased(tenant, lines)
    kept = [
        row
        for row in spaces
        if not erased.entry_for(
            UUID(row["id"]), datetime.fromisoformat(row["created_at"]), row["agent"], subject
        )
    ]
    # A shared profile carries the words of all its sources.
    return kept if len(kept) == len(spaces) else [row for row in kept if row["agent"]]


def _new_space(operator: Actor, row: Row, subject: Subject) -> Space:
    agent = ensure_agent(operator, slug=row["agent"]) if row["agent"] else None
    team = None if agent else ensure_team(operator, row["team"])
    if (owner := agent or team) and find_space(owner, subject):
        raise Conflict(f"{owner} already knows this subject, and an export is never merged.", field="subject")
    return Space.objects.create(
        id=UUID(row["id"]),
        created_at=datetime.fromisoformat(row["created_at"]),
        seq=row["seq"],
        agent=agent,
        team=team,
        subject=subject.name,
        subject_type=subject.type,
    )


class _Arrival:
    """Points rows at this tenant's agents and teams, and at nothing that stayed behind."""

    def __init__(self, spaces: dict[str, Space], rules: Iterable[Row]) -> None:
        self._spaces = spaces
        self._rules = {row["id"]: row for row in rules if row["space_id"] in spaces}

    def rules(self) -> Iterator[Row]:
        """None is live: only a person here can decide that."""
        for row in self._rules.values():
            yield row | {
                "agent_id": self._spaces[row["space_id"]].agent_id,
                "status": row["status"] if row["status"] in CLOSED else Status.CANDIDATE,
                "live": None,
                "attention": "",
                "accepted_clashes": [],
                "replaces_id": None,
                "successor_id": row["successor_id"] if row["successor_id"] in self._rules else None,
            }

    def rows(self, model: type[SpaceRecord], rows: Iterable[Row]) -> Iterator[Row]:
        moved = {space_id: _moved_to(space, model) for space_id, space in self._spaces.items()}
        for row in rows:
            if (space_id := self._space_of(model, row)) in moved:
                yield row | moved[space_id] | self._changes(model, row)

    def _space_of(self, model: type[SpaceRecord], row: Row) -> str:
        """Of wider rules nothing arrives, and no approval does."""
        if model not in _RULE_COLUMNS:
            return str(row["space_id"])
        rule = self._rules.get(row[_RULE_COLUMNS[model]])
        return rule["space_id"] if rule and row.get("decision") != Decision.APPROVED else ""

    def _changes(self, model: type[SpaceRecord], row: Row) -> Row:
        if model is Run:  # It has its `carried_texts` instead.
            return {"policy_version_ids": [], "persona_version_id": None}
        if model is RuleVersion:
            return {"other_sources": []}
        if model is Feedback and (row["actor_role"] == ActorRole.REVIEWER or not self._rules):
            return {"is_counted": False}  # Its votes were on rules that stayed behind: it votes again here.
        return {}


def _moved_to(space: Space, model: type[SpaceRecord]) -> Row:
    changes: Row = {"space_id": space.id}
    for field in exported_fields(model):
        if (target := field.related_model) in (Agent, Team):
            changes[field.attname] = space.agent_id if target is Agent else space.team_id
        elif target and not issubclass(target, SpaceRecord | Space | Rule):
            changes[field.attname] = None
    return changes
