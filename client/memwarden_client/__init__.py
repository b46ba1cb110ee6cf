"""The Python client of Memwarden."""

from memwarden_client.clients import AsyncMemwarden, Memwarden
from memwarden_client.errors import ApiError, MemwardenError, Unreachable

__all__ = ["ApiError", "AsyncMemwarden", "Memwarden", "MemwardenError", "Unreachable"]
