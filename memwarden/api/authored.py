"""The routes that personas and policies share."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.urls import URLPattern, path
from pydantic import BaseModel, Field

from foundation.access.actors import ADMINS, PEOPLE, REVIEWERS, Actor
from foundation.errors import Invalid, NotFound
from foundation.tenants.models import Agent, Team
from governance.authored import files, lifecycle
from governance.authored.evaluation import Evaluation, evaluate
from governance.authored.models import Authored, AuthoredVersion
from governance.authored.standing import Standing, standing_of, standings
from governance.policies.models import Policy
from governance.policies.setup import team_policy
from governance.rollouts.models import Rollout
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.serving.inputs import Count, ForAgent, JsonObject, Label, Text

Percent = Annotated[int, Field(ge=0, le=100, description="0 is shadow; 100 for every agent is live.")]
Seen = Annotated[
    Count | None, Field(description="The latest version that you saw; 409 if there is a later one.")
]


class Whose(ForAgent):
    team: Label | None = Field(
        None, description="In place of `agent`, for the policy that is a team's floor."
    )


class VersionsQuery(Whose, Paged):
    pass


class OneVersion(Whose):
    version: Count


class DiffQuery(OneVersion):
    against: Count | None = Field(None, description="Left out: the live version.")


class ExportQuery(Whose):
    version: Count | None = Field(None, description="Left out: the live version.")
    format: Literal["yaml", "json"] = "yaml"


class Revision(Whose):
    version: Seen = None
    note: Text = ""


class NewDraft(Revision):
    document: JsonObject = Field(description="The whole document. What is left out takes its default.")


class ImportedFile(Revision):
    content: Text = Field(description="The text of a JSON or YAML file.")


class Exposure(OneVersion):
    percent: Percent
    agents: list[Label] = Field([], max_length=1000, description="Some of a team's agents. Left out: all.")

    def chosen(self, actor: Actor) -> list[Agent]:
        return [actor.agent_named(slug) for slug in self.agents]


class DraftApproval(Exposure):
    percent: Percent = 100
    reason: Text = ""


class Refusing(OneVersion):
    reason: Text


class Restoring(Whose):
    to: Count
    version: Seen = None


class VersionEntry(BaseModel):
    id: UUID
    version: int
    status: Standing
    note: str
    author: str | None
    created_at: datetime
    restores: int | None
    document: dict[str, Any]


class VersionAnswer(VersionEntry):
    text: str
    rollout_id: UUID | None
    percent: int | None


class Difference(BaseModel):
    field: str
    before: Any
    after: Any


class Differences(BaseModel):
    changes: list[Difference]


class ExportedFile(BaseModel):
    name: str
    content: str


def _entry(version: AuthoredVersion, standing: Standing) -> VersionEntry:
    return VersionEntry(
        id=version.id,
        version=version.number,
        status=standing,
        note=version.note,
        author=version.author and version.author.username,
        created_at=version.created_at,
        restores=version.restores,
        document=version.parsed.model_dump(mode="json"),
    )


def _answer(version: AuthoredVersion) -> VersionAnswer:
    rollout = Rollout.objects.filter(target_id=version.head.id, version_id=version.id).first()
    return VersionAnswer(
        **dict(_entry(version, standing_of(version))),
        text=version.text,
        rollout_id=rollout.id if rollout else None,
        percent=rollout.percent if rollout and not rollout.ended_at else None,
    )


class AuthoredEndpoint(Endpoint):
    model: Any = None  # Persona or Policy; each route names its own.

    def head_for(self, actor: Actor, whose: Whose) -> Authored:
        if whose.team is None:
            head: Authored = self.model.objects.get(agent=actor.agent_named(whose.agent))
            return head
        if whose.agent or self.model is not Policy:
            raise Invalid("Name a team only for a policy, and then no agent.", field="team")
        if team := Team.objects.filter(slug=whose.team).first():
            return team_policy(team)
        raise NotFound("There is no such team.", field="team")


class Versions(AuthoredEndpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: VersionsQuery) -> Page[VersionEntry]:
        """Every version, newest first."""
        head = self.head_for(actor, query)
        page = self.page(head.versions.select_related("author"), query, lambda row: row, ordering="-number")
        return Page(results=list(map(_entry, page.results, standings(head, page.results))), next=page.next)

    @operation(ADMINS, status=201)
    def post(self, actor: Actor, body: NewDraft) -> VersionAnswer:
        """Saves a draft. Nobody is served it until it is approved."""
        head = self.head_for(actor, body)
        return _answer(lifecycle.draft(actor, head, body.document, seen=body.version, note=body.note))


class Import(AuthoredEndpoint):
    @operation(ADMINS, status=201)
    def post(self, actor: Actor, body: ImportedFile) -> VersionAnswer:
        """Saves a file as a draft."""
        head, document = self.head_for(actor, body), files.read(body.content, field="content")
        return _answer(lifecycle.draft(actor, head, document, seen=body.version, note=body.note))


class Export(AuthoredEndpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: ExportQuery) -> ExportedFile:
        """A version as a file that can be imported again. A team's floor is not folded in."""
        head = self.head_for(actor, query)
        version = head.version(head.live or 0 if query.version is None else query.version)
        return ExportedFile(
            name=version.file_name(query.format), content=files.write(version.parsed, query.format)
        )


