import pytest

from foundation.spaces.models import Space
from governance.feedback.models import Feedback
from governance.runs.models import Outcome, Run
from memory_core.threads.models import Message
from prompts_registry.pacing import tokens_used_today
from tests.model_server import Reply


def turn(cast, subject, query, output="", model="small", **options):
    run_id = cast.bot.api.post("/context", subject=subject, query=query, **options).json()["run_id"]
    if output:
        cast.bot.api.post(f"/runs/{run_id}/outcome", output=output, model=model)
    return run_id


@pytest.mark.parametrize(
    "found_by", [{"subject": "alice"}, {"q": "latte"}, {"q": "oat"}, {"thread_name": "orders"}]
)
def test_runs_are_found_by_subject_thread_or_words(acme, found_by):
    acme.bot.api.say("alice", "Hello", thread="orders")
    wanted = turn(acme, "alice", "Which latte?", "One with oat milk.", thread="orders")
    other = turn(acme, "bob", "Which tea?", "Sencha.")
    page = acme.auditor.browser.get("/admin/runs/", found_by).text
    assert (wanted in page, other in page) == (True, False)


def test_a_search_by_words_goes_on_to_earlier_runs_when_asked(acme, monkeypatch):
    monkeypatch.setattr("memwarden.console.shell.stretch.SEARCHED_FIRST", 2)
    early, _, late = (turn(acme, "alice", query) for query in ("A latte?", "Tea?", "Which latte?"))
    first = acme.auditor.browser.get("/admin/runs/", {"q": "latte"}).text
    assert (late in first, early in first, "?q=latte&amp;skip=2" in first) == (True, False, True)
    rest = acme.auditor.browser.get("/admin/runs/", {"q": "latte", "skip": 2}).text
    assert (late in rest, early in rest, "Search earlier" in rest) == (False, True, False)


def test_the_run_to_compare_with_is_searched_for_a_stretch_at_a_time(acme, monkeypatch):
    monkeypatch.setattr("memwarden.console.shell.stretch.SEARCHED_FIRST", 2)
    early, _, late, run = (turn(acme, "alice", query) for query in ("A latte?", "Tea?", "Which latte?", "Hi"))

    def offered(**query):
        page = acme.auditor.browser.get(f"/admin/runs/{run}/why/", {"q": "latte"} | query)
        return [str(choice.id) for choice in page.context["choices"]], "Search earlier" in page.text

    assert (offered(), offered(skip=2)) == (([late], True), ([early], False))


def test_feedback_is_searched_a_stretch_at_a_time_and_a_filter_starts_afresh(acme, monkeypatch):
    monkeypatch.setattr("memwarden.console.shell.stretch.SEARCHED_FIRST", 2)
    for comment in ("An early latte", "Tea", "A late latte"):
        acme.bot.api.post(
            "/feedback", actor="ann", actor_role="reviewer", verdict="rejected", comment=comment
        )
    first, rest = (
        acme.auditor.browser.get(f"/admin/feedback/feedback/?q=latte{more}").text for more in ("", "&skip=2")
    )
    assert ("A late latte" in first, "An early latte" in first, "skip=2" in first) == (True, False, True)
    assert ("A late latte" in rest, "An early latte" in rest) == (False, True)
    assert "?q=latte&amp;verdict__exact=edited" in rest


def test_feedback_is_told_apart_by_whether_its_run_recalled_anything(acme):
    unaided = turn(acme, "alice", "Which latte?")
    acme.bot.api.say("alice", "I always drink an oat latte.")
    for comment, run_id in [
        ("Aided", turn(acme, "alice", "Which latte?")),
        ("Bare", unaided),
        ("Loose", None),
    ]:
        verdict = {"actor": "ann", "actor_role": "reviewer", "verdict": "approved", "comment": comment}
        acme.bot.api.post("/feedback", run_id=run_id, **verdict)
    for recalled, comment in [("something", "Aided"), ("nothing", "Bare")]:
        page = acme.auditor.browser.get("/admin/feedback/feedback/", {"recalled": recalled})
        assert [each.comment for each in page.context["cl"].result_list] == [comment]


def test_a_period_includes_its_last_day(acme):
    run_id = turn(acme, "alice", "Which latte?")
    day = Run.objects.get().created_at.date()
    assert run_id in acme.auditor.browser.get("/admin/runs/", {"since": day, "until": day}).text
    assert run_id not in acme.auditor.browser.get("/admin/runs/", {"until": "2001-01-01"}).text


def test_a_run_shows_what_was_recalled_and_what_found_no_room(acme):
    acme.bot.api.say(
        "alice", *(f"My bicycle number {n} has {n * 3} gears and a bell. " * 5 for n in range(20))
    )
    run_id = turn(acme, "alice", "Tell me about my bicycle gears", budget=450)
    page = acme.auditor.browser.get(f"/admin/runs/{run_id}/").text
    assert "Match 1 of" in page
    assert "Shares its words" in page
    assert "No room in the budget for match" in page


def test_an_erased_subjects_run_shows_none_of_their_words(acme):
    acme.bot.api.say("alice", "My zebra is called Quentin.")
    run_id = turn(acme, "alice", "What is my zebra called?", "Quentin.")
    acme.bot.api.post("/subjects/erase", subject="alice")
    other = turn(acme, "bob", "Hello")
    for url in (f"/admin/runs/{run_id}/", f"/admin/runs/{other}/why/{run_id}/", "/admin/runs/"):
        page = acme.admin.browser.get(url)
        assert page.status_code == 200
        assert not [word for word in ("zebra", "Quentin", "alice") if word in page.text]


