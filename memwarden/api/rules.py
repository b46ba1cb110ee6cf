from datetime import datetime
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import path
from pydantic import BaseModel, Field

from foundation.access.actors import EVERYONE, REVIEWERS, WRITERS, Actor
from foundation.audit.caching import configuration_as_of_now
from foundation.spaces.scope import find_space
from foundation.tenants.models import Agent
from governance.rollouts.models import Rollout
from governance.rules import decisions, proposals
from governance.rules.checks import Check
from governance.rules.explanations import still_needed
from governance.rules.models import Rule, Status, described_rules
from governance.rules.serving import reaching
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.serving.inputs import About, Count, ForAgent, Input, Label, MaybeAbout, Moment, Text, Words

Risk = Literal["low", "high"]
WideLevel = Literal["agent", "team", "tenant"]
Percent = Annotated[int, Field(ge=1, le=100)]
AgentNames = Annotated[list[Label], Field(max_length=1000, description="Only these agents. Empty for all.")]


class RuleAnswer(BaseModel):
    id: UUID
    revision: int
    text: str
    status: str
    risk: str
    score: float
    ready: bool
    support: int
    oppose: int
    drafts: int
    people: int
    needs: list[str] = Field(description="What it still needs to be ready.")
    check: Check | None
    agent: str = Field(description="Where it was learned.")
    level: str
    subject: str | None
    scene: str | None
    percent: int | None = Field(description="0 in shadow; null unless it is approved or active.")
    origin: str
    attention: str | None = Field(description="Why it has come back for review.")
    expires_at: datetime | None
    replaces: UUID | None
    successor: UUID | None = Field(description="The rule that it was merged into or replaced by.")
    created_at: datetime

    @classmethod
    def of(cls, rule: Any) -> Self:
        """Takes a row of `visible_rules`."""
        version = rule.current
        copied = ("id", "status", "score", "ready", "support", "oppose", "drafts", "people", "origin")
        return cls(
            **{
                name: getattr(rule, name)
                for name in (*copied, "subject", "percent", "expires_at", "created_at")
            },
            revision=version.number,
            text=version.text,
            risk=version.risk,
            needs=still_needed(rule),
            check=version.parsed_check,
            agent=rule.agent.slug,
            level=version.level,
            scene=version.scene or None,
            attention=rule.attention or None,
            replaces=rule.replaces_id,
            successor=rule.successor_id,
        )


def visible_rules(actor: Actor) -> QuerySet[Rule]:
    rules = described_rules()
    if not actor.agent:
        return rules
    rollout = Rollout.objects.filter(target_id=OuterRef("id"), ended_at=None)
    is_rolled_out = Exists(rollout.filter(Q(agent_ids=[]) | Q(agent_ids__contains=[actor.agent.id])))
    return rules.filter(reaching(actor.agent), is_rolled_out, status=Status.ACTIVE)


def _rule(actor: Actor, id: UUID) -> Rule:
    return visible_rules(actor).get(id=id)


def _answer(actor: Actor, id: UUID) -> RuleAnswer:
    return RuleAnswer.of(_rule(actor, id))


def _agents(actor: Actor, names: list[str] | None) -> list[Agent] | None:
    return None if names is None else [actor.agent_named(name) for name in set(names)]


class RuleQuery(Paged, ForAgent):
    status: Literal["candidate", "approved", "active", "rejected", "retired"] | None = None
    ready: bool | None = None


class NewRule(MaybeAbout):
    text: Words
    check: Check | None = None
    level: WideLevel = Field("agent", description="With a `subject`, the rule is about them alone.")
    scene: Label | None = None
    risk: Risk | None = None
    new_from_today: bool = Field(False, description="Older feedback does not vote against it.")
    expires_at: Moment | None = None
    replaces: UUID | None = Field(
        None, description="A live rule, which stays until this one is fully active."
    )


class Rules(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: RuleQuery) -> Page[RuleAnswer]:
        """Rules, newest first. An agent sees its active rules only."""
        rules = visible_rules(actor).filter(
            **query.model_dump(include={"status", "ready"}, exclude_none=True)
        )
        if query.agent:
            rules = rules.filter(reaching(actor.agent_named(query.agent)))
        with configuration_as_of_now():
            return self.page(rules, query, RuleAnswer.of)

    @operation(REVIEWERS, status=201)
    def post(self, actor: Actor, body: NewRule) -> RuleAnswer:
        """Proposes a rule. It is a candidate like any other."""
        scope = body.scope(actor)
        rule = proposals.propose_rule(
            actor,
            scope.agent,
            body.text,
            check=body.check,
            level=body.level,
            subject=scope.subject if body.subject else None,
            scene=body.scene or "",
            risk=body.risk,
            new_from_today=body.new_from_today,
            expires_at=body.expires_at,
            replaces=_rule(actor, body.replaces) if body.replaces else None,
        )
        return _answer(actor, rule.id)


