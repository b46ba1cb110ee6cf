import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from foundation.tenants.teams import set_sharing
from memory_core.memories.models import Memory
from memory_core.profiles.models import ProfileVersion
from memory_core.topics.models import TopicVersion
from memwarden.workflows import rebuilding
from tests.memory_core.profiles.steps import bind_new, generations, ok, profile, remember, topics
from tests.model_server import Reply


@pytest.fixture
def people(acme, run_jobs):
    for player, subject in [(acme.bot, "alice"), (acme.bot, "bob"), (acme.teammate, "alice")]:
        player.api.say(subject, "I am vegan.", "I love playing chess.")
    run_jobs()


def outdated(cast, stage):
    size = ok(cast.auditor.api.get("/prompts/outdated", stage=stage))
    return size["subjects"], size["items"]


def progress(cast):
    latest = ok(cast.auditor.api.get("/rebuilds"))["results"][0]
    return latest["stage"], latest["done"], latest["remaining"], latest["failed"]


@pytest.mark.parametrize("stage", ["l1", "l2", "l3"])
def test_a_changed_prompt_outdates_what_it_would_make_until_that_is_rebuilt(acme, people, run_jobs, stage):
    assert outdated(acme, stage) == (0, 0)
    bind_new(acme, stage, "Keep only diet.", "agent", agent="bot")
    assert outdated(acme, stage) == (2, 4)

    assert acme.reviewer.api.post("/rebuilds", stage=stage).status_code == 403
    assert ok(acme.admin.api.post("/rebuilds", stage=stage), 202)["subjects"] == 2
    assert progress(acme) == (stage, 0, 2, 0)
    assert "chess" in profile(acme.bot)["text"]

    run_jobs()
    assert progress(acme) == (stage, 2, 0, 0)
    assert outdated(acme, stage) == (0, 0)
    assert "vegan" in profile(acme.bot)["text"]
    assert "chess" not in profile(acme.bot)["text"]
    assert "chess" in profile(acme.teammate)["text"]


@pytest.mark.parametrize("stage", rebuilding.LAYERS)
def test_sizing_ordering_and_following_a_rebuild_leave_no_join_to_stale_statistics(acme, people, stage):
    bind_new(acme, stage, "Keep only diet.", "agent", agent="bot")
    with CaptureQueriesContext(connection) as captured:
        rebuilding.rebuild_outdated(acme.admin.actor, stage)
        rebuilding.recent_rebuilds()

    about_spaces = [query["sql"] for query in captured if '"spaces_space"' in str(query["sql"])]
    assert about_spaces
    with connection.cursor() as cursor:
        for sql in about_spaces:
            cursor.execute(f"EXPLAIN {sql}")
            assert not [line for (line,) in cursor if "Nested Loop" in line or "Join" in line], sql


def test_a_teams_outdated_profile_counts_the_topics_of_all_its_agents(acme, run_jobs):
    set_sharing(acme.admin.actor, acme.bot.agent.team, shares_memory=True)
    remember(acme.bot, "I love sushi.")
    remember(acme.teammate, "I have a dog.")
    run_jobs()

    bind_new(acme, "l3", "Focus on pets.", "team", team="default")

    assert outdated(acme, "l3") == (1, 2)


def test_a_rebuild_that_fails_says_so(acme, people, run_jobs, model_server):
    bind_new(acme, "l3", "Focus on diet.")
    model_server.always("l3", Reply(status=500))
    ok(acme.admin.api.post("/rebuilds", stage="l3", agent="teammate"), 202)
    run_jobs(failures=True)

    assert progress(acme) == ("l3", 0, 0, 1)


def test_consolidating_an_unknown_subject_creates_nothing(acme):
    assert ok(acme.bot.api.post("/subjects/consolidate", subject="nobody"), 202) == {"queued": False}
    assert ok(acme.bot.api.get("/status"))["pending_jobs"] == 0