def test_a_reviewer_edits_an_output_and_the_edit_becomes_feedback(acme):
    url = f"/admin/runs/{turn(acme, 'alice', 'Hi', 'Hello!!!')}/"
    assert (
        "so the verdict is"
        in acme.reviewer.browser.post(url, {"verdict": "approved", "final": "Hello."}).text
    )
    acme.reviewer.browser.post(url, {"verdict": "edited", "final": "Hello."})
    assert list(Feedback.objects.values_list("draft", "final", "actor")) == [
        ("Hello!!!", "Hello.", "acme-reviewer")
    ]


def test_why_did_it_change_compares_with_the_last_run_before_the_change(acme):
    turn(acme, "alice", "Hi", "Hello.")
    before = turn(acme, "alice", "Hi", "Hello.")
    turn(acme, "alice", "Hi", "Yo!", model="large")
    latest = turn(acme, "alice", "Hi", "Yo!", model="large")
    response = acme.auditor.browser.get(f"/admin/runs/{latest}/why/")
    assert str(response.context["sides"][0][1].id) == before
    assert response.context["differences"][0].cause == "model"
    timeline = acme.auditor.browser.get(f"/admin/agents/{acme.bot.agent.id}/timeline/")
    newest = timeline.context["steps"][0]["model"]
    assert (newest.before, newest.after) == ("small", "large")


def test_the_run_to_compare_with_is_found_by_its_words(acme):
    wanted, _, latest = (turn(acme, "alice", "Hi", reply) for reply in ("Latte.", "Tea.", "Cocoa."))
    choices = acme.auditor.browser.get(f"/admin/runs/{latest}/why/", {"q": "latte"}).context["choices"]
    assert [str(run.id) for run in choices] == [wanted]


def test_the_playground_recalls_and_stores_no_message(acme):
    acme.bot.api.say("alice", "My zebra is called Quentin.")
    form = {"agent": "bot", "subject": "alice", "subject_type": "user", "query": "What is my zebra called?"}
    assert "Quentin" in acme.reviewer.browser.post("/admin/playground/", form).text
    assert (Message.objects.count(), Outcome.objects.count()) == (1, 0)


def test_a_mistyped_subject_in_the_playground_creates_nobody(acme):
    form = {"agent": acme.bot.agent.slug, "subject": "alise", "subject_type": "user", "query": "Hello"}
    assert "No agent knows" in acme.reviewer.browser.post("/admin/playground/", form).text
    assert not Space.objects.exists()


def test_the_playground_asks_the_model_with_the_context_and_survives_its_failures(acme, model_server):
    acme.bot.api.say("alice", "My zebra is called Quentin.")
    model_server.script("chat", "It is <b>Quentin</b>.", Reply(status=500), Reply(raw=b"{}"))
    form = {"agent": "bot", "subject": "alice", "subject_type": "user", "query": "My zebra?", "do": "chat"}
    answered, *failed = (acme.reviewer.browser.post("/admin/playground/", form).text for _ in range(3))
    assert "It is &lt;b&gt;Quentin&lt;/b&gt;." in answered
    assert "called Quentin" in str(model_server.calls("chat")[0].body["messages"])
    assert all("gave no answer" in page for page in failed)
    assert not Outcome.objects.exists()


def ask(cast, query, after=None, subject="alice"):
    earlier = after.context["form"]["earlier"].value() if after else ""
    form = {"agent": "bot", "subject": subject, "subject_type": "user", "query": query, "earlier": earlier}
    return cast.reviewer.browser.post("/admin/playground/", form | {"do": "chat"})


def test_the_playground_remembers_the_chat_until_the_subject_changes(acme, model_server):
    for subject in ("alice", "bob"):
        acme.bot.api.say(subject, "Hello.")
    model_server.script("chat", "First reply.", "Second reply.", "Third reply.")
    second = ask(acme, "And then?", ask(acme, "Tell me."))
    ask(acme, "Who am I?", second, subject="bob")
    _, continued, other = (
        [each["content"] for each in call.body["messages"]] for call in model_server.calls("chat")
    )
    assert continued[-3:] == ["Tell me.", "First reply.", "And then?"]
    assert "First reply." in second.text
    assert "First reply." not in other


def test_the_playgrounds_chat_is_spent_from_the_daily_cap(acme, model_server, monkeypatch):
    acme.bot.api.say("alice", "Hello.")
    model_server.script("chat", "A reply.")
    monkeypatch.setenv("MEMWARDEN_LLM_DAILY_TOKENS", "1")
    first = ask(acme, "Tell me.")
    assert "The daily cap" in ask(acme, "And then?", first).text
    assert len(model_server.calls("chat")) == 1
    spend = acme.auditor.browser.get("/admin/").context["sections"][-1][1][-1]
    assert spend.value == f"{tokens_used_today():,}" != "0"
    listed = acme.auditor.browser.get(spend.url).context["cl"].result_list
    assert "Playground" in acme.auditor.browser.get(f"/admin/generations/{listed[0].id}/").text
