from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from governance.feedback.models import Feedback
from governance.runs.models import Run
from memory_core.memories.writing import write_memory
from memwarden.console.home import sampling
from memwarden.console.shell.charts import Chart, Series, plot
from tests.console.test_runs import turn


def figures(cast, **query):
    context = cast.auditor.browser.get("/admin/", query).context
    return {str(one.label): one for _, section in context["sections"] for one in section}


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
        shown[name].value
        for name in ("Approval rate", "Retrieval precision, estimated", "No result", "Sensitive data")
    ]
    assert values == ["50%", "100%", "75%", "1"]
    rows = acme.auditor.browser.get(shown["No result"].url).context["sheet"].rows
    assert {str(run.id) for run in rows} == set(empty)
    judged = acme.auditor.browser.get(shown["Retrieval precision, estimated"].url).context["cl"].result_list
    assert [str(feedback.run_id) for feedback in judged] == [recalling]
    assert {acme.auditor.browser.get(one.url).status_code for one in shown.values()} == {200}
    assert figures(acme, agent=acme.teammate.agent.slug)["No result"].value == "–"


def test_a_chart_divides_the_days_by_the_viewers_clock(acme):
    judge(acme, turn(acme, "alice", "Hi", "Hello."), "approved")
    zone = ZoneInfo("Asia/Shanghai")
    midnight = datetime.combine(datetime.now(zone).date(), time(), zone)
    acme.auditor.browser.cookies["timezone"] = zone.key
    for given, expected in [(midnight, [None, 1]), (midnight - timedelta(seconds=1), [1, 1])]:
        Feedback.objects.update(created_at=given)
        assert figures(acme)["Approval rate"].chart.series[0].values[-2:] == expected
    assert "23:59:59 CST" in acme.auditor.browser.get("/admin/feedback/feedback/").text
    acme.auditor.browser.cookies["timezone"] = "../nowhere"
    assert "15:59:59 UTC" in acme.auditor.browser.get("/admin/feedback/feedback/").text


def test_past_the_ceiling_runs_are_sampled_in_proportion_and_the_page_says_so(acme, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_RUNS", 4)
    acme.bot.api.say("alice", "My zebra is called Quentin.")
    for _ in range(6):
        turn(acme, "alice", "What is my zebra called?")
    Run.objects.update(created_at=F("created_at") - timedelta(days=3))
    for _ in range(2):
        turn(acme, "bob", "What is my zebra called?")
    shown = figures(acme)
    assert (shown["Runs"].value, shown["No result"].note) == ("8", "1 of 4 runs")
    assert "a sample: 4 of 8 runs" in acme.auditor.browser.get("/admin/").text


def test_a_stale_hit_links_to_the_memory_that_has_since_been_replaced(acme):
    write_memory(acme.admin.actor, acme.bot.scope("alice"), "Her zebra is called Quentin.", key="zebra")
    turn(acme, "alice", "What is her zebra called?")
    assert figures(acme)["Stale hits"].value == "0%"
    write_memory(acme.admin.actor, acme.bot.scope("alice"), "Her zebra is called Zed.", key="zebra")
    stale = figures(acme)["Stale hits"]
    rows = acme.auditor.browser.get(stale.url).context["rows"]
    assert (stale.value, [(memory.text, times) for memory, times in rows]) == (
        "100%",
        [("Her zebra is called Quentin.", 1)],
    )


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
    few, many = counts(["alice"]), counts(["bob", "carol", "dan"])
    assert [url for url in few if many[url] > few[url]] == []


def test_bars_stack_under_a_round_ceiling():
    drawn = plot(Chart(["Mon"], [Series("a", [3]), Series("b", [4])]), bars=True)
    assert drawn["ticks"] == ["8", "4", "0"]
    assert [(s["marks"][0].y, s["marks"][0].height) for s in drawn["series"]] == [
        ("62.50%", "37.50%"),
        ("12.50%", "50.00%"),
    ]
