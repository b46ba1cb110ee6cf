"""What a start creates for its first user, and what it tells them."""

import json
import os
import shlex
from dataclasses import dataclass

from foundation.access.actors import Role
from foundation.access.members import add_member
from memwarden.site.passwords import new_password
from memwarden.site.stack import database
from memwarden.workflows import provisioning

FIRST_QUESTION = {"subject": "alice", "query": "What do you know about me?"}


@dataclass(frozen=True)
class Welcome:
    login: str | None
    agent_key: str | None
    example: object

    def text(self, url: str) -> str:
        lines = ["", f"Memwarden is running at {url}", "", f"  Console    {url}/admin/"]
        if self.login:
            lines.append(f"  Sign in    {self.login}")
        if self.agent_key:
            lines += [
                f"  Agent key  {self.agent_key}",
                "",
                "These are shown once. Ask for a context:",
                "",
                f"  curl {url}/api/v1/context -H 'Authorization: Bearer {self.agent_key}' "
                f"-H 'Content-Type: application/json' -d {shlex.quote(json.dumps(self.example))}",
            ]
        else:
            lines += [
                "  New key    memwarden key create --tenant TENANT --agent AGENT",
                "  Password   memwarden user password admin",
            ]
        return "\n".join([*lines, "", "Press Ctrl-C to stop."])


def prepare(*, with_demo: bool) -> Welcome:
    tenant, key, login = "default", None, None
    example: object = FIRST_QUESTION
    chosen = os.environ.get("MEMWARDEN_ADMIN_PASSWORD")
    password = chosen or new_password()
    with database.taking_turns():
        if with_demo:
            from memwarden.site import demo

            tenant, key, example = demo.TENANT, demo.ensure_demo(), demo.EXAMPLE
        if provisioning.first_admin(password, tenant=tenant):
            login = "admin, with MEMWARDEN_ADMIN_PASSWORD" if chosen else f"admin / {password}"
            if not with_demo:
                key = provisioning.agent_key(tenant=tenant, agent="assistant")
        elif key:  # The demo is new, and the first admin is not.
            with provisioning.operating(tenant) as operator:
                add_member(operator, username=provisioning.FIRST_ADMIN, role=Role.ADMIN)
    return Welcome(login, key, example)
