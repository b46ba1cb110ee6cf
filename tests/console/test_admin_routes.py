import pytest
from django.contrib.admin.models import LogEntry

from foundation.tenants.models import Agent


@pytest.mark.parametrize("route", ["change/", "delete/", "history/", "history/{copy}/"])
def test_the_admins_own_forms_and_simple_historys_revert_are_not_routed(acme, route):
    agent = acme.bot.agent
    url = f"/admin/tenants/agent/{agent.id}/{route.format(copy=agent.history.first().pk)}"

    response = acme.admin.browser.post(url, {"slug": "renamed", "team": agent.team_id, "post": "yes"})

    assert response.status_code == 404
    assert (Agent.objects.get(id=agent.id).slug, LogEntry.objects.count()) == (agent.slug, 0)
