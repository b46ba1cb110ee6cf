import re
from html import unescape

from django.urls import reverse

from foundation.spaces.models import Space
from prompts_registry.models import Prompt
from tests.memory_core.profiles.steps import bind_new, ok, profile, remember, served, set_profile_policy

SCRIPT = "<script>alert(1)</script>"
OUR_PAGES = re.compile(r'href="(/admin/(?:prompts|generations|lineage|topics|profiles)[/_][^"#]*)')


def url(name, *args):
    return reverse(f"admin:{name}", args=args)


def test_every_linked_page_opens_for_an_auditor_keeps_text_as_text_and_is_hidden_from_rivals(
    acme, rival, run_jobs
):
    assert acme.bot
    prompt = bind_new(acme, "l2", f"Focus on tea {SCRIPT}", "agent", agent="bot")
    ok(acme.admin.api.patch(f"/prompts/{prompt['id']}", version=1, text=f"{SCRIPT} Focus on food."))
    for text in (f"I like {SCRIPT} tea.", "I love spicy food."):
        acme.bot.api.say("alice", text)
        run_jobs()
    ok(acme.bot.api.post("/context", subject="alice", query=f"Tea? {SCRIPT}"))
    space = Space.objects.get(subject="alice")
    waiting = {url("prompts_in_force"), url("subject_profile", space.id), url("subject_topics", space.id)}
    seen = set()

    while waiting:
        seen.add(address := waiting.pop())
        response = acme.auditor.browser.get(address)
        assert response.status_code == 200, address
        assert SCRIPT not in response.text, address
        waiting |= {unescape(found) for found in OUR_PAGES.findall(response.text) if "?" not in found} - seen

    assert {address.split("/")[2] for address in seen} >= {
        "prompts",
        "generations",
        "lineage",
        "topics",
        "profiles",
    }
    for address in filter(re.compile(r"[0-9a-f-]{36}").search, seen):
        assert rival.admin.browser.get(address).status_code == 404, address


def test_the_lineage_of_a_memory_runs_from_its_message_to_the_run_that_was_served_it(acme, run_jobs):
    acme.bot.api.say("alice", "Hello there. I like tea.")
    run_jobs()
    ok(acme.bot.api.post("/context", subject="alice", query="What shall we do?"))
    [memory] = ok(acme.bot.api.get("/memories", subject="alice"))["results"]

    page = acme.auditor.browser.get(url("lineage", "memory", memory["id"]))

    assert [box.node.ref.kind for box in page.context["boxes"]] == [
        "message",
        "memory",
        "topic",
        "profile",
        "run",
    ]
    assert "Hello there." in page.text


def test_a_stale_save_keeps_what_was_typed_shows_the_difference_and_may_then_be_saved(acme):
    prompt = bind_new(acme, "l3", "One.")
    ok(acme.admin.api.patch(f"/prompts/{prompt['id']}", version=1, text="Theirs"))
    typed = {"name": "n", "text": "Mine", "version": 1, "do": "save"}

    page = acme.admin.browser.post(url("prompt", prompt["id"]), typed)

    assert "<del>Theirs</del><ins>Mine</ins>" in page.text
    assert Prompt.objects.get().latest == 2
    acme.admin.browser.post(
        url("prompt", prompt["id"]), typed | {"version": page.context["form"]["version"].value()}
    )
    assert Prompt.objects.get().version(3).text == "Mine"


def test_an_admin_rolls_a_prompt_back_and_a_reviewer_may_not(acme):
    prompt = bind_new(acme, "l3", "One.")
    ok(acme.admin.api.patch(f"/prompts/{prompt['id']}", version=1, text="Two."))

    assert (
        acme.reviewer.browser.post(url("prompt_version", prompt["id"], 1), {"version": 2}).status_code == 403
    )
    assert acme.admin.browser.post(url("prompt_version", prompt["id"], 1), {"version": 2}).status_code == 302
    assert Prompt.objects.get().version(3).text == "One."


def test_a_profile_is_compared_downloaded_and_rolled_back(acme, run_jobs):
    remember(acme.bot, "I like tea.")
    run_jobs()
    first = profile(acme.bot)
    remember(acme.bot, "I love spicy food.")
    run_jobs()
    browser = acme.reviewer.browser

    assert re.search(
        "<ins>[^<]*spicy", browser.get(url("profile_version", profile(acme.bot)["version_id"])).text
    )
    download = browser.get(url("profile_file", first["version_id"]))
    assert download.text == first["text"] + "\n"
    assert download["Content-Disposition"] == 'attachment; filename="profile-v1.md"'
    browser.post(url("profile_version", first["version_id"]), {"version": 2})
    assert served(acme.bot) == [first["text"]]


def test_a_doctrine_waits_in_the_review_queue_and_is_approved_there(acme, run_jobs):
    set_profile_policy(acme, acme.bot, mode="code")
    remember(acme.bot, "Our team requires two approvals.")
    run_jobs()
    browser = acme.reviewer.browser
    [address] = set(re.findall(r'href="(/admin/profiles/[^"]+)', browser.get(url("queue")).text))

    assert "Give a reason" in browser.post(address, {"version": 1, "do": "reject"}).text
    browser.post(address, {"version": 1, "do": "approve"})

    assert "two approvals" in served(acme.bot, "bob")[0]
    assert address not in browser.get(url("queue")).text


def test_generations_are_narrowed_by_stage_and_status(acme, run_jobs):
    acme.bot.api.say("alice", "I like tea.")
    run_jobs()

    def stages(**query):
        page = acme.auditor.browser.get(url("prompts_registry_generation_changelist"), query)
        return [row.stage for row in page.context["cl"].result_list]

    assert stages(stage="l2", model="builtin") == ["l2"]
    assert stages(status__exact="failed") == []
