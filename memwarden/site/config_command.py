"""`memwarden config`."""

import json
from typing import BinaryIO

import click

from memwarden.site.erase_command import operator_of


@click.group()
def config() -> None:
    """An agent's persona, policy, prompts and bindings as YAML."""


@config.command()
@click.option("--tenant", required=True)
@click.option("--agent", required=True)
def export(tenant: str, agent: str) -> None:
    """Print what is live."""
    with operator_of(tenant) as operator:
        from memwarden.workflows.configuration import export_configuration

        click.echo(export_configuration(operator, operator.agent_named(agent)), nl=False)


@config.command()
@click.argument("file", type=click.File("rb"))
@click.option("--tenant", required=True)
@click.option("--agent", required=True)
@click.option("--user", required=True, help="The admin who is recorded as the author.")
@click.option("--yes", is_flag=True, help="Apply it. Without this, only the differences are shown.")
def apply(file: BinaryIO, tenant: str, agent: str, user: str, yes: bool) -> None:
    """Show what a file would change, and with --yes change it. Personas and policies become drafts."""
    with operator_of(tenant):
        from foundation.access.actors import Actor
        from foundation.tenants.models import Membership
        from memwarden.workflows.configuration import apply_configuration, plan_configuration

        if not (member := Membership.objects.filter(user__username=user).first()):
            raise click.ClickException(f"{user} is no member of {tenant}.")
        author = Actor.of(member)
        steps = (apply_configuration if yes else plan_configuration)(
            author, author.agent_named(agent), file.read()
        )
    for step in steps:
        click.echo(step.title)
        for path, values in step.changes.items():
            click.echo(f"  {path}: " + " -> ".join(json.dumps(value, ensure_ascii=False) for value in values))
    click.echo("Nothing differs." if not steps else "Applied." if yes else "Add --yes to apply this.")
