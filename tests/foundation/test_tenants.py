import pytest
from django.apps import apps
from django.db import DatabaseError, connection, transaction

from foundation.access.actors import Role
from foundation.access.members import add_member, change_role, remove_member
from foundation.audit.log import first_broken_entry
from foundation.audit.models import AuditEntry
from foundation.errors import Conflict, Forbidden
from foundation.tenants.current import NoTenant, use_tenant
from foundation.tenants.models import Agent, Team
from foundation.tenants.teams import create_team, set_sharing
from governance.personas.models import PersonaVersion


def test_every_tenants_table_fails_closed_without_a_tenant(db):
    tables = [model for model in apps.get_models() if hasattr(model, "tenant_id")]
    assert len(tables) > 20
    for model in tables:
        with pytest.raises(NoTenant):
            model._default_manager.exists()
    with pytest.raises(NoTenant):
        Agent.history.exists()


def test_queries_and_history_see_the_open_tenant_only(acme, rival):
    assert acme.bot.agent != rival.bot.agent
    assert list(Agent.objects.all()) == [acme.bot.agent]
    assert {past.id for past in Agent.history.all()} == {acme.bot.agent.id}


def test_neither_a_row_nor_an_actor_crosses_into_another_tenant(acme, rival):
    with pytest.raises(NoTenant), transaction.atomic():
        rival.bot.agent.save()
    with pytest.raises(NoTenant):
        create_team(rival.admin.actor, slug="theirs")


def test_a_change_leaves_history_and_an_audit_entry_that_name_the_person(acme):
    team = create_team(acme.admin.actor, slug="sales")
    set_sharing(acme.admin.actor, team, shares_memory=True)

    assert [(past.shares_memory, past.history_user) for past in team.history.all()] == [
        (True, acme.admin.user),
        (False, acme.admin.user),
    ]
    entry = AuditEntry.objects.latest("number")
    assert (entry.action, entry.user, entry.target_id) == ("team.sharing_changed", acme.admin.user, team.id)


def test_only_admins_change_configuration(acme):
    for player in (acme.reviewer, acme.auditor, acme.bot):
        with pytest.raises(Forbidden):
            create_team(player.actor, slug="sales")
    assert not Team.objects.filter(slug="sales").exists()


def test_the_database_refuses_edits_to_the_audit_log_and_to_versions(acme):
    assert acme.bot
    for edit in (
        lambda: AuditEntry.objects.update(action="x"),
        lambda: AuditEntry.objects.all().delete(),
        lambda: PersonaVersion.objects.update(number=9),
    ):
        with pytest.raises(DatabaseError, match="Cannot"), transaction.atomic():
            edit()


def test_tampering_breaks_the_audit_chain_where_it_happened(acme):
    assert acme.bot
    assert first_broken_entry() is None
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")
    AuditEntry.objects.filter(number=2).update(action="nothing")
    assert first_broken_entry() == 2


def test_the_last_admin_stays(acme):
    with pytest.raises(Conflict):
        change_role(acme.admin.actor, acme.admin.holder, Role.AUDITOR)
    with pytest.raises(Conflict):
        remove_member(acme.admin.actor, acme.admin.holder)


def test_an_admin_cannot_set_the_password_of_another_tenants_member(acme, rival):
    with use_tenant(rival.tenant.id), pytest.raises(Conflict):
        add_member(
            rival.admin.actor, username=acme.admin.user.username, role=Role.AUDITOR, password="taken over!"
        )


def test_agents_read_each_others_spaces_only_while_their_team_shares(acme):
    acme.teammate.api.say("alice", "I keep bees.")

    def found():
        return bool(acme.bot.api.post("/search", subject="alice", query="bees").json()["results"])

    for shares in (False, True, False):
        set_sharing(acme.admin.actor, acme.bot.agent.team, shares_memory=shares)
        assert found() is shares
