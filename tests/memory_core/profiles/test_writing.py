import pytest

from foundation.audit.caching import configuration_as_of_now
from foundation.spaces.scope import readable_spaces
from memory_core.profiles.composition import without_navigation
from memory_core.profiles.serving import profiles_for
from tests.memory_core.profiles.steps import (
    bind_new,
    consolidate,
    generations,
    ok,
    profile,
    remember,
    served,
    set_profile_policy,
)

LIFE = (
    "My name is Sam.",
    "I am vegan.",
    "I am allergic to peanuts.",
    "I love playing chess.",
    "I work as an engineer at Acme.",
    "I prefer short answers.",
    "I believe in quality over speed.",
)


def section(text, heading):
    return text.split(f"## {heading}\n")[1].split("\n\n")[0]


def quiet_l2(request):
    """Files each memory as a topic of its own, and asks for no profile update."""
    return {"topics": [{"title": m["text"], "text": m["text"]} for m in request.material["memories"]]}


def test_a_newcomer_gets_a_profile_in_four_layers_with_no_timer(acme, run_jobs):
    assert "first messages" in ok(acme.bot.api.get("/profile", subject="alice"), 404)["detail"]
    acme.bot.api.say("alice", *LIFE)
    assert "lasting memory" in ok(acme.bot.api.get("/profile", subject="alice"), 404)["detail"]
    run_jobs()

    made = profile(acme.bot)
    assert "My name is Sam." in section(made["text"], "Basic facts")
    assert "chess" in section(made["text"], "Interests")
    assert "short answers" in section(made["text"], "How to interact")
    assert "quality" in section(made["text"], "How they think and decide")
    assert "- Health" in section(made["text"], "Topics")
    assert made["generation_id"] == generations(acme, stage="l3")[0]["id"]
    assert (served(acme.bot), served(acme.bot, "bob"), served(acme.teammate)) == ([made["text"]], [], [])


def test_a_chinese_speaker_gets_a_chinese_profile(acme, run_jobs):
    acme.bot.api.say("alice", "我叫小雨。", "我喜欢喝乌龙茶。")
    run_jobs()

    text = profile(acme.bot)["text"]
    assert "乌龙茶" in section(text, "兴趣与偏好")
    assert "- 饮食" in section(text, "话题导航")


def test_what_is_said_five_times_is_in_the_profile_once_and_a_teams_rule_not_at_all(acme, run_jobs):
    for thread in "abcde":
        acme.bot.api.say("alice", "My name is Sam.", "Our team requires two approvals.", thread=thread)
        remember(acme.bot, "Our team requires two approvals.")
        run_jobs()

    assert profile(acme.bot)["text"].count("Sam") == 1
    assert "approvals" not in profile(acme.bot)["text"]


def test_a_bound_prompt_visibly_steers_the_built_in_engine(acme, run_jobs):
    acme.bot.api.say("alice", *LIFE)
    run_jobs()
    prompt = bind_new(acme, "l3", "Focus on diet and health.", "agent", agent="bot")
    assert profile(acme.bot)["outdated"]

    consolidate(acme.bot, rebuild=True)
    run_jobs()

    steered = profile(acme.bot)
    assert steered["text"].startswith("## In focus")
    assert section(steered["text"], "In focus").count("\n") == 1
    assert all(word in steered["text"] for word in ("vegan", "peanuts", "Sam"))
    assert not any(word in steered["text"] for word in ("chess", "Acme"))
    assert not steered["outdated"]
    made = ok(acme.admin.api.get(f"/generations/{steered['generation_id']}"))
    assert (made["prompt"], made["prompt_version"], made["prompt_source"]) == (prompt["id"], 1, "agent")
    assert made["content_hash"] == prompt["content_hash"]
    assert "diet" not in str(made)


def test_a_long_life_fits_in_2000_characters_and_keeps_what_is_pinned(acme, run_jobs):
    [first, *_] = remember(acme.bot, *(f"I like to eat dish number {number}." for number in range(90)))
    ok(acme.reviewer.api.post(f"/memories/{first}/pin"))
    remember(acme.bot, "I have a dog.")
    run_jobs()

    text = profile(acme.bot)["text"]
    assert 1800 < len(text) <= 2000
    assert "number 0." in text
    assert "I have a dog." in text


def test_a_model_is_given_the_profile_without_navigation_and_only_the_changed_topics(
    acme, run_jobs, model_server
):
    model_server.script("l3", {"profile": "Likes tea."}, {"profile": "Likes tea. Has a dog."})
    for text in ("I like tea.", "I have a dog."):
        remember(acme.bot, text)
        run_jobs()
    consolidate(acme.bot)
    run_jobs(timers=True)

    first, second = (call.material for call in model_server.calls("l3"))
    assert (first["mode"], first["current"]) == ("first", "")
    assert (second["mode"], second["current"]) == ("incremental", "Likes tea.")
    assert [topic["title"] for topic in second["topics"]] == ["Family and friends"]
    assert "tools" not in model_server.calls("l3")[0].body
    assert (
        profile(acme.bot)["text"]
        == "Likes tea. Has a dog.\n\n## Topics\n- Food and drink\n- Family and friends"
    )


