"""The operator's keys, which never reach the database, and the data keys that they wrap. Knows no Django."""

import os
from base64 import b64decode, urlsafe_b64encode
from contextlib import suppress

from cryptography.hazmat.primitives.keywrap import InvalidUnwrap, aes_key_unwrap, aes_key_wrap

from foundation.encryption.cipher import ID_BYTES, Cipher

VARIABLE = "MEMWARDEN_ENCRYPTION_KEY"
_KEY_BYTES = 32


class Locked(Exception):
    """The keys that are set do not fit the data. Its one sentence is for the operator."""


def new_operator_key() -> str:
    return urlsafe_b64encode(os.urandom(_KEY_BYTES)).decode()


def operator_keys() -> list[bytes]:
    """The first wraps; any may unwrap."""
    return [_decoded(written) for written in os.environ.get(VARIABLE, "").replace(",", " ").split()]


def _decoded(written: str) -> bytes:
    with suppress(ValueError):
        if len(key := b64decode(written, altchars="-_", validate=True)) == _KEY_BYTES:
            return key
    raise Locked(f"{VARIABLE} must be 32 bytes in base64, as `memwarden encryption new-key` prints.")


def new_data_key() -> bytes:
    return _wrapped(os.urandom(_KEY_BYTES))


def rewrapped(wrapped: bytes) -> bytes:
    return _wrapped(_unwrapped(wrapped))


def cipher_of(wrapped: bytes | None) -> Cipher | None:
    return Cipher(_unwrapped(wrapped)) if wrapped else None


def id_of(wrapped: bytes | None) -> bytes | None:
    return wrapped[:ID_BYTES] if wrapped else None


def _wrapped(data_key: bytes) -> bytes:
    if not (keys := operator_keys()):
        raise Locked(f"Set {VARIABLE} first: `memwarden encryption new-key` prints a key.")
    return Cipher(data_key).id + aes_key_wrap(keys[0], data_key)


def _unwrapped(wrapped: bytes) -> bytes:
    if not (keys := operator_keys()):
        raise Locked(f"The data is encrypted: set {VARIABLE} to its key.")
    for key in keys:
        with suppress(InvalidUnwrap):
            return aes_key_unwrap(key, wrapped[ID_BYTES:])
    raise Locked(f"{VARIABLE} is not the key that the data was encrypted with.")
