from memory_core.summaries.models import Summary
from memory_core.summaries.serving import summary_of
from memory_core.threads.models import Thread
from prompts_registry.lineage import sources_of


def chat(api, first, count):
    api.say("alice", *(f"The kiln firing number {first + n} cracked the glaze." for n in range(count)))


def current():
    return summary_of(Thread.objects.get().id)


def test_a_thread_is_summarised_every_ten_messages_and_the_summary_is_searchable(acme, run_jobs):
    chat(acme.bot.api, 0, 9)
    run_jobs()
    assert current() is None
    chat(acme.bot.api, 9, 1)
    run_jobs()
    first = current()
    chat(acme.bot.api, 10, 95)
    run_jobs()
    hits = acme.bot.api.post("/search", subject="alice", query="kiln", kinds=["summary"]).json()["results"]
    assert [(hit["id"], hit["text"]) for hit in hits] == [(str(current()[0]), current()[1])]
    assert current()[0] != first[0]
    assert Summary.objects.get(current=True).message_count == 105
    assert all(line.startswith("User: The kiln firing number") for line in current()[1].splitlines())


def test_a_model_gets_the_last_summary_and_only_the_new_turns(acme, run_jobs, model_server):
    model_server.script("summary", {"summary": "Glazes crack."}, {"summary": "Glazes still crack."})
    chat(acme.bot.api, 0, 10)
    run_jobs()
    first = current()
    chat(acme.bot.api, 10, 10)
    run_jobs()
    material = model_server.calls("summary")[1].material
    assert (material["summary"], len(material["messages"])) == ("Glazes crack.", 10)
    assert current()[1] == "Glazes still crack."
    assert ("summary", first[0]) in sources_of([current()[0]])[current()[0]]


def test_a_failed_attempt_keeps_the_old_summary(acme, run_jobs, model_server):
    model_server.script("summary", {"summary": "Glazes crack."})
    model_server.always("summary", {"summary": ["not", "text"]})
    for first in (0, 10):
        chat(acme.bot.api, first, 10)
        run_jobs(failures=True)
    assert current()[1] == "Glazes crack."
    assert acme.bot.api.get("/status").json()["failed_jobs"] == 1


def test_live_state_reaches_no_summary_even_from_a_model(acme, run_jobs, model_server):
    model_server.script("summary", {"summary": "Glazes crack. The refund is pending."})
    acme.bot.api.say("alice", "Your balance is $512.", role="assistant")
    chat(acme.bot.api, 0, 9)
    run_jobs()
    assert "512" not in str(model_server.calls("summary")[0].body)
    assert current()[1] == "Glazes crack."
