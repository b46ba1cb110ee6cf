"""kombu's PostgreSQL transport, on the installation's own connection string."""

import warnings
from dataclasses import dataclass

from kombu.transport import pgmq as transport
from pgmq import PGMQueue
from pgmq.base import PGMQConfig

from memwarden.site.installation import database_dsn
from memwarden.site.stack.database import CONNECT_SECONDS

# kombu silences this itself, in a way that fails between threads.
warnings.filterwarnings("ignore", r"list_queues\(\) now returns", UserWarning)


class _Config(PGMQConfig):
    @property
    def dsn(self) -> str:
        # pgmq rebuilds the string from five of its parts, unquoted, and so loses `sslmode`.
        return database_dsn()


@dataclass
class _Client(PGMQueue):  # type: ignore[no-untyped-call]
    def _init_pool(self) -> None:
        self.config = _Config(conn_string=None, init_extension=False, pool_size=2)
        super()._init_pool()
        assert self.pool is not None
        self.pool.timeout = CONNECT_SECONDS


class _Channel(transport.Channel):
    def _size(self, queue: str) -> int:
        # As with Redis: what a busy or dead worker has taken is not waiting for the others.
        return int(self.pgmq.metrics(self._queue_name(queue)).queue_visible_length)


class Transport(transport.Transport):
    Channel = _Channel

    def _create_pgmq_client(self) -> PGMQueue:
        return _Client(conn_string=None)
