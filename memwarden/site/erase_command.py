"""`memwarden erase` and `memwarden audit verify`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from memwarden.site.environment import installation_open
from memwarden.site.installation import InstallationError

if TYPE_CHECKING:
    from foundation.access.actors import Actor


@contextmanager
def operator_of(tenant: str) -> Iterator["Actor"]:
    """Opens the installation, and a tenant that must exist."""
    with installation_open():
        from foundation.access.actors import Actor
        from foundation.tenants.current import use_tenant
        from foundation.tenants.models import Tenant

        if not (found := Tenant.objects.filter(slug=tenant).first()):
            raise InstallationError(f"There is no tenant {tenant}.")
        with use_tenant(found.id):
            yield Actor.system()


@click.command()
@click.option("--tenant", required=True)
@click.option("--agent", help="Erase only what this agent knows.")
@click.option("--subject", help="Erase only what is known of this subject.")
@click.option("--subject-type", default="user", show_default=True)
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(tenant: str, agent: str | None, subject: str | None, subject_type: str, yes: bool) -> None:
    """Erase a subject, all that an agent knows, or all that a tenant knows. This cannot be undone."""
    if "" in (agent, subject):  # An unset shell variable must not widen an erasure.
        raise click.UsageError("--agent and --subject may not be empty.")
    with operator_of(tenant) as operator:
        from foundation.spaces.scope import Subject
        from memwarden.workflows import erasure, purging
        from memwarden.workflows.holdings import count_holdings, spaces_within_reach

        owner = operator.agent_named(agent) if agent else None
        whom = Subject(subject, subject_type) if subject else None
        if not yes:
            spaces = spaces_within_reach(operator, whom, owner) if whom else erasure.all_spaces(owner)
            records = sum(count_holdings(spaces).values())
            click.confirm(f"Erase {records} records in {len(spaces)} spaces, for good?", abort=True)
        receipt = (
            erasure.erase_subject(operator, whom, agent=owner) if whom else erasure.erase_all(operator, owner)
        )
        purging.purge(receipt)
    click.echo(f"Erased {sum(receipt.counts.values())} records. The receipt is {receipt.id}.")


@click.group()
def audit() -> None:
    """The audit log."""


@audit.command()
@click.option("--tenant", help="[default: every tenant]")
def verify(tenant: str | None) -> None:
    """Check each tenant's hash chain, and exit with 1 if one is broken."""
    with installation_open():
        from foundation.audit.log import first_broken_entry
        from foundation.tenants.current import use_tenant
        from foundation.tenants.models import Tenant

        tenants = (Tenant.objects.filter(slug=tenant) if tenant else Tenant.objects.all()).order_by("slug")
        if tenant and not tenants:
            raise InstallationError(f"There is no tenant {tenant}.")
        is_whole = True
        for each in tenants:
            with use_tenant(each.id):
                if broken := first_broken_entry():
                    is_whole = False
                    click.echo(f"BROKEN  {each.slug}: at entry {broken} of {each.audit_count}")
                else:
                    click.echo(
                        f"ok      {each.slug}: {each.audit_count} entries, ending in {each.audit_head}"
                    )
    sys.exit(0 if is_whole else 1)
