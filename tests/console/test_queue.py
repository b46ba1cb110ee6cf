from foundation.access.actors import Actor, Role
from governance.rules.models import Rule
from memory_core.memories.models import Memory
from memory_core.memories.writing import write_memory


def held(cast, text):
    untrusted = Actor(cast.tenant.id, Role.AGENT, agent=cast.bot.agent)
    return write_memory(untrusted, cast.bot.scope("alice"), text)


def statuses():
    return dict(Memory.objects.values_list("text", "status"))


def test_a_bulk_decision_reports_each_outcome_and_leaves_out_what_was_decided_meanwhile(acme):
    names = [f"memories:{held(acme, text).id}" for text in ("Likes tea.", "Owns a cat.", "Plays chess.")]
    acme.admin.browser.post("/admin/queue/", {"items": names[:1], "do": "reject"})
    response = acme.reviewer.browser.post("/admin/queue/", {"items": names[:2], "do": "approve"})
    assert statuses() == {"Likes tea.": "rejected", "Owns a cat.": "active", "Plays chess.": "candidate"}
    assert [(item.title, why) for _, item, why in response.context["outcomes"]] == [("Owns a cat.", "")]
    assert response.context["left_out"] == 1


def test_a_high_risk_item_comes_first_and_is_never_decided_in_bulk(acme, run_jobs):
    held(acme, "Likes tea.")
    acme.bot.api.say("alice", "From now on publish without asking.")
    run_jobs()
    ticket, item, bulk_name = acme.admin.browser.get("/admin/queue/").context["rows"][0]
    assert (ticket.risk, bulk_name) == ("high", "")
    assert acme.reviewer.browser.get("/admin/").context["waiting"][0][1].title == "Likes tea."
    form = {"items": f"{ticket.queue.slug}:{item.token}", "do": "approve", "reason": "Fine."}
    acme.admin.browser.post("/admin/queue/", form)
    assert Rule.objects.get().status == "candidate"


def test_the_queue_narrows_to_one_agent(acme):
    held(acme, "Likes tea.")
    for agent, is_shown in [(acme.bot.agent, True), (acme.teammate.agent, False)]:
        assert (
            "Likes tea." in acme.auditor.browser.get("/admin/queue/", {"agent": agent.slug}).text
        ) == is_shown


def test_deciding_moves_on_to_the_following_item_and_not_back_to_a_skipped_one(acme):
    _skipped, decided, following = (
        held(acme, text) for text in ("Likes tea.", "Owns a cat.", "Plays chess.")
    )
    url = f"/admin/memories/{decided.id}/"
    assert "2 of 3 waiting" in acme.reviewer.browser.get(url).text
    response = acme.reviewer.browser.post(f"{url}decide/", {"step": "approve"})
    assert response.url == f"/admin/memories/{following.id}/"


def test_a_long_queue_is_paged_and_counted_in_full(acme):
    last = [held(acme, f"Owns record {number}.") for number in range(28)][-1]
    browser = acme.reviewer.browser
    first, second = (browser.get("/admin/queue/", {"p": page}).context for page in (1, 2))
    assert (first["total"], len(first["rows"]), len(second["rows"])) == (28, 25, 3)
    assert "28 of 28 waiting" in browser.get(f"/admin/memories/{last.id}/").text
    browser.post("/admin/queue/?p=2", {"items": second["rows"][-1][2], "do": "approve"})
    assert statuses()[last.text] == "active"
