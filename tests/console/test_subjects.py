from foundation.spaces.models import Space
from memory_core.threads.models import Message


def test_a_link_to_a_message_opens_its_page_of_the_thread(acme):
    acme.bot.api.say("alice", *(f"Line {number}." for number in range(105)))
    message = Message.objects.get(position=102)
    page = acme.auditor.browser.get(f"/admin/messages/{message.id}/", follow=True).text
    assert (f'id="m-{message.id}"' in page, "Line 99." in page) == (True, False)


def test_a_subjects_search_finds_their_words_only_and_says_why(acme):
    acme.bot.api.say("alice", "My zebra is called Quentin.")
    acme.bot.api.say("bob", "My zebra is called Rupert.")
    page = acme.auditor.browser.get(
        f"/admin/subjects/{Space.objects.get(subject='alice').id}/search/?q=zebra"
    ).text
    assert ("Quentin" in page, "Rupert" in page, "Shares its words" in page) == (True, False, True)


def test_what_people_said_stays_text_on_every_tab(acme):
    acme.bot.api.say("<i>eve</i>", "I like <script>alert(1)</script> tea", thread="<u>t</u>")
    message = Message.objects.get()
    urls = [
        f"/admin/subjects/{message.space_id}/{tab}" for tab in ("", "threads/", "search/?q=tea", "erase/")
    ]
    for url in [*urls, f"/admin/threads/{message.thread_id}/", "/admin/spaces/space/"]:
        page = acme.admin.browser.get(url).text
        assert "&lt;i&gt;eve" in page
        assert not [tag for tag in ("<i>", "<u>", "<script>") if tag in page]


def test_a_subject_downloads_as_json(acme):
    acme.bot.api.say("alice", "I like tea.")
    export = acme.auditor.browser.get(f"/admin/subjects/{Space.objects.get().id}/export/").json()
    assert [message["text"] for message in export["messages"]] == ["I like tea."]


def test_erasing_counts_what_will_go_from_every_agent_and_leaves_a_receipt(acme, run_jobs):
    acme.bot.api.say("alice", "Hello.", "Goodbye.")
    acme.teammate.api.say("alice", "Hi.")
    acme.bot.api.say("bob", "Hey.")
    url = f"/admin/subjects/{Space.objects.filter(subject='alice').first().id}/erase/"
    assert ("Messages", 3) in acme.admin.browser.get(url).context["counts"]
    assert acme.reviewer.browser.post(url, {"understood": "on"}).status_code == 403
    assert acme.admin.browser.post(url).status_code == 200
    assert Message.objects.count() == 4

    receipt = acme.admin.browser.post(url, {"understood": "on"}).url
    run_jobs()
    assert [message.text for message in Message.objects.all()] == ["Hey."]
    assert ("Messages", 3) in acme.admin.browser.get(receipt).context["counts"]
    assert acme.admin.browser.get(url).status_code == 404