@pytest.mark.parametrize("stage", ["l1", "l2", "l3"])
def test_a_draft_is_tried_beside_todays_prompt_and_only_its_records_are_kept(acme, people, stage):
    def stored():
        return [model.objects.count() for model in (Memory, TopicVersion, ProfileVersion)]

    before = stored()

    trial = ok(
        acme.admin.api.post("/prompts/try", stage=stage, text="Keep only diet.", agent="bot", subject="alice")
    )

    assert "chess" in trial["today"]["output"]
    assert "vegan" in trial["draft"]["output"]
    assert "chess" not in trial["draft"]["output"]
    assert stored() == before
    last = generations(acme)[-1]
    assert (last["trial"], last["prompt_source"], last["output_refs"]) == (True, "draft", [])
    assert outdated(acme, stage) == (0, 0)


def test_a_trial_shows_a_models_failure_instead_of_failing(acme, people, model_server):
    model_server.script("l3", {"profile": "Vegan."}, "Roses are red.")

    trial = ok(
        acme.admin.api.post("/prompts/try", stage="l3", text="Answer in verse.", agent="bot", subject="bob")
    )

    assert (trial["today"]["output"], trial["draft"]["output"]) == ("Vegan.", "")
    assert "no JSON object" in trial["draft"]["error"]


def test_lineage_leads_from_a_profile_back_to_its_messages_and_from_a_message_forward(acme, people, rival):
    def lineage(kind, item_id):
        found = ok(acme.auditor.api.get("/lineage", kind=kind, id=item_id))
        return {
            kind: [n for n in found["nodes"] if n["kind"] == kind] for kind in ("message", "topic", "profile")
        }

    version_id = profile(acme.bot)["version_id"]
    messages = lineage("profile", version_id)["message"]
    assert [node["text"] for node in messages] == ["I am vegan.", "I love playing chess."]

    forward = lineage("message", messages[0]["id"])
    assert [node["id"] for node in forward["topic"]] == [topics(acme.bot)["Food and drink"]["version_id"]]
    assert [node["id"] for node in forward["profile"]] == [version_id]
    assert rival.admin.api.get("/lineage", kind="profile", id=version_id).status_code == 404


def test_generations_are_filtered_and_name_their_inputs_and_outputs(acme, run_jobs):
    [memory] = remember(acme.bot, "I like tea.")
    remember(acme.teammate, "I like jazz.")
    run_jobs()

    [made] = generations(acme, stage="l2", agent="bot", status="succeeded", model="builtin")

    assert made["input_refs"] == [{"kind": "memory", "id": memory}]
    assert made["output_refs"] == [{"kind": "topic", "id": topics(acme.bot)["Food and drink"]["version_id"]}]
    assert generations(acme, status="failed") == generations(acme, until="2020-01-01") == []
    assert acme.admin.api.get("/generations", stage="l9").status_code == 400
    assert acme.bot.api.get("/generations").status_code == 403


def test_ordering_a_rebuild_takes_as_many_queries_for_many_subjects_as_for_few(acme, run_jobs, monkeypatch):
    monkeypatch.setattr(rebuilding, "SPACES_AT_ONCE", 2)
    queries = []
    for subjects, prompt in ((1, "Focus on tea."), (5, "Keep only diet.")):
        for number in range(subjects):
            acme.bot.api.say(f"person{number}", "I am vegan.", "I love playing chess.")
        run_jobs()
        bind_new(acme, "l3", prompt)
        with CaptureQueriesContext(connection) as captured:
            rebuilding.rebuild_outdated(acme.admin.actor, "l3")
        queries.append(len(captured))
        assert progress(acme) == ("l3", 0, subjects, 0)
        run_jobs()

    assert queries[1] <= queries[0]
    assert progress(acme) == ("l3", 5, 0, 0)
    assert not any("chess" in profile(acme.bot, f"person{number}")["text"] for number in range(5))
