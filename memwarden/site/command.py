"""The `memwarden` command. Each subcommand imports the product only after Django is set up."""

import os
import sys

import click

from memwarden.site import installation
from memwarden.site.backup_command import backup, restore
from memwarden.site.config_command import config
from memwarden.site.encryption_command import encryption
from memwarden.site.environment import installation_open, set_up_django
from memwarden.site.erase_command import audit, erase
from memwarden.site.export_command import export, load
from memwarden.site.import_command import import_file
from memwarden.site.installation import InstallationError
from memwarden.site.stack import database
from memwarden.site.stack.lifetime import exit_on_stop_signals

ROLE = click.Choice(["admin", "reviewer", "auditor"])

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port."
)


@click.group()
@click.version_option(package_name="memwarden")
def main() -> None:
    """Governs what AI agents remember and how they change.

    Every command finds the installation through MEMWARDEN_DATA, or MEMWARDEN_DATABASE_URL for an outside
    PostgreSQL.
    """


@main.command()
@host_option
@port_option
@click.option("--demo", is_flag=True, help="Also build the tenant `demo`, with some history to look at.")
def up(host: str, port: int, demo: bool) -> None:
    """Run the database, web server, worker and scheduler."""
    exit_on_stop_signals()
    set_up_django()
    from memwarden.site.stack import launch

    launch.run_everything(host=host, port=port, with_demo=demo)


@main.command()
@host_option
@port_option
def web(host: str, port: int) -> None:
    """Run only the web server."""
    _join_installation()
    from memwarden.site.stack import launch

    launch.run_web(host=host, port=port)


@main.command()
def worker() -> None:
    """Run only a worker."""
    _join_installation()
    from memwarden.site.stack import launch

    launch.run_worker()


@main.command()
def scheduler() -> None:
    """Run only the scheduler."""
    _join_installation()
    from memwarden.site.stack import launch

    launch.run_scheduler()


def _join_installation() -> None:
    exit_on_stop_signals()
    if not installation.database_is_embedded() and not os.environ.get("MEMWARDEN_SECRET_KEY"):
        raise InstallationError("Set MEMWARDEN_SECRET_KEY, to the same long random text for every process.")
    database.require_running()
    set_up_django()


for command in (audit, backup, config, encryption, erase, export, import_file, load, restore):
    main.add_command(command)


@main.group()
def key() -> None:
    """Keys for agents and tokens for people."""


@key.command("create")
@click.option("--tenant", required=True)
@click.option("--agent", help="Make a key for this agent.")
@click.option("--team", help="The team that a new agent joins.  [default: default]")
@click.option("--user", help="Make a token for this person.")
@click.option("--role", type=ROLE, help="The person's role in the tenant.")
def create_key(tenant: str, agent: str | None, team: str | None, user: str | None, role: str | None) -> None:
    """Print a new key, creating whatever is missing."""
    for_agent = agent and not (user or role)
    for_person = user and role and not (agent or team)
    if not (for_agent or for_person):
        raise click.UsageError("Give either --agent, with --team if you like, or both --user and --role.")
    with installation_open():
        from memwarden.workflows import provisioning

        if agent:
            click.echo(provisioning.agent_key(tenant=tenant, agent=agent, team=team))
        elif user and role:
            click.echo(provisioning.person_token(tenant=tenant, user=user, role=role))
        if advice := _way_into_the_console(tenant, user):
            click.echo(advice, err=True)


def _way_into_the_console(tenant: str, user: str | None) -> str | None:
    """A key brings neither a member for a new tenant nor a password for a new person."""
    from foundation.tenants.models import Membership

    members = Membership.across_tenants.filter(tenant__slug=tenant)
    if not members.exists():
        join = f"memwarden key create --tenant {tenant} --user admin --role admin"
        return f"To see {tenant} in the console, give it a member: {join}"
    if user and not members.get(user__username=user).user.has_usable_password():
        return f"To let {user} sign in with a password: memwarden user password {user}"
    return None


@main.group()
def user() -> None:
    """People who sign in to the console."""


@user.command("password")
@click.argument("username")
@click.option("--stdin", "from_stdin", is_flag=True, help="Read the password from standard input.")
def set_password(username: str, from_stdin: bool) -> None:
    """Give a person a new password, and print it."""
    chosen = sys.stdin.readline().rstrip("\r\n") if from_stdin else None
    with installation_open():
        from memwarden.site import passwords

        password = passwords.new_password() if chosen is None else chosen
        passwords.set_password(username, password)
    if chosen is None:
        click.echo(password)


@main.command()
def doctor() -> None:
    """Check the installation, and exit with 1 if something needs attention."""
    with installation_open(migrate=False):
        from memwarden.site.doctor import examine

        sys.exit(0 if examine() else 1)


@main.group()
def db() -> None:
    """The database."""


@db.command("url")
def database_url() -> None:
    """Print a libpq connection string that reaches the running database."""
    database.require_running()
    click.echo(installation.database_dsn())
