import math

import pytest

from foundation.tenants.teams import set_sharing

COOKING = [
    "I love cooking pasta with fresh basil",
    "Simmer the sauce for twenty minutes",
    "Preheat the oven before baking the bread",
    "My risotto needs more parmesan",
]
FACTS = [
    "My dog is called Biscuit",
    "I work at Acme as an accountant",
    "I moved to Lima last spring",
    "I play the cello on weekends",
    "I drive a blue Toyota",
]


@pytest.mark.parametrize("has_model", [True, False])
def test_chinese_is_found_with_or_without_embeddings(acme, find, run_jobs, request, has_model):
    if not has_model:
        request.getfixturevalue("without_model")
    acme.bot.api.say("sam", "我负责外币汇率换算模块", "我喜欢喝乌龙茶", "按照食谱用三号锅", "我养了一只猫")
    run_jobs()
    assert find("汇率") == ["我负责外币汇率换算模块"]
    assert find("我平时喜欢喝什么") == ["我喜欢喝乌龙茶"]
    assert find("我的猫叫什么") == ["我养了一只猫"]
    assert find("护照号码") == []


@pytest.mark.parametrize("query", ["passport number", "When is my dentist appointment?", "kubernetes", "?!"])
def test_nothing_is_returned_when_nothing_is_relevant(acme, find, run_jobs, query):
    acme.bot.api.say("sam", "Hello", *COOKING, "ok", "Thanks a lot!")
    run_jobs()
    assert find(query) == []


@pytest.mark.parametrize(
    ("query", "best"),
    [("Who is my employer?", 1), ("Which instrument?", 3), ("What car do I have?", 4), ("biscuit", 0)],
)
def test_a_message_is_found_by_its_meaning_or_its_words(acme, find, run_jobs, query, best):
    acme.bot.api.say("sam", *FACTS)
    run_jobs()
    assert find(query)[0] == FACTS[best]


def test_a_preference_shapes_a_request_before_any_worker_has_run(acme, find, run_jobs):
    acme.bot.api.say("sam", *FACTS, thread="earlier")
    run_jobs()
    find("cello")
    acme.bot.api.say("sam", "I am vegan")
    assert find("Suggest a dinner")[0] == "I am vegan"


def test_a_word_deep_in_a_long_message_is_found(acme, find, run_jobs):
    long = "The meeting went over the roadmap again. " * 200 + "The locker code is zanzibar."
    acme.bot.api.say("sam", long, *COOKING)
    run_jobs()
    assert find("zanzibar")[0] == long


def test_closer_matches_of_other_tenants_subjects_and_agents_change_nothing(acme, rival, find, run_jobs):
    acme.bot.api.say("sam", "I usually switch my editor to a dark theme")
    alone = acme.bot.api.post("/search", subject="sam", query="dark mode", kinds=["message"]).json()
    rival.bot.api.say("sam", *(f"dark mode {number}" for number in range(1000)))
    acme.bot.api.say("alice", "I like dark mode")
    acme.teammate.api.say("sam", "Dark mode please")
    find("dark mode", player=rival.bot)
    [result] = acme.bot.api.post("/search", subject="sam", query="dark mode", kinds=["message"]).json()[
        "results"
    ]
    assert result["id"] == alone["results"][0]["id"]
    assert result["score"] == pytest.approx(alone["results"][0]["score"], abs=1e-3)
    assert find("dark mode", subject="bob") == []


def test_a_sharing_team_ranks_its_spaces_together(acme, find):
    acme.bot.api.say("sam", "I once saw a cello in a shop window near the station", *COOKING)
    acme.teammate.api.say("sam", "Hello there", "I play the cello")
    set_sharing(acme.admin.actor, acme.bot.agent.team, shares_memory=True)
    assert find("Do I play the cello?")[:2] == [
        "I play the cello",
        "I once saw a cello in a shop window near the station",
    ]


def test_a_repeat_sinks_below_other_hits_but_an_opposite_does_not(acme, find):
    for thread, text in enumerate(
        ["I use emojis", "I really use emojis!", "I do not use emojis", "Emojis annoy Bo"]
    ):
        acme.bot.api.say("sam", text, thread=str(thread))
    found = find("use emojis")
    assert "I do not use emojis" in found[:2]
    assert found[2] == "Emojis annoy Bo"
    assert len(found) == 4


def test_the_speaker_named_in_the_query_comes_first(acme, find):
    acme.bot.api.say("sam", "I adopted a puppy", name="Ann", thread="a")
    acme.bot.api.say("sam", "I adopted a kitten", name="Bob", thread="b")
    assert find("What did Ann adopt?")[0] == "I adopted a puppy"
    assert find("what did bob adopt?")[0] == "I adopted a kitten"


def test_the_assistant_comes_first_only_when_the_query_asks_what_it_said(acme, find):
    acme.bot.api.say("sam", "Dune is a fine novel", role="assistant", thread="a")
    acme.bot.api.say("sam", "Emma is a fine novel", thread="b")
    assert find("Which novel did you recommend?")[0] == "Dune is a fine novel"
    assert find("Which novel do I rate?")[0] == "Emma is a fine novel"


