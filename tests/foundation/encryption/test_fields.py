import pytest
from django.apps import apps
from django.db import connection

from foundation.encryption import keyring
from foundation.encryption.fields import sealed_fields
from foundation.spaces.models import Space
from foundation.spaces.word_search import containing
from memory_core.threads.models import Message
from tests.workflows.test_erasure import MARKER, SUBJECT, plant_everywhere, tables_showing


@pytest.fixture(params=["as the suite runs", "encrypted"])
def either_way(request):
    if request.param == "encrypted":
        request.getfixturevalue("encrypted")


def stored(table, column):
    with connection.cursor() as cursor:
        cursor.execute(f'SELECT "{column}" FROM "{table}" ORDER BY id')
        return [value for (value,) in cursor]


def test_no_word_planted_through_any_write_path_is_in_the_database(encrypted, acme, run_jobs):
    plant_everywhere(acme, run_jobs)

    assert tables_showing(MARKER) == []
    assert MARKER in acme.bot.api.post("/search", subject=SUBJECT, query=MARKER).json()["results"][0]["text"]
    for model in apps.get_models():
        for field in sealed_fields(model):
            plain = model._base_manager.order_by("id").values_list(field.name, flat=True)
            pairs = zip(plain, stored(model._meta.db_table, field.column), strict=True)
            assert not [value for value, held in pairs if value and value == held], field


def test_text_that_looks_like_ciphertext_stays_text(either_way, acme):
    acme.bot.api.say("alice", "I love sushi.", metadata={"dish": "sushi"})
    [text], [subject] = stored("threads_message", "text"), stored("spaces_space", "subject")
    [metadata] = stored("threads_message", "metadata")

    acme.bot.api.say(f"{subject}=", "Hello.")
    Message.objects.filter(space__subject=f"{subject}=").update(text=text, metadata=metadata)

    assert Message.objects.values_list("text", "metadata").latest("id") == (text, metadata)
    assert Space.objects.latest("id").subject == f"{subject}="


@pytest.mark.parametrize("value", [{}, [], "", 0, False, {"茶": [1.5, None]}, None])
def test_any_json_comes_back_as_it_was_written(either_way, acme, value):
    acme.bot.api.say("alice", "Hello.")
    Message.objects.update(metadata=value)
    found = Message.objects.get().metadata
    assert (found, type(found)) == (value, type(value))


def test_a_message_id_is_still_stored_once(encrypted, acme):
    for _ in range(2):
        acme.bot.api.say("alice", "I love sushi.", id="m1")
    assert Message.objects.get(external_id__in=["m1", "m2"], thread__name="t1").text == "I love sushi."
    assert Message.objects.count() == 1


@pytest.mark.parametrize(
    ("words", "found"),
    [
        (["SUSH"], ["I love sushi.", "Sushi, 100% of it", "no sushi_bar"]),
        (["sushi", "ann"], ["Sushi, 100% of it"]),
        (["%"], ["Sushi, 100% of it"]),
        (["i_b"], ["no sushi_bar"]),
        (["乌龙"], ["我喜欢喝乌龙茶"]),
        (["s.shi"], []),
    ],
)
def test_word_search_finds_the_same_rows_with_a_key(either_way, acme, words, found):
    acme.bot.api.say("bob", "I love sushi.", "我喜欢喝乌龙茶")
    acme.bot.api.say("Anna", "Sushi, 100% of it")
    acme.bot.api.say("bob", "no sushi_bar")
    rows = containing(Message.objects.order_by("id"), words, ["text", "space__subject"])
    assert [row.text for row in rows[0:10]] == found
    assert [row.text for row in rows[1:2]] == found[1:2]


def test_the_console_finds_subjects_and_runs_by_their_words(encrypted, acme):
    for subject, query in [("alice-smith", "Which grinder?"), ("bob-jones", "Where is my parcel?")]:
        acme.bot.api.post("/context", subject=subject, query=query)
    for url in [
        "/admin/spaces/space/?q=SMITH&o=0",
        "/admin/runs/?q=grind",
        "/admin/runs/?subject=alice-smith",
    ]:
        page = acme.auditor.browser.get(url).text
        assert ("alice-smith" in page, "bob-jones" in page) == (True, False), url


def test_a_process_that_missed_a_rewrite_gets_no_new_connection(encrypted):
    with keyring.own_session() as session:
        keyring.write(session, keyring.State(data_key=None))
    returning = connection.copy()
    del returning.settings_dict["OPTIONS"]["pool"]
    with pytest.raises(keyring.DataKeyChanged):
        returning.cursor()
    assert returning.connection is None
