import pytest

from memory_core.threads.models import Message


@pytest.mark.parametrize(("name", "button", "left"), [("bot", "2 subjects", 2), ("acme", "3 subjects", 0)])
def test_erasing_counts_first_and_wants_the_name_typed(acme, run_jobs, name, button, left):
    for player, subjects in ((acme.bot, ("alice", "bob")), (acme.teammate, ("alice", "carol"))):
        for subject in subjects:
            player.api.say(subject, "Hello.")
    browser = acme.admin.browser
    url = f"/admin/data/erase/{acme.bot.agent.id}/" if name == "bot" else "/admin/data/erase/"
    assert f'href="{url}"' in browser.get("/admin/data/").text
    assert f"Erase {button}" in browser.get(url).text
    assert acme.reviewer.browser.post(url, {"name": name}).status_code == 403
    assert f"Its name is {name}" in browser.post(url, {"name": "teammate"}).text
    assert Message.objects.count() == 4

    receipt = browser.post(url, {"name": name}).url
    run_jobs()

    assert Message.objects.count() == left
    assert ("Messages", 4 - left) in browser.get(receipt).context["counts"]
    assert browser.get("/admin/audit/").status_code == 200


def test_an_admin_alone_downloads_the_tenant(acme):
    acme.bot.api.say("alice", "I like tea.")
    assert acme.admin.browser.post("/admin/data/export/").json()["messages"][0]["text"] == "I like tea."
    assert acme.auditor.browser.post("/admin/data/export/").status_code == 403
