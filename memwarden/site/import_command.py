"""`memwarden import`."""

import sys
from collections import Counter
from contextlib import ExitStack
from typing import BinaryIO

import click

from memwarden.site.environment import installation_open

_KINDS = [("message", "messages"), ("memory", "memories"), ("review", "reviews")]


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--tenant", required=True)
@click.option("--agent", required=True)
@click.option("--subject", help="Whom the records are about, where they do not say.")
@click.option("--dry-run", is_flag=True, help="Check the file and count what is new, storing nothing.")
def import_file(file: BinaryIO, tenant: str, agent: str, subject: str | None, dry_run: bool) -> None:
    """Import conversations, mem0's memories or past reviews, from JSON, JSON Lines or CSV.

    The whole file is checked first. Run it again to resume: nothing is stored twice.
    """
    with installation_open():
        from django.db import transaction

        from foundation.tenants.current import use_tenant
        from foundation.tenants.models import Agent
        from memwarden.workflows.importing.batches import store
        from memwarden.workflows.importing.reading import MOST_BYTES, read_batches, read_file
        from memwarden.workflows.provisioning import ensure_agent, operating

        if file.seekable():
            batches = read_file(file, subject=subject)
        else:
            batches = read_batches(file.read(MOST_BYTES + 1), subject=subject)
        counts = Counter[str]()
        with ExitStack() as stack:
            if dry_run:  # Not even a new tenant or agent stays.
                stack.enter_context(transaction.atomic())
                stack.callback(transaction.set_rollback, True)
            with operating(tenant) as operator:
                is_new = not Agent.objects.filter(slug=agent).exists()
                importer = ensure_agent(operator, slug=agent)
            stack.enter_context(use_tenant(importer.tenant_id))
            for batch in stack.enter_context(
                click.progressbar(batches, file=sys.stderr, hidden=not sys.stderr.isatty())
            ):
                counts += store(importer, batch, dry_run=dry_run)
    if is_new:  # It may be a slip of the pen.
        click.echo(f"{'Would create' if dry_run else 'Created'} the agent {agent} in {tenant}.", err=True)
    new = ", ".join(f"{counts[many]} {one if counts[many] == 1 else many}" for one, many in _KINDS)
    click.echo(f"{'Would import' if dry_run else 'Imported'} {new}; {counts['duplicates']} there already.")
