from uuid import UUID

from uuid_utils.compat import uuid7


def new_id() -> UUID:
    """UUIDv7: ordered by time, so indexes grow at their end."""
    return uuid7()
