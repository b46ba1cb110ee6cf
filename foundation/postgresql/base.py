"""Django's PostgreSQL backend, with a pool that recovers from a restart of the server in one step."""

import select
import shutil
from typing import Any

import psycopg
from django.db.backends.postgresql import base, operations

from foundation.encryption.lookups import check_expression

_LOG_SEGMENT_BYTES = 16 * 2**20


def _is_readable(connection: Any) -> bool:
    watch = select.poll()
    watch.register(connection.fileno(), select.POLLIN)
    return bool(watch.poll(0))


class DatabaseOperations(operations.DatabaseOperations):
    def check_expression_support(self, expression: Any) -> None:
        check_expression(expression)


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations

    def get_new_connection(self, conn_params: Any) -> Any:
        try:
            return self._live_connection(conn_params)
        except psycopg.OperationalError as error:
            # A server with no room for its log stops, and then cannot say why.
            folder = self.settings_dict.get("DATA_DIRECTORY")
            if folder and shutil.disk_usage(folder).free < _LOG_SEGMENT_BYTES:
                raise psycopg.errors.DiskFull from error
            raise

    def _live_connection(self, conn_params: Any) -> Any:
        connection, pool = super().get_new_connection(conn_params), self.pool
        # An idle connection has something to read only if the server has closed it or is about to.
        if not pool or not _is_readable(connection):
            return connection
        try:
            pool.check_connection(connection)
        except psycopg.OperationalError:
            # The others are dead too. The pool's own check would try each in turn, with doubling pauses.
            pool.putconn(connection)
            pool.drain()
            return super().get_new_connection(conn_params)
        return connection
