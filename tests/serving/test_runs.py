from tests.serving.test_context import ask, snapshot


def test_a_run_still_shows_what_it_was_given_after_a_memory_is_corrected(acme):
    api = acme.bot.api
    api.post("/memories", subject="alice", key="city", text="Alice lives in Oslo.")
    answer = ask(api, "Where does Alice live?")
    api.post("/memories", subject="alice", key="city", text="Alice lives in Rome.")

    run = snapshot(api, answer)

    assert "Oslo" in answer["text"]
    assert (run["messages"], run["redacted"]) == (answer["messages"], False)


def test_forgetting_leaves_a_marked_gap_in_the_run(acme, run_jobs):
    api, said = acme.bot.api, "I am allergic to peanuts."
    first = ask(api, said, thread="t1")
    api.say("alice", f"Good morning! {said}")
    run_jobs(timers=True)
    second = ask(api, "What am I allergic to?", thread="t1")
    [memory] = api.get("/memories", subject="alice").json()["results"]

    api.delete(f"/memories/{memory['id']}")

    for run in (snapshot(api, first), snapshot(api, second)):
        assert run["redacted"] is True
        assert "peanuts" not in str(run)
        assert "[forgotten]" in str(run["messages"])


def test_an_erased_subjects_run_is_all_gaps_before_and_after_the_purge(acme, run_jobs):
    api = acme.bot.api
    api.say("alice", "I keep bees.")
    answer = ask(api, "my bees", versions={"prompt": "bees-1"})
    api.post(f"/runs/{answer['run_id']}/outcome", output="Your bees are fine.")
    api.post("/subjects/erase", subject="alice")

    for _ in "ab":
        run = snapshot(api, answer)
        assert run["redacted"] is True
        assert "bees" not in str(run)
        assert "alice" not in str(run)
        assert api.post(f"/runs/{answer['run_id']}/outcome", output="x").status_code == 409
        run_jobs()


def test_a_run_belongs_to_its_agent(acme, rival):
    path = f"/runs/{ask(acme.bot.api, 'Hi')['run_id']}"
    players = (acme.bot, acme.auditor, acme.teammate, rival.admin)
    assert [player.api.get(path).status_code for player in players] == [200, 200, 404, 404]


def test_an_outcome_can_gain_receipts_but_not_another_output(acme):
    api = acme.bot.api
    answer = ask(api, "Hi")
    path = f"/runs/{answer['run_id']}/outcome"
    assert api.post(path, output="Hello", model="m1").json() == {"violations": []}
    assert api.post(path, output="Hello", receipts=[{"post": 7}]).status_code == 200
    assert api.post(path, output="Goodbye").status_code == 409

    outcome = snapshot(api, answer)["outcome"]
    assert (outcome["output"], outcome["model"], outcome["receipts"]) == ("Hello", "m1", [{"post": 7}])


def test_a_diff_ranks_what_instructs_above_what_informs(acme):
    api = acme.bot.api
    before = ask(api, "my bees", versions={"prompt": "1"})["run_id"]
    api.say("alice", "I keep bees.")
    after = ask(api, "our bees", versions={"prompt": "2"})["run_id"]
    for run_id, model in ((before, "small"), (after, "large")):
        api.post(f"/runs/{run_id}/outcome", output="x", model=model)

    differences = api.get(f"/runs/{before}/diff/{after}").json()["differences"]

    assert [(each["cause"], each["before"], each["after"]) for each in differences] == [
        ("model", "small", "large"),
        ("prompt", "1", "2"),
        ("memories", "", "I keep bees."),
        ("query", "my bees", "our bees"),
    ]
