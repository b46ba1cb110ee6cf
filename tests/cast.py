"""The standing cast: a tenant with two agents in one team, and a person in each role."""

from dataclasses import dataclass
from functools import cached_property

from django.test import Client

from foundation.access.actors import Actor, Role
from foundation.access.keys import issue_key
from foundation.access.members import add_member
from foundation.spaces.scope import Scope, Subject
from foundation.tenants.current import use_tenant
from foundation.tenants.models import Membership, Tenant
from memwarden.workflows.provisioning import ensure_agent, operating

PASSWORD = "a long test passphrase"


class Api:
    """A REST client. Paths are relative to /api/v1."""

    def __init__(self, key):
        self.key = key
        self._client = Client(headers={"Authorization": f"Bearer {key}"})

    def get(self, path, **query):
        return self._client.get(f"/api/v1{path}", query)

    def post(self, path, headers=None, **body):
        return self._client.post(f"/api/v1{path}", body, "application/json", headers=headers)

    def put(self, path, **body):
        return self._client.put(f"/api/v1{path}", body, "application/json")

    def patch(self, path, **body):
        return self._client.patch(f"/api/v1{path}", body, "application/json")

    def delete(self, path):
        return self._client.delete(f"/api/v1{path}")

    def say(self, subject, *texts, thread="t1", role="user", **fields):
        messages = [{"role": role, "content": text, **fields} for text in texts]
        response = self.post("/messages", subject=subject, thread=thread, messages=messages)
        assert response.status_code == 201, response.content
        return response.json()


@dataclass
class Player:
    """An agent or a person, with an `actor` for functions and an `api` for REST."""

    actor: Actor
    holder: object

    @cached_property
    def api(self):
        with use_tenant(self.actor.tenant_id):
            return Api(issue_key(Actor.system(), self.holder, trusted_writer=True)[1])

    @property
    def agent(self):
        return self.actor.agent

    @property
    def user(self):
        return self.holder.user

    @cached_property
    def browser(self):
        client = Client()
        client.force_login(self.user)
        return client

    def scope(self, subject=None, scene=""):
        return Scope(self.agent, Subject(subject) if subject else Subject.account_of(self.agent), scene)


class Cast:
    """Players join when a test first names them; usernames are `<tenant>-<role>`."""

    def __init__(self, slug):
        with operating(slug):
            self.tenant = Tenant.objects.get(slug=slug)

    def agent_named(self, slug, team=None):
        with operating(self.tenant.slug) as operator:
            agent = ensure_agent(operator, slug=slug, team=team)
        return Player(Actor(self.tenant.id, Role.AGENT, agent=agent, trusted_writer=True), agent)

    def person_named(self, name, role):
        with operating(self.tenant.slug) as operator:
            member: Membership = add_member(
                operator, username=f"{self.tenant.slug}-{name}", role=role, password=PASSWORD
            )
        return Player(Actor.of(member), member)

    bot = cached_property(lambda self: self.agent_named("bot"))
    teammate = cached_property(lambda self: self.agent_named("teammate"))
    admin = cached_property(lambda self: self.person_named("admin", Role.ADMIN))
    reviewer = cached_property(lambda self: self.person_named("reviewer", Role.REVIEWER))
    auditor = cached_property(lambda self: self.person_named("auditor", Role.AUDITOR))
