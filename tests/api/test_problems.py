from django.db import connection
from django.test import Client

from memory_core.threads.models import Message

# What PostgreSQL raises when it cannot extend a table.
FILL_DISK = """
    CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
    CREATE TRIGGER no_room BEFORE INSERT ON threads_message EXECUTE FUNCTION no_room();
"""


def test_a_full_disk_is_a_503_that_says_so_and_writes_go_on_once_there_is_room(acme):
    with connection.cursor() as cursor:
        cursor.execute(FILL_DISK)
        refused = acme.bot.api.post(
            "/messages", subject="alice", thread="t", messages=[{"role": "user", "content": "Hello"}]
        )
        cursor.execute("DROP TRIGGER no_room ON threads_message")

    assert (refused.status_code, refused["Retry-After"]) == (503, "2")
    assert "disk is full" in refused.json()["detail"]
    acme.bot.api.say("alice", "Hello")
    assert Message.objects.count() == 1


def test_a_write_with_an_idempotency_key_may_have_no_body(acme):
    memory = acme.admin.api.post("/memories", agent=acme.bot.agent.slug, subject="alice", text="Likes tea.")
    admin = Client(headers={"Authorization": f"Bearer {acme.admin.api.key}", "Idempotency-Key": "once"})

    first, again = (admin.generic("POST", f"/api/v1/memories/{memory.json()['id']}/retire") for _ in range(2))

    assert (first.status_code, again.status_code) == (200, 200)
    assert again.json() == first.json()