class Seen(Input):
    revision: Count = Field(description="The revision that you saw.")


class RuleEdit(Seen):
    text: Words | None = None
    check: Check | None = Field(None, description="Null removes it.")
    level: WideLevel | None = None
    scene: Label | None = Field(None, description="Null or empty for every scene.")
    risk: Risk | None = None
    expires_at: Moment | None = Field(None, description="Null removes it.")


class OneRule(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, id: UUID) -> RuleAnswer:
        """One rule."""
        return _answer(actor, id)

    @operation(REVIEWERS)
    def patch(self, actor: Actor, id: UUID, body: RuleEdit) -> RuleAnswer:
        """Edits a rule. A new text, check, scope or risk makes a new revision, which is a candidate."""
        changed = {name: getattr(body, name) for name in body.model_fields_set}
        if "scene" in changed:
            changed["scene"] = body.scene or ""
        proposals.edit_rule(actor, _rule(actor, id), **changed)
        return _answer(actor, id)


class Reasoned(Seen):
    reason: Text | None = None


class Approval(Reasoned):
    percent: Percent | None = Field(None, description="Activates it in the same step.")
    agents: AgentNames | None = None


class Approve(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, id: UUID, body: Approval) -> RuleAnswer:
        """Starts a ready candidate in shadow. With a reason, an admin may approve an unready one."""
        decisions.approve_rule(
            actor,
            _rule(actor, id),
            body.revision,
            reason=body.reason or "",
            percent=body.percent or 0,
            agents=_agents(actor, body.agents),
        )
        return _answer(actor, id)


class Activation(Seen):
    percent: Percent
    agents: AgentNames | None = None


class Activate(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, id: UUID, body: Activation) -> RuleAnswer:
        """Serves an approved rule to a share of subjects, or changes an active rule's share."""
        agents = _agents(actor, body.agents)
        decisions.activate_rule(actor, _rule(actor, id), body.revision, percent=body.percent, agents=agents)
        return _answer(actor, id)


class Reject(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, id: UUID, body: Reasoned) -> RuleAnswer:
        """Turns a candidate down, with a reason."""
        decisions.reject_rule(actor, _rule(actor, id), body.revision, reason=body.reason or "")
        return _answer(actor, id)


class Retire(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, id: UUID, body: Reasoned) -> RuleAnswer:
        """Takes an approved or active rule out of service, with a reason."""
        decisions.retire_rule(actor, _rule(actor, id), body.revision, reason=body.reason or "")
        return _answer(actor, id)


class Reopen(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, id: UUID, body: Reasoned) -> RuleAnswer:
        """Makes a rejected or retired rule a candidate again."""
        decisions.reopen_rule(actor, _rule(actor, id), body.revision, reason=body.reason or "")
        return _answer(actor, id)


class Keep(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, id: UUID, body: Seen) -> RuleAnswer:
        """Confirms a rule that came back as stale."""
        decisions.keep_rule(actor, _rule(actor, id), body.revision)
        return _answer(actor, id)


class Merger(Seen):
    into: UUID


class Merge(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, id: UUID, body: Merger) -> RuleAnswer:
        """Closes a candidate as another wording of a rule. Answers with that rule, rescored."""
        proposals.merge_rule(actor, _rule(actor, id), body.revision, into=_rule(actor, body.into))
        return _answer(actor, body.into)


class ResetAnswer(BaseModel):
    closed: int


class Reset(Endpoint):
    @operation(WRITERS)
    def post(self, actor: Actor, body: About) -> ResetAnswer:
        """A user's reset: retires every rule about this subject alone."""
        scope = body.scope(actor)
        space = find_space(scope.agent, scope.subject)
        return ResetAnswer(closed=decisions.reset_rules(actor, space) if space else 0)


urlpatterns = [
    path("rules", Rules.as_view()),
    path("rules/reset", Reset.as_view()),
    path("rules/<uuid:id>", OneRule.as_view()),
    *(
        path(f"rules/<uuid:id>/{step.__name__.lower()}", step.as_view())
        for step in (Approve, Activate, Reject, Retire, Reopen, Keep, Merge)
    ),
]
