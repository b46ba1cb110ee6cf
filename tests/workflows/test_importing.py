import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from foundation.errors import Invalid
from foundation.spaces.models import Space
from governance.feedback.models import Feedback
from memory_core.threads.models import Message
from memwarden.workflows.importing import json_cursor
from memwarden.workflows.importing.reading import read_batches
from memwarden.workflows.models import Import, WaitingBatch

TURNS = [
    {"role": "user", "content": "ok"},
    {"role": "assistant", "content": "Hi"},
    {"role": "user", "content": "ok"},
]
REVIEWS = 'actor,draft,final,comment,date\nAnn,"Hi, all!!","Hi, all.",Never shout.,2024-02-13\n'


def as_lines(*records):
    return "\n".join(map(json.dumps, records))


def read(text, **options):
    return list(read_batches(text.encode(), **options))


def upload(cast, text, do="import", subject=""):
    fields = {
        "file": SimpleUploadedFile("f", text.encode()),
        "agent": cast.bot.agent.slug,
        "do": do,
        "subject": subject,
    }
    return cast.admin.browser.post(reverse("admin:new_import"), fields, follow=True)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"subject": "7", "messages": TURNS}, indent=2),
        json.dumps([{"user_id": 7, "Messages": TURNS}]),
        json.dumps({"conversations": [{"userId": "7", "messages": TURNS}]}),
        "\ufeff\r\n" + as_lines(*({"user": "7", **turn} for turn in TURNS)).replace("\n", "\r\n\r\n"),
        "User ID;Role;Content\n7;Human;ok\n7;AI;Hi\n7;USER;ok\n",
    ],
)
def test_conversations_read_the_same_in_every_shape(text):
    [batch] = read(text)
    assert (
        batch.subject,
        [message.model_dump(include={"role", "content"}) for message in batch.messages],
    ) == ("7", TURNS)
    assert len({message.id for message in batch.messages}) == 3


@pytest.mark.parametrize(
    "text",
    [
        "Past reviews;;;\r\n\r\nReviewer;Draft;Final text;Notes;Date\r\n"
        "Ann;Hi, all!!;Hi, all.;Never shout.;13.02.2024\r\n;;;;\r\n",
        "sep=\t\n ACTOR \tdraft\tfinal\tcomment\tdate\t\n"
        "Ann \tHi, all!!\tHi, all.\tNever shout.\t2/13/2024\t\n",
        REVIEWS.replace("2024-02-13", '"Feb 13, 2024"') + REVIEWS.splitlines()[0],
        REVIEWS.replace("2024-02-13", "2024年2月13日"),
        as_lines(
            {
                "actor": "Ann",
                "draft": "Hi, all!!",
                "final": "Hi, all.",
                "comment": "Never shout.",
                "timestamp": 1707782400,
            }
        ),
    ],
)
def test_reviews_as_people_save_them_read_as_the_clean_file_does(text):
    assert read(text)[0].reviews == read(REVIEWS)[0].reviews
    assert read(text)[0].reviews[0].verdict == "edited"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "neither JSON nor a table"),
        ("[]", "holds no messages"),
        (as_lines({"subject": "a", "messages": TURNS}) + "\n{broken", "Line 2: This is not JSON"),
        (as_lines({"messages": TURNS}), "Line 1, message 1: It names no subject"),
        (
            as_lines({"subject": "a", "messages": [{"role": "wizard", "content": "x"}]}),
            "Line 1, message 1: role",
        ),
        (as_lines(*({"subject": "a", "id": 1, **turn} for turn in TURNS)), "Line 2: An earlier message"),
        (as_lines({"colour": "red"}), "Line 1: Expected a conversation"),
        (
            REVIEWS.replace("2024-02-13", "01/02/2024"),
            "Line 2: “01/02/2024” could have its day or its month first",
        ),
        (REVIEWS.replace("2024-02-13", "45335"), "Line 2: “45335” is not a whole date"),
        (REVIEWS + "Bo,a,b,c,2024-01-01,extra", "Line 3: There are more cells"),
        (REVIEWS + 'Bo,"a,b,c\nCy,a,b,c', "Line 3: A quotation mark"),
        (REVIEWS + ",a,b", "Line 3: actor"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(text, message):
    with pytest.raises(Invalid, match=message):
        read(text)


def many(count):
    return [
        {
            "subject": f"s{n % 50}",
            "role": "user",
            "content": f'茶 "{n}" \N{TEACUP WITHOUT HANDLE}',
            "n": n / 7,
        }
        for n in range(count)
    ]


SHAPES = {
    "lines": lambda records: as_lines(*records),
    "list": lambda records: json.dumps(records, indent=1),
    "wrapped": lambda records: json.dumps({"count": 12345.5, "Results": records, "next": None}),
    "table": lambda records: (
        "subject\trole\tcontent\n"
        + "".join(f"{each['subject']}\tuser\t{each['content']}\n" for each in records)
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_file_reads_the_same_wherever_its_window_ends(shape, monkeypatch):
    whole = read(text := SHAPES[shape](many(60)))
    assert sum(batch.size for batch in whole) == 60
    for window in (1, 7, 50, 333):
        monkeypatch.setattr(json_cursor, "WINDOW_CHARACTERS", window)
        assert read(text) == whole


def test_a_long_conversation_may_name_its_subject_last(monkeypatch):
    monkeypatch.setattr(json_cursor, "WINDOW_CHARACTERS", 64)
    [batch] = read(json.dumps({"data": [1], "messages": TURNS * 9, "subject": "alice"}))
    assert (batch.subject, batch.size) == ("alice", 27)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-2], "Line 361: This is not JSON"),
        (lambda text: text.replace(b'"s40",', b'"s40"'), "Line 244: This is not JSON"),
        (lambda text: text.replace(b"s40", b"s\xe9"), "Line 243 is not UTF-8"),
    ],
)
def test_a_fault_far_into_a_file_is_refused_with_its_line(monkeypatch, spoil, message):
    monkeypatch.setattr(json_cursor, "WINDOW_CHARACTERS", 64)
    with pytest.raises(Invalid, match=message):
        read_batches(spoil(SHAPES["list"](many(60)).encode()))


