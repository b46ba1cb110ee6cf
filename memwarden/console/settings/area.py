from django.urls import path
from django.utils.translation import gettext_lazy as _

from foundation.tenants.models import Agent, Key, Membership, Team
from memwarden.console.settings import agents, keys, members, teams
from memwarden.console.shell.areas import Area, Group, MenuEntry

AREA = Area(
    urls=[
        path("agents/new/", agents.AddAgent.as_view(), name="add_agent"),
        path("agents/<uuid:agent_id>/", agents.AgentPage.as_view(), name="agent"),
        path("teams/new/", teams.AddTeam.as_view(), name="add_team"),
        path("teams/<uuid:team_id>/", teams.TeamPage.as_view(), name="team"),
        path("members/new/", members.AddMember.as_view(), name="add_member"),
        path("members/<uuid:member_id>/", members.MemberPage.as_view(), name="member"),
        path("members/<uuid:member_id>/remove/", members.RemoveMember.as_view(), name="remove_member"),
        path("keys/new/", keys.AddKey.as_view(), name="add_key"),
        path("keys/<uuid:key_id>/", keys.KeyPage.as_view(), name="key"),
        path("keys/<uuid:key_id>/revoke/", keys.RevokeKey.as_view(), name="revoke_key"),
    ],
    menu=[
        MenuEntry(Group.SETTINGS, _("Agents"), "smart_toy", "admin:tenants_agent_changelist", order=10),
        MenuEntry(Group.SETTINGS, _("Teams"), "groups", "admin:tenants_team_changelist", order=20),
        MenuEntry(Group.SETTINGS, _("Members"), "badge", "admin:tenants_membership_changelist", order=30),
        MenuEntry(Group.SETTINGS, _("Keys"), "key", "admin:tenants_key_changelist", order=40),
    ],
    lists={Agent: agents.AgentList, Team: teams.TeamList, Membership: members.MemberList, Key: keys.KeyList},
    pages={Agent: "admin:agent", Team: "admin:team", Membership: "admin:member", Key: "admin:key"},
)
