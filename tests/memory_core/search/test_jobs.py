from datetime import timedelta

from django.utils import timezone

from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue
from foundation.jobs.runner import run_due_jobs
from memory_core.search.jobs import catch_up
from memory_core.search.models import Passage

DOG, FILLER = "My dog is called Biscuit", [f"Filler number {number}" for number in range(40)]


def sizes():
    vectors = Passage.objects.filter(kind="message").values_list("vector", flat=True)
    return {vector and len(vector) for vector in vectors}


def errors():
    return list(Job.objects.filter(kind="search.embed").values_list("error", flat=True))


def test_without_the_model_keywords_work_and_meaning_catches_up_later(
    acme, find, run_jobs, monkeypatch, tmp_path
):
    with monkeypatch.context() as absent:
        absent.setenv("MEMWARDEN_EMBEDDER_MODEL", str(tmp_path))
        acme.bot.api.say("sam", DOG, *FILLER)
        run_jobs()
        assert (find("dog")[0], find("pet")) == (DOG, [])
    enqueue(catch_up)
    run_jobs()
    assert find("pet")[0] == DOG


def test_a_new_model_never_meets_the_old_vectors_and_replaces_them_all(acme, find, run_jobs, endpoint):
    acme.bot.api.say("sam", DOG, *FILLER)
    run_jobs()
    assert (sizes(), find("pet")[0]) == ({384}, DOG)
    endpoint.switch_on()
    assert (find("dog")[0], find("cat")) == (DOG, [])
    enqueue(catch_up)
    run_jobs()
    assert (sizes(), find("cat")[0]) == ({768}, DOG)


def test_a_wrong_count_of_vectors_fails_visibly_and_is_retried(acme, find, run_jobs, endpoint):
    endpoint.switch_on()
    endpoint.drops = 1
    acme.bot.api.say("sam", DOG, "I like tea")
    run_due_jobs()
    assert errors() == ["The embedding endpoint gave 1 vectors for 2 texts."]
    assert find("dog") == [DOG]
    endpoint.drops = 0
    run_jobs()
    assert (errors(), sizes()) == ([], {768})


def test_a_wrong_size_of_vector_fails_visibly_and_is_never_stored_or_compared(acme, find, run_jobs, endpoint):
    endpoint.switch_on()
    acme.bot.api.say("sam", "I like tea")
    run_jobs()
    endpoint.dimensions = 64
    acme.bot.api.say("sam", DOG)
    run_due_jobs()
    assert errors() == ["The embedder gave 64 dimensions, where it gave 768 before."]
    assert (sizes(), find("dog"), find("tea")[0]) == ({768, None}, [DOG], "I like tea")


def test_a_failing_endpoint_is_not_asked_by_every_search(acme, find, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    endpoint.switch_on()
    endpoint.status = 500
    acme.bot.api.say("sam", DOG)
    assert find("dog") == find("biscuit") == [DOG]
    [headers] = endpoint.headers_seen
    assert "ambient" not in str(headers)


def test_passages_of_an_older_analyzer_are_analysed_again(acme, find, run_jobs):
    acme.bot.api.say("sam", "我喜欢喝乌龙茶")
    run_jobs()
    Passage.objects.update(analyzer=0, terms=b"", embedder="older#0")
    assert find("乌龙茶") == []
    enqueue(catch_up)
    run_jobs()
    assert find("乌龙茶") == ["我喜欢喝乌龙茶"]


def test_a_throttled_endpoint_is_left_alone_for_as_long_as_it_asks(acme, endpoint):
    endpoint.switch_on()
    endpoint.status = 429
    acme.bot.api.say("sam", "I keep bees")
    run_due_jobs()
    assert Job.objects.get(kind="search.embed").run_at > timezone.now() + timedelta(minutes=9)
