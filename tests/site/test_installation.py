import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg.conninfo import conninfo_to_dict

from memwarden.site import installation
from memwarden.site.installation import InstallationError
from memwarden.site.stack.broker import _Config
from memwarden.site.stack.postgres import EmbeddedPostgres


@pytest.fixture(autouse=True)
def data(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMWARDEN_DATA", str(tmp_path / "data"))
    monkeypatch.delenv("MEMWARDEN_DATABASE_URL", raising=False)
    monkeypatch.delenv("MEMWARDEN_SECRET_KEY", raising=False)
    return tmp_path / "data"


def test_racing_first_starts_agree_on_one_private_secret_key(data):
    with ThreadPoolExecutor(8) as pool:
        keys = set(pool.map(lambda _: installation.secret_key(), range(8)))

    assert [len(key) >= 50 for key in keys] == [True]
    assert stat.S_IMODE((data / "secret-key").stat().st_mode) == 0o600
    assert stat.S_IMODE(data.stat().st_mode) == 0o700


def test_a_given_secret_key_and_the_connection_string_create_nothing(data, monkeypatch):
    monkeypatch.setenv("MEMWARDEN_SECRET_KEY", "given")

    assert installation.secret_key() == "given"
    assert "dbname=memwarden" in installation.database_dsn()
    assert not data.exists()


def test_every_part_of_a_database_uri_reaches_django_and_the_broker(monkeypatch):
    monkeypatch.setenv(
        "MEMWARDEN_DATABASE_URL", "postgresql://ann:two%20words@/app?host=/run/pg&sslmode=require"
    )
    parts = {"user": "ann", "password": "two words", "dbname": "app", "host": "/run/pg", "sslmode": "require"}

    assert "://" not in installation.database_dsn()
    assert conninfo_to_dict(installation.database_dsn()) == parts
    assert conninfo_to_dict(_Config().dsn) == parts


def test_a_malformed_database_url_is_refused_without_quoting_its_password(monkeypatch):
    monkeypatch.setenv("MEMWARDEN_DATABASE_URL", "mysql://ann:hunter2@db/app")

    with pytest.raises(InstallationError, match="MEMWARDEN_DATABASE_URL") as refusal:
        installation.database_dsn()
    assert "hunter2" not in refusal.value.message


@pytest.mark.parametrize("value", ["0", "-1", "many", "1.5"])
def test_a_count_must_be_a_positive_whole_number(monkeypatch, value):
    monkeypatch.setenv("MEMWARDEN_WEB_THREADS", value)

    with pytest.raises(InstallationError, match="MEMWARDEN_WEB_THREADS must be a whole number"):
        installation.whole_number("MEMWARDEN_WEB_THREADS", default=4)


def test_the_database_refuses_a_socket_directory_that_others_can_enter():
    sockets = installation.socket_dir()
    sockets.mkdir()
    sockets.chmod(0o755)
    try:
        with pytest.raises(InstallationError, match="not a private directory"), EmbeddedPostgres():
            pass
    finally:
        sockets.rmdir()