def test_an_upload_is_stored_by_jobs_and_a_second_adds_nothing(acme, run_jobs):
    text = as_lines(
        {"subject": "alice", "messages": TURNS},
        {
            "results": [
                {
                    "id": "m",
                    "memory": "Likes green tea",
                    "user_id": "alice",
                    "created_at": "2024-07-20T01:30:36-07:00",
                }
            ]
        },
        {"actor": "Ann", "draft": "Hi!!", "final": "Hi."},
    )
    for _ in "ab":
        assert "0 of 5 records" in upload(acme, text).text
        run_jobs()

    assert [each.counts for each in Import.objects.order_by("id")] == [
        {"messages": 3, "memories": 1, "reviews": 1},
        {"duplicates": 5},
    ]
    assert (Message.objects.count(), Feedback.objects.count(), WaitingBatch.objects.count()) == (3, 1, 0)
    assert [each["text"] for each in acme.bot.api.get("/memories", subject="alice").json()["results"]] == [
        "Likes green tea"
    ]


def test_an_imported_memory_keeps_its_date_and_does_not_replace_a_newer_one(acme, run_jobs):
    acme.bot.api.post("/memories", subject="alice", text="I live in Lima.")
    upload(acme, as_lines({"memory": "I live in Oslo.", "user_id": "alice", "created_at": "2024-07-20"}))
    run_jobs()
    [current] = acme.bot.api.get("/memories", subject="alice").json()["results"]
    assert current["text"] == "I live in Lima."


def test_a_dry_run_counts_and_stores_nothing(acme):
    page = upload(acme, json.dumps(TURNS), do="try", subject="alice")
    assert dict(page.context["figures"])["New messages"] == 3
    assert not Space.objects.exists()


def test_a_batch_that_clashes_with_what_is_stored_is_reported_and_the_rest_goes_in(acme, run_jobs):
    acme.bot.api.say("alice", "One", id="1")
    upload(
        acme,
        as_lines(*({"subject": name, "thread": "t1", "id": "1", **TURNS[0]} for name in ("alice", "bob"))),
    )
    run_jobs()
    done = Import.objects.get()
    assert (done.counts, done.problems) == (
        {"refused": 1, "messages": 1},
        ["Line 1: This id was posted before with other content."],
    )


def test_a_subject_erased_while_its_batch_waits_is_not_imported(acme, run_jobs):
    upload(acme, json.dumps(TURNS), subject="alice")
    acme.admin.api.post("/subjects/erase", subject="alice")
    run_jobs()
    assert not Space.objects.exists()
    assert Import.objects.get().finished_at
