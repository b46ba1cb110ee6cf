"""`memwarden export` and `memwarden load`."""

from pathlib import Path

import click

from memwarden.site.backup_command import EXISTING_FILE, NEW_FILE, creating, ledger_option
from memwarden.site.environment import installation_open
from memwarden.site.erase_command import operator_of


@click.command()
@click.argument("file", type=NEW_FILE)
@click.option("--tenant", required=True)
@click.option("--subject", help="Export only this subject.")
@click.option("--subject-type", default="user", show_default=True)
def export(file: Path, tenant: str, subject: str | None, subject_type: str) -> None:
    """Write a tenant, or one of its subjects, to a new JSON file."""
    if subject == "":
        raise click.UsageError("--subject may not be empty.")
    with operator_of(tenant) as operator, creating(file) as draft:
        from foundation.spaces.scope import Subject
        from memwarden.workflows.export import subject_export, tenant_export
        from memwarden.workflows.holdings import spaces_within_reach

        whom = Subject(subject, subject_type) if subject else None
        chunks = subject_export(operator, whom) if whom else tenant_export(operator)
        draft.writelines(chunks())
        is_unknown = whom and not spaces_within_reach(operator, whom, None)
    click.echo(f"Exported to {file}." + (" Nothing is known of this subject." if is_unknown else ""))


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--tenant", help="The tenant that a subject joins, or another name for an exported tenant.")
@ledger_option
def load(file: Path, tenant: str | None, ledgers: tuple[Path, ...]) -> None:
    """Import an export of a tenant or a subject, less whatever has been erased since."""
    with installation_open():
        from memwarden.workflows import ledger
        from memwarden.workflows.loading.exports import load_export

        ledger.adopt(ledgers)
        with file.open("rb") as content:
            counts = load_export(content, tenant=tenant)
    click.echo(
        f"Loaded {counts['spaces']} spaces, {counts['messages']} messages and {counts['memories']} memories."
    )