def test_a_date_in_the_query_means_the_speakers_own_day(acme, find):
    acme.bot.api.say("sam", "I ran by the lake", thread="a", created_at="2026-03-10T00:30:00+08:00")
    acme.bot.api.say("sam", "I ran by the river", thread="b", created_at="2026-03-09T17:00:00Z")
    assert find("Where did I run on March 10?")[0] == "I ran by the lake"
    assert find("Where did I run on 2026-03-09?")[0] == "I ran by the river"


def test_an_answer_is_found_by_the_question_before_it(acme, find):
    acme.bot.api.say("sam", "Which airline do you usually fly with?", role="assistant")
    acme.bot.api.say("sam", "Always the Finnish one", *COOKING)
    assert "Always the Finnish one" in find("usual airline")


def test_of_two_alike_the_fresher_comes_first(acme, find):
    acme.bot.api.say("sam", "My desk is on floor 3", thread="a")
    acme.bot.api.say("sam", "My desk is on floor 4", thread="b", created_at="2020-01-01T00:00:00Z")
    assert find("desk floor") == ["My desk is on floor 3", "My desk is on floor 4"]


def test_a_hits_signals_add_up_to_its_score(acme):
    acme.bot.api.say("sam", *FACTS)
    best = acme.bot.api.post("/search", subject="sam", query="my dog", explain=True).json()["results"][0]
    assert best["signals"]["keywords"] > 0 < best["signals"]["meaning"]
    assert best["score"] == pytest.approx(1 / (1 + math.exp(-sum(best["signals"].values()) / 4)), abs=1e-3)


def test_the_one_match_is_found_among_more_passages_than_a_shortlist_holds(acme, find, without_model):
    acme.bot.api.say("sam", *(f"Parcel {number} has left the depot" for number in range(400)))
    assert find("parcel 217")[0] == "Parcel 217 has left the depot"
    assert len(find("parcel", limit=300)) == 300


def test_one_of_many_entries_alike_is_found_by_what_sets_it_apart(acme, find, run_jobs):
    acme.bot.api.say("sam", *(f"Parcel {number} has left the depot" for number in range(10, 50)))
    run_jobs()
    for number in (11, 12, 37):
        assert find(f"Has parcel {number} left the depot?")[0] == f"Parcel {number} has left the depot"


def test_a_warm_search_reads_the_spaces_and_the_texts_and_nothing_else(
    acme, find, run_jobs, django_assert_num_queries
):
    acme.bot.api.say("sam", *FACTS)
    run_jobs()
    find("dog")
    with django_assert_num_queries(3):  # The key, the spaces and the hits of every kind.
        results = acme.bot.api.post("/search", subject="sam", query="dog").json()["results"]
    assert {result["kind"] for result in results} >= {"message", "memory"}


def test_a_speaker_who_has_joined_since_the_last_search_changes_nothing_in_the_next(acme, run_jobs):
    def meanings():
        asked = {"subject": "sam", "query": "Which instrument does Priya play?", "explain": True}
        found = acme.bot.api.post("/search", kinds=["message"], **asked).json()["results"]
        return {result["text"]: result["signals"].get("meaning") for result in found}

    acme.bot.api.say("sam", *FACTS)
    run_jobs()
    meanings()
    joined = {"role": "user", "name": "Priya", "content": "I practise the violin"}
    acme.bot.api.post("/messages", subject="sam", thread="later", messages=[joined])
    run_jobs()

    first = meanings()
    assert first["I practise the violin"] > 0
    assert first == meanings()


def test_an_endpoint_is_sent_a_contexts_query_only_as_screened(acme, run_jobs, endpoint):
    endpoint.switch_on()
    acme.bot.api.say("sam", *FACTS)
    run_jobs()
    for _ in range(2):
        acme.bot.api.post("/context", subject="sam", query="Charge my card 4111 1111 1111 1111 please")

    asked = [text for text in endpoint.texts_seen if "Charge" in text]
    assert len(asked) == 2
    assert "4111" not in str(asked)


def test_today_means_what_was_said_today_only_in_a_question_about_the_past(acme, find):
    acme.bot.api.say("sam", "The printer is jammed")
    assert find("What did I tell you today?") == ["The printer is jammed"]
    assert find("What should I cook today?") == []


def test_the_same_event_on_another_day_is_no_repeat(acme):
    for day in (1, 2):
        acme.bot.api.say("sam", "I ran today", thread=str(day), created_at=f"2026-01-0{day}T08:00:00Z")
    found = acme.bot.api.post("/search", subject="sam", query="run", kinds=["message"], explain=True).json()
    assert ["duplicate" in result["signals"] for result in found["results"]] == [False, False]


def test_an_erased_subject_is_not_served_from_memory(acme, find):
    acme.bot.api.say("sam", *FACTS)
    assert find("cello")
    acme.bot.api.post("/subjects/erase", subject="sam")
    assert find("cello") == []
    acme.bot.api.say("sam", "I sold the piano")
    assert set(find("cello or piano")) == {"I sold the piano"}
