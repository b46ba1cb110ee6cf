"""Who plays in the demo. Its people have no passwords, so nobody can sign in as them."""

from dataclasses import dataclass

from foundation.access.actors import Actor, Role
from foundation.access.members import add_member
from foundation.jobs.runner import run_tenant_jobs_now
from foundation.spaces.scope import Scope, Subject
from foundation.tenants.models import Agent
from memwarden.workflows.provisioning import ensure_agent


@dataclass(frozen=True)
class DemoAgent:
    agent: Agent
    actor: Actor

    def scope(self, subject: str | None = None, scene: str = "") -> Scope:
        return Scope(self.agent, Subject(subject) if subject else Subject.account_of(self.agent), scene)


@dataclass(frozen=True)
class Demo:
    """A coffee roaster: `luna` answers customers (alice, bob, 小雨), `quill` writes posts, `atlas` codes."""

    support: DemoAgent
    social: DemoAgent
    coder: DemoAgent
    admin: Actor
    reviewer: Actor
    second_reviewer: Actor

    def run_jobs(self) -> None:
        run_tenant_jobs_now()


def gather(operator: Actor, tenant: str) -> Demo:
    def agent(slug: str, team: str) -> DemoAgent:
        made = ensure_agent(operator, slug=slug, team=team)
        return DemoAgent(made, Actor(operator.tenant_id, Role.AGENT, agent=made, trusted_writer=True))

    def person(name: str, role: Role) -> Actor:
        return Actor.of(add_member(operator, username=f"{tenant}-{name}", role=role))

    return Demo(
        support=agent("luna", "support"),
        social=agent("quill", "marketing"),
        coder=agent("atlas", "engineering"),
        admin=person("owner", Role.ADMIN),
        reviewer=person("editor", Role.REVIEWER),
        second_reviewer=person("counsel", Role.REVIEWER),
    )
