import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foundation.jobs.runner import run_due_jobs
from memory_core.topics.builtin import file_memories
from memory_core.topics.models import Filing
from memory_core.topics.protocol import NewMemory, TopicMaterial, TopicNote
from memory_core.topics.statements import clip
from prompts_registry.strands import STRANDS
from tests.memory_core.profiles.steps import bind_new, consolidate, generations, ok, remember, topics
from tests.model_server import Reply


def test_memories_are_filed_word_for_word_by_strand_dated_and_newest_first(acme, run_jobs):
    acme.bot.api.say("alice", "I like tea.", "I have a dog called Rex.", created_at="2026-03-10T00:30+08:00")
    run_jobs()
    first = topics(acme.bot)
    acme.bot.api.say("alice", "I love spicy food.", created_at="2026-05-01T12:00Z")
    run_jobs()

    now = topics(acme.bot)
    assert now["Food and drink"]["text"] == "- I love spicy food. (2026-05-01)\n- I like tea. (2026-03-10)"
    assert (now["Food and drink"]["id"], now["Food and drink"]["version"]) == (
        first["Food and drink"]["id"],
        2,
    )
    assert now["Family and friends"] == first["Family and friends"]


def test_search_finds_only_the_live_version_and_its_id_reads_the_topic(acme, run_jobs):
    for text in ("I like tea.", "I love spicy food."):
        remember(acme.bot, text)
        run_jobs()

    [hit] = ok(acme.bot.api.post("/search", subject="alice", query="tea", kinds=["topic"]))["results"]

    assert ok(acme.bot.api.get(f"/topics/{hit['id']}"))["text"] == hit["text"]
    assert "spicy" in hit["text"]


def test_a_topic_is_read_only_by_its_own_agent_and_the_tenants_people(acme, rival, run_jobs):
    remember(acme.bot, "I like tea.")
    run_jobs()
    path = f"/topics/{topics(acme.bot)['Food and drink']['id']}"

    players = (acme.bot, acme.auditor, acme.teammate, rival.admin)
    assert [player.api.get(path).status_code for player in players] == [200, 200, 404, 404]
    assert topics(acme.bot, "bob") == {}


def test_what_belongs_to_a_scene_or_will_expire_enters_no_topic(acme, run_jobs):
    remember(acme.bot, "I like tea.")
    remember(acme.bot, "I like coffee.", scene="support")
    remember(acme.bot, "I like wine.", expires_at="2999-01-01T00:00Z")
    run_jobs()

    [topic] = topics(acme.bot).values()
    assert "coffee" not in topic["text"]
    assert "wine" not in topic["text"]


def test_a_bound_prompt_keeps_what_it_rules_out_from_the_topics(acme, run_jobs):
    bind_new(acme, "l2", "Ignore work.")
    remember(acme.bot, "I like tea.", "I am an engineer at Acme.")
    run_jobs()

    assert list(topics(acme.bot)) == ["Food and drink"]


def test_a_full_set_of_topics_makes_room_for_a_new_strand_and_keeps_what_matters():
    def filed(notes, texts, **weights):
        memories = [NewMemory(id=text, text=text, kind="fact", said="2026-01-01") for text in texts]
        answer = file_memories(TopicMaterial(topics=notes, memories=memories, **weights), "")
        replaced = {name for draft in answer.topics for name in draft.replaces}
        written = [TopicNote(id=draft.title, title=draft.title, text=draft.text) for draft in answer.topics]
        return [note for note in notes if note.id not in replaced] + written

    meals = [f"I like to eat dish number {number} for dinner." for number in range(700)]
    full = filed([], meals, weights={meals[0]: (0.9, 0)})
    assert len(full) == 15
    assert meals[0] in str(full)

    after = filed(full, ["I am allergic to pollen."])
    assert len(after) == 15
    assert "Health" in [note.title for note in after]
    assert max(len(note.text) for note in after) <= 1500
    assert len(STRANDS) < 15


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ab .。\n", max_size=120), st.integers(2, 60))
def test_clipped_text_is_within_its_limit_and_is_the_head_of_the_original(text, limit):
    clipped = clip(text, limit)

    assert len(clipped) <= limit
    assert text.startswith(clipped.removesuffix("…"))


def test_the_limits_are_held_in_code_whatever_a_model_answers(acme, run_jobs, model_server):
    many = [
        {"title": f"{n} " + "t" * 90, "text": "Word. " * 400, "replaces": ["nonsense"]} for n in range(22)
    ]
    model_server.script("l2", {"topics": many})
    remember(acme.bot, "I like tea.")
    run_jobs()

    stored = ok(acme.bot.api.get("/topics", subject="alice"))["results"]
    assert len(stored) == 15
    assert max(len(topic["text"]) for topic in stored) <= 1500
    assert max(len(topic["title"]) for topic in stored) <= 40


def test_a_model_can_merge_topics(acme, run_jobs, model_server):
    remember(acme.bot, "I like tea.", "I have a dog.")
    run_jobs()
    merged = {
        "title": "Home life",
        "text": "Tea, a dog and a garden.",
        "replaces": ["t1", "t2"],
        "memories": ["m1"],
    }
    model_server.script("l2", {"topics": [merged]})
    remember(acme.bot, "I love my garden.")
    run_jobs()

    [topic] = topics(acme.bot).values()
    assert (topic["title"], len(topic["source_refs"])) == ("Home life", 3)
    assert [memory["text"] for memory in model_server.calls("l2")[-1].material["memories"]] == [
        "I love my garden."
    ]


def test_failures_are_visible_advance_nothing_and_lose_no_memory_that_arrives_meanwhile(
    acme, run_jobs, model_server
):
    model_server.script("l2", Reply(status=429, retry_after="0"), "I would rather not.")
    remember(acme.bot, "I like tea.")
    run_due_jobs()
    assert not Filing.objects.exists()
    remember(acme.bot, "I love spicy food.")
    run_jobs(failures=True)

    assert [made["status"] for made in generations(acme, stage="l2")] == ["failed", "failed", "succeeded"]
    assert topics(acme.bot)["Food and drink"]["text"].count("\n") == 1


def test_an_empty_answer_is_a_success_and_is_not_asked_for_again(acme, run_jobs, model_server):
    model_server.always("l2", {"topics": []})
    remember(acme.bot, "I like tea.")
    run_jobs()
    consolidate(acme.bot)
    run_jobs()

    assert [made["status"] for made in generations(acme, stage="l2")] == ["succeeded"]


@pytest.mark.parametrize("stage", ["l2", "l3"])
def test_a_failed_rebuild_leaves_the_old_topics_and_profile_in_service(acme, run_jobs, model_server, stage):
    remember(acme.bot, "I like tea.")
    run_jobs()
    model_server.always(stage, Reply(status=500))
    consolidate(acme.bot, rebuild=True)
    run_jobs(failures=True)

    assert list(topics(acme.bot)) == ["Food and drink"]
    assert "tea" in ok(acme.bot.api.get("/profile", subject="alice"))["text"]
    assert ok(acme.bot.api.get("/status"))["failed_jobs"] == 1
