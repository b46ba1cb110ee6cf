from django.db import connection
from django.test.utils import CaptureQueriesContext

from memwarden.console.shell.charts import Chart, Series, plot
from tests.console.test_runs import turn


def figures(cast, **query):
    context = cast.auditor.browser.get("/admin/", query).context
    return {
        str(one.label): one for name in ("learning", "recall", "health") for one in context[name]["figures"]
    }


def judge(cast, run_id, verdict):
    response = cast.bot.api.post(
        "/feedback", run_id=run_id, actor="ed", actor_role="reviewer", verdict=verdict
    )
    assert response.status_code == 201


def test_an_empty_tenant_is_shown_how_to_connect_an_agent(acme):
    assert "Connect your first agent" in acme.admin.browser.get("/admin/").text
    acme.bot.api.say("alice", "Hello.")
    assert "Connect your first agent" not in acme.admin.browser.get("/admin/").text


def test_figures_count_the_chosen_agents_rows_and_link_to_them(acme):
    acme.bot.api.say("alice", "My zebra is called Quentin.", "My card is 4111 1111 1111 1111.")
    recalling = turn(acme, "alice", "What is my zebra called?", "Quentin.")
    judge(acme, recalling, "approved")
    empty = [turn(acme, "bob", "What is my zebra called?", f"Guess {number}.") for number in range(3)]
    judge(acme, empty[0], "rejected")

    shown = figures(acme, agent="bot")
    values = [
        shown[name].value for name in ("Approval rate", "Retrieval precision", "No result", "Sensitive data")
    ]
    assert values == ["50%", "100%", "75%", "1"]
    rows = acme.auditor.browser.get(shown["No result"].url).context["sheet"].rows
    assert {str(run.id) for run in rows} == set(empty)
    assert {acme.auditor.browser.get(one.url).status_code for one in shown.values()} == {200}
    assert figures(acme, agent=acme.teammate.agent.slug)["No result"].value == "–"


def test_pages_ask_no_more_of_the_database_as_rows_are_added(acme):
    def counts(subjects):
        for subject in subjects:
            acme.bot.api.say(subject, "My zebra is called Quentin.")
            judge(acme, turn(acme, subject, "My zebra?", "Quentin."), "approved")
            acme.agent_named(subject, team=subject).api.get("/status")
        found = {}
        for url in (
            "",
            "runs/",
            "spaces/space/",
            "audit/",
            "audit/history/",
            "tenants/agent/",
            "tenants/key/",
        ):
            with CaptureQueriesContext(connection) as queries:
                assert browser.get(f"/admin/{url}").status_code == 200
            found[url] = len(queries)
        return found

    browser = acme.auditor.browser
    assert counts(["alice"]) == counts(["bob", "carol", "dan"])


def test_bars_stack_under_a_round_ceiling():
    drawn = plot(Chart(["Mon"], [Series("a", [3]), Series("b", [4])]), bars=True)
    assert drawn["ticks"] == ["8", "4", "0"]
    assert [(s["marks"][0]["y"], s["marks"][0]["height"]) for s in drawn["series"]] == [
        ("62.50%", "37.50%"),
        ("12.50%", "50.00%"),
    ]