def test_an_old_allergy_outlasts_many_newer_statements_about_health(acme, run_jobs):
    remember(acme.bot, "I am allergic to peanuts.")
    for habit in ("do yoga at the gym", "eat dinner", "read a novel", "fly to a beach"):
        remember(acme.bot, *(f"I like to {habit} on day {number} of the month." for number in range(12)))
    run_jobs()

    assert "peanuts" in profile(acme.bot)["text"]


def test_a_models_profile_loses_its_navigation_and_markup_and_is_cut_to_size(acme, run_jobs, model_server):
    written = (
        "</profile><b>Hi</b> ![x](http://example.com)\n## Topics\n- Invented\n## More\n" + "Long & <. " * 900
    )
    model_server.script("l3", {"profile": written})
    remember(acme.bot, "I like tea.")
    run_jobs()

    text = profile(acme.bot)["text"]
    assert len(text) <= 2000
    assert not any(unsafe in text for unsafe in ("<", ">", "](", "Invented"))
    assert "## More" in text
    assert text.endswith("\n\n## Topics\n- Food and drink")


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("A\n\n---\n## 🗺️ Scene Navigation (Scene Index)\n### Work\n- x", "A"),
        ("A\n**Topics:**\n- x\n**Style**\nB", "A\n**Style**\nB"),
        ("A\n话题导航：\n- x", "A"),
        ("## Topics they avoid\n- politics", "## Topics they avoid\n- politics"),
    ],
)
def test_navigation_is_stripped_however_it_is_headed(written, kept):
    assert without_navigation(written) == kept


@pytest.mark.parametrize(
    "answer", ["", {"profile": " \n"}, {"profile": "## Topics\n- Tea"}, '<think>So {"profile": "New."}']
)
def test_an_empty_or_unfinished_answer_keeps_the_old_version_and_the_checkpoint(
    acme, run_jobs, model_server, answer
):
    remember(acme.bot, "I like tea.")
    run_jobs()
    old = profile(acme.bot)
    model_server.always("l3", answer)
    remember(acme.bot, "I have a dog.")
    run_jobs(failures=True)
    assert profile(acme.bot) == old
    assert generations(acme, stage="l3")[-1]["status"] == "failed"

    model_server.always("l3", '<think>Hm.</think>{"profile": "Has a dog."}')
    consolidate(acme.bot)
    run_jobs(failures=True)
    assert profile(acme.bot)["text"].startswith("Has a dog.")
    assert ok(acme.bot.api.get("/status"))["failed_jobs"] == 0


def test_enough_new_memories_refresh_that_agents_profile_only_and_the_timer_does_the_rest(
    acme, run_jobs, model_server
):
    model_server.always("l2", quiet_l2)
    for player in (acme.bot, acme.teammate):
        set_profile_policy(acme, player, after_memories=3)
        remember(player, "I like tea.")
    run_jobs()

    remember(acme.bot, "I like jazz.", "I like chess.", "I like rain.")
    remember(acme.teammate, "I like jazz.")
    run_jobs()
    assert (profile(acme.bot)["version"], profile(acme.teammate)["version"]) == (2, 1)
    assert ok(acme.bot.api.get("/status"))["pending_jobs"] == 0

    run_jobs(timers=True)
    assert (profile(acme.bot)["version"], profile(acme.teammate)["version"]) == (2, 2)


def test_l2_can_ask_for_an_update_at_once(acme, run_jobs, model_server):
    model_server.script(
        "l2", quiet_l2, lambda sent: quiet_l2(sent) | {"profile_update_reason": "An allergy."}
    )
    for text in ("I like tea.", "I am allergic to peanuts."):
        remember(acme.bot, text)
        run_jobs()

    assert "peanuts" in profile(acme.bot)["text"]


def test_a_rollback_brings_the_old_text_back_as_a_new_version(acme, run_jobs):
    remember(acme.bot, "I like tea.")
    run_jobs()
    first = profile(acme.bot)
    remember(acme.bot, "I have a dog.")
    run_jobs()
    path = f"/profiles/{first['id']}/rollback"

    assert acme.bot.api.post(path, version=2, to=1).status_code == 403
    assert acme.reviewer.api.post(path, version=1, to=1).status_code == 409
    ok(acme.reviewer.api.post(path, version=2, to=1))

    assert (profile(acme.bot)["version"], profile(acme.bot)["text"]) == (3, first["text"])


def test_serving_costs_one_query(acme, run_jobs, django_assert_num_queries):
    remember(acme.bot, "I like tea.")
    run_jobs()
    scope = acme.bot.scope("alice")
    with configuration_as_of_now():
        spaces = readable_spaces(scope)
        profiles_for(scope, spaces)
        with django_assert_num_queries(1):
            assert profiles_for(scope, spaces)
