from uuid import UUID

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from foundation.tenants.teams import create_team, set_sharing, update_agent
from memory_core.profiles.serving import profile_texts
from tests.memory_core.profiles.steps import (
    bind_new,
    consolidate,
    generations,
    has_profile,
    ok,
    profile,
    remember,
    served,
    set_profile_policy,
    topics,
)
from tests.workflows.test_erasure import tables_holding


def everything_served(player, query):
    found = ok(player.api.post("/search", subject="alice", query=query, kinds=["topic"]))["results"]
    return str([served(player), topics(player), found, player.api.get("/profile", subject="alice").json()])


ENDINGS = {
    "retired": lambda cast, memory: ok(cast.reviewer.api.post(f"/memories/{memory}/retire")),
    "corrected": lambda cast, memory: ok(
        cast.reviewer.api.post(f"/memories/{memory}/correct", text="I like pho."), 201
    ),
    "forgotten": lambda cast, memory: cast.bot.api.delete(f"/memories/{memory}"),
}


@pytest.mark.parametrize("engine", ["builtin", "model"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_old_words_stop_being_served_at_once_and_the_rest_comes_back(acme, run_jobs, request, ending, engine):
    if engine == "model":
        request.getfixturevalue("model_server")
    sushi, _ = remember(acme.bot, "I love to eat sushi.", "I like tea.")
    run_jobs()
    remember(acme.bot, "I have a dog.")
    run_jobs()
    before = profile(acme.bot)
    assert "sushi" in before["text"]

    ENDINGS[ending](acme, sushi)
    assert "sushi" not in everything_served(acme.bot, "sushi")

    run_jobs()
    assert "sushi" not in everything_served(acme.bot, "sushi")
    assert all(word in profile(acme.bot)["text"] for word in ("tea", "dog"))
    back = acme.reviewer.api.post(f"/profiles/{before['id']}/rollback", version=3, to=2)
    assert "withdrawn" in ok(back, 409)["detail"]
    old = UUID(before["version_id"])
    assert profile_texts([old]) == ({} if ending == "forgotten" else {old: before["text"]})
    assert bool(tables_holding("sushi")) == (ending != "forgotten")


def test_a_later_statement_replaces_the_earlier_in_the_profile(acme, run_jobs):
    for thread, text in enumerate(["I work at Acme.", "I now work at Globex."]):
        acme.bot.api.say("alice", text, thread=str(thread))
        run_jobs()

    assert "Globex" in profile(acme.bot)["text"]
    assert "Acme" not in everything_served(acme.bot, "work")


def test_forgetting_reaches_what_a_model_put_elsewhere_in_other_words(acme, run_jobs, model_server):
    honest = {"title": "Food", "text": "Loves sushi.", "memories": ["m1"]}
    sly = {"title": "Pets", "text": "Has a dog, and shares raw-fish rolls with it.", "memories": ["m2"]}
    model_server.script("l2", {"topics": [honest, sly]})
    sushi, _ = remember(acme.bot, "I love sushi.", "I have a dog.")
    run_jobs()

    acme.bot.api.delete(f"/memories/{sushi}")
    assert tables_holding("raw-fish") == []

    run_jobs()
    assert "dog" in profile(acme.bot)["text"]


def test_forgetting_the_only_memory_leaves_no_profile_even_after_a_rebuild(acme, run_jobs):
    acme.bot.api.say("alice", "I love sushi.")
    run_jobs()
    [memory] = ok(acme.bot.api.get("/memories", subject="alice"))["results"]

    acme.bot.api.delete(f"/memories/{memory['id']}")
    consolidate(acme.bot, rebuild=True)
    run_jobs()
    assert not has_profile(acme.bot)

    acme.bot.api.say("alice", "I love sushi.")
    run_jobs()
    assert "sushi" in profile(acme.bot)["text"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("stage", ["l2", "l3"])
def test_what_is_forgotten_while_the_model_is_writing_is_never_stored(acme, run_jobs, model_server, stage):
    sushi, _ = remember(acme.bot, "I love sushi.", "I have a dog.")

    def forget_meanwhile(request):
        acme.bot.api.delete(f"/memories/{sushi}")
        connection.close()
        return {"topics": [{"title": "Food", "text": "Loves sushi."}], "profile": "Loves sushi."}

    model_server.script(stage, forget_meanwhile)
    run_jobs()

    assert tables_holding("sushi") == []
    assert "dog" in profile(acme.bot)["text"]


@pytest.fixture
def sharing(acme, run_jobs):
    remember(acme.bot, "I love sushi.")
    remember(acme.teammate, "I have a dog.")
    run_jobs()
    set_sharing(acme.admin.actor, acme.bot.agent.team, shares_memory=True)
    run_jobs()


def test_a_sharing_team_has_one_profile_whose_prompt_resolves_from_the_team_down(acme, sharing, run_jobs):
    assert served(acme.bot) == served(acme.teammate) == [profile(acme.bot)["text"]]
    assert all(word in served(acme.bot)[0] for word in ("sushi", "dog"))
    assert len(topics(acme.bot)) == 2

    bind_new(acme, "l3", "Focus on music.", "agent", agent="bot")
    bind_new(acme, "l3", "Focus on pets.", "team", team="default")
    consolidate(acme.bot, rebuild=True)
    run_jobs()

    last = generations(acme, stage="l3")[-1]
    assert (last["prompt_source"], last["team"], last["agent"]) == ("team", "default", None)


def test_the_shared_profile_is_withdrawn_and_rebuilt_when_an_agent_leaves(acme, sharing, run_jobs):
    elsewhere = create_team(acme.admin.actor, slug="elsewhere")

    update_agent(acme.admin.actor, acme.bot.agent, team=elsewhere, description="")
    assert "sushi" not in everything_served(acme.teammate, "sushi")

    run_jobs()
    assert "sushi" not in everything_served(acme.teammate, "sushi")
    assert "dog" in profile(acme.teammate)["text"]
    assert "dog" not in profile(acme.bot)["text"]


def test_when_sharing_stops_each_agent_has_its_own_profile_brought_up_to_date(acme, sharing, run_jobs):
    remember(acme.bot, "I like jazz.")
    run_jobs()

    set_sharing(acme.admin.actor, acme.bot.agent.team, shares_memory=False)
    assert "dog" not in everything_served(acme.bot, "dog")
    run_jobs()
    assert "jazz" in profile(acme.bot)["text"]

    set_sharing(acme.admin.actor, acme.bot.agent.team, shares_memory=True)
    run_jobs()
    assert "dog" in profile(acme.bot)["text"]


def test_an_erasure_by_one_agent_empties_the_shared_profile_and_by_the_last_removes_it(
    acme, sharing, run_jobs
):
    ok(acme.bot.api.post("/subjects/erase", subject="alice"), 202)
    assert "sushi" not in everything_served(acme.teammate, "sushi")
    run_jobs()
    assert tables_holding("sushi") == []
    assert "dog" in profile(acme.teammate)["text"]

    ok(acme.teammate.api.post("/subjects/erase", subject="alice"), 202)
    run_jobs()
    assert tables_holding("alice") == []


@pytest.fixture
def doctrine(acme, run_jobs):
    """A coding agent has noted one practice of Alice's team, and a draft awaits review."""
    set_profile_policy(acme, acme.bot, mode="code")
    remember(acme.bot, "I love sushi.", "Our team requires two approvals.")
    remember(acme.bot, "I like tea.", subject="bob")
    run_jobs()
    return ok(acme.reviewer.api.get("/doctrine", agent="bot"))


def review(player, doctrine, version, decision="approve", **fields):
    return player.api.post(f"/profiles/{doctrine['id']}/review", version=version, decision=decision, **fields)


def test_a_doctrine_is_served_beside_each_users_profile_only_after_review(acme, doctrine):
    assert "two approvals" in doctrine["waiting"]["text"]
    assert "sushi" not in doctrine["waiting"]["text"]
    assert served(acme.bot, "bob") == [profile(acme.bot, "bob")["text"]]
    assert ok(acme.bot.api.get("/doctrine"))["waiting"] is None
    assert review(acme.bot, doctrine, 1).status_code == 403

    ok(review(acme.reviewer, doctrine, 1))

    assert served(acme.bot, "bob") == [doctrine["waiting"]["text"], profile(acme.bot, "bob")["text"]]
    assert served(acme.teammate, "bob") == []
    assert review(acme.reviewer, doctrine, 1).status_code == 409


def test_what_a_team_says_of_itself_in_conversation_reaches_its_doctrine_and_its_portrait(acme, run_jobs):
    set_profile_policy(acme, acme.bot, mode="code")
    team = {"subject": "platform", "subject_type": "team"}
    said = [{"role": "user", "content": "We always squash commits before merging."}]
    ok(acme.bot.api.post("/messages", thread="t", messages=said, **team), 201)
    run_jobs()

    assert "squash" in ok(acme.reviewer.api.get("/doctrine", agent="bot"))["waiting"]["text"]
    assert "squash" in ok(acme.bot.api.get("/profile", **team))["text"]


def test_a_rejected_draft_leaves_the_live_doctrine_and_is_not_built_upon(acme, doctrine, run_jobs):
    ok(review(acme.reviewer, doctrine, 1))
    remember(acme.bot, "We always deploy on Fridays.", subject="bob")
    run_jobs()

    assert review(acme.reviewer, doctrine, 2, "reject").status_code == 400
    assert ok(review(acme.reviewer, doctrine, 2, "reject", reason="We do not."))["waiting"] is None
    remember(acme.bot, "We always squash commits.", subject="carol")
    run_jobs()

    now = ok(acme.reviewer.api.get("/doctrine", agent="bot"))
    assert now["live"]["version"] == 1
    assert "squash" in now["waiting"]["text"]
    assert "Fridays" not in now["waiting"]["text"]


def test_a_doctrine_falls_with_its_source_and_with_nothing_else_of_theirs(acme, doctrine, run_jobs):
    ok(review(acme.reviewer, doctrine, 1))
    [jazz] = remember(acme.bot, "I like jazz.")
    run_jobs()

    acme.bot.api.delete(f"/memories/{jazz}")
    assert "two approvals" in served(acme.bot, "bob")[0]

    ok(acme.bot.api.post("/subjects/erase", subject="alice"), 202)
    assert "two approvals" not in str(served(acme.bot, "bob"))
    run_jobs()
    assert tables_holding("two approvals") == []


def test_a_change_of_sharing_nests_no_query_so_deeply_that_stale_statistics_could_stall_it(acme):
    team = acme.bot.agent.team
    set_sharing(acme.admin.actor, team, shares_memory=True)
    with CaptureQueriesContext(connection) as made:
        set_sharing(acme.admin.actor, team, shares_memory=False)
    # Django names the tables of a third level of subqueries W0.
    assert [query["sql"] for query in made if " W0" in query["sql"]] == []
