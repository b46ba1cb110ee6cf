from django.db import connection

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
