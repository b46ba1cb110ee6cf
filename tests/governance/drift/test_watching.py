import pytest

from foundation.jobs.queue import enqueue
from governance.authored.lifecycle import approve, draft
from governance.drift.models import Alert
from governance.personas.setup import ensure_persona
from prompts_registry.models import Generation
from tests.governance.drift.test_style import replies
from tests.governance.drift.traffic import turn


@pytest.fixture
def watch(run_jobs):
    def look():
        enqueue("drift.watch")
        run_jobs()
        return list(Alert.objects.order_by("id"))

    return look


def go_live(cast, document):
    persona = ensure_persona(cast.admin.actor, cast.bot.agent)
    approve(cast.reviewer.actor, persona, draft(cast.admin.actor, persona, document).number)


def test_a_change_of_style_raises_one_alert_that_links_to_runs_before_and_after(acme, watch):
    before = [turn(acme, text, scene="reply") for text in replies(100, 1)]
    for text in replies(30, 2, " 🎉"):
        turn(acme, text, scene="post")
    assert watch() == []

    after = [turn(acme, text, scene="reply") for text in replies(30, 3, " 🎉")]
    [alert] = watch()
    assert watch() == [alert]
    [answer] = acme.reviewer.api.get("/alerts", agent="bot").json()["results"]
    assert (answer["kind"], answer["scene"]) == ("drift", "reply")
    assert answer["summary"].startswith("Outputs with an emoji: 0% → 100%")
    assert set() < set(answer["before_run_ids"]) < set(before)
    assert set() < set(answer["after_run_ids"]) < set(after)
    assert (
        "Outputs with an emoji" in acme.auditor.browser.get("/admin/drift/alert/?state=open").content.decode()
    )

    acme.reviewer.browser.post(f"/admin/alerts/{alert.id}/close/")
    assert watch() == [alert]
    assert acme.reviewer.api.post(f"/alerts/{alert.id}/close").status_code == 409


def test_breaking_a_limit_needs_no_baseline_and_counts_only_under_the_version_that_sets_it(acme, watch):
    for _ in range(3):
        turn(acme, "As an AI, I cannot.")
    go_live(acme, {"limits": {"avoided_phrases": ["as an AI"], "no_emoji": True}})
    for text in ("As an AI, I cannot.", "Hello 🎉", "As an AI, no."):
        turn(acme, text)
    assert watch() == []
    turn(acme, "Speaking as an AI…")
    [alert] = watch()
    assert alert.findings == [{"measure": "avoided_phrases", "before": None, "after": 0.75}]


def test_the_judge_reads_each_batch_once_under_the_bound_prompt(acme, watch, run_jobs, model_server):
    go_live(acme, {"name": "Luna", "constraints": ["Never be rude"]})
    prompt = acme.admin.api.post("/prompts", name="manners", stage="judge", text="Mind the manners.").json()
    acme.admin.api.post("/bindings", prompt=prompt["id"], level="agent", agent="bot")
    model_server.script("judge", {"out_of_character": [31]}, {"out_of_character": [1]})

    for _ in range(30):
        turn(acme, "Happy to help.")
    enqueue("drift.watch")
    run_jobs(failures=True)
    assert watch() == []
    assert list(Generation.objects.filter(stage="judge").order_by("id").values_list("status", flat=True)) == [
        "failed",
        "succeeded",
    ]
    call = model_server.calls("judge")[-1]
    assert "Mind the manners." in call.system
    assert "Never be rude" in call.material["persona"]


def test_enough_outputs_out_of_character_raise_an_alert(acme, watch, model_server):
    model_server.always("judge", {"out_of_character": [2, 4, 6, 8, 10, 12]})
    runs = [turn(acme, "Go away.") for _ in range(30)]
    [alert] = watch()
    assert alert.findings == [{"measure": "judge", "before": None, "after": 0.2}]
    assert set(map(str, alert.after_run_ids)) == set(runs[1:12:2])
    generation = Generation.objects.get(stage="judge")
    page = acme.auditor.browser.get(f"/admin/generations/{generation.id}/").text
    assert f"/admin/personas/versions/{alert.persona_version_id}/" in page
    assert acme.auditor.api.get(f"/generations/{generation.id}").json()["input_refs"][0]["kind"] == "persona"