class Diff(AuthoredEndpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: DiffQuery) -> Differences:
        """The fields in which a version differs from another, by dotted path."""
        head = self.head_for(actor, query)
        older = head.live_version() if query.against is None else head.version(query.against)
        changes = head.version(query.version).changes_since(older).items()
        return Differences(
            changes=[Difference(field=name, before=old, after=new) for name, (old, new) in changes]
        )


class Evaluate(AuthoredEndpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: OneVersion) -> Evaluation:
        """Holds the latest reported outputs to a version and to the live one."""
        return evaluate(self.head_for(actor, query).version(query.version))


class Approve(AuthoredEndpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, body: DraftApproval) -> VersionAnswer:
        """Approves the draft and starts its rollout. A policy needs an admin."""
        head, agents = self.head_for(actor, body), body.chosen(actor)
        return _answer(
            lifecycle.approve(
                actor, head, body.version, percent=body.percent, agents=agents, reason=body.reason
            )
        )


class Reject(AuthoredEndpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, body: Refusing) -> VersionAnswer:
        """Rejects the draft. A policy needs an admin."""
        return _answer(lifecycle.reject(actor, self.head_for(actor, body), body.version, reason=body.reason))


class RollOut(AuthoredEndpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, body: Exposure) -> VersionAnswer:
        """Changes who is served a version that is in shadow or in a split. A policy needs an admin."""
        head, agents = self.head_for(actor, body), body.chosen(actor)
        return _answer(lifecycle.roll_out(actor, head, body.version, percent=body.percent, agents=agents))


class Withdraw(AuthoredEndpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, body: Refusing) -> VersionAnswer:
        """Ends a shadow or a split. A policy needs an admin."""
        return _answer(
            lifecycle.withdraw(actor, self.head_for(actor, body), body.version, reason=body.reason)
        )


class RollBack(AuthoredEndpoint):
    @operation(ADMINS)
    def post(self, actor: Actor, body: Restoring) -> VersionAnswer:
        """Makes what was live before live again, at once, as a new version."""
        return _answer(lifecycle.roll_back(actor, self.head_for(actor, body), body.to, seen=body.version))


def routes_of(model: type[Authored]) -> list[URLPattern]:
    views: dict[str, type[AuthoredEndpoint]] = {
        "versions": Versions,
        "import": Import,
        "export": Export,
        "diff": Diff,
        "evaluation": Evaluate,
        "approve": Approve,
        "reject": Reject,
        "rollout": RollOut,
        "withdraw": Withdraw,
        "rollback": RollBack,
    }
    return [path(f"{model.kind}/{name}", view.as_view(model=model)) for name, view in views.items()]
