"""What one data key does. Knows no Django."""

import os
from binascii import a2b_base64, b2a_base64
from functools import lru_cache
from hashlib import blake2b

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, AESSIV
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

ID_BYTES = 4
_NONCE_BYTES = 12
_BODY = ID_BYTES + _NONCE_BYTES
_ROUNDS = tuple(bytes([number]) for number in range(8))


class Unreadable(Exception):
    """A stored value was altered, or was not written under the installation's data key."""


class Cipher:
    """Every ciphertext starts with the key's id, which is authenticated with it."""

    def __init__(self, data_key: bytes) -> None:
        def derived(purpose: bytes, size: int) -> bytes:
            return HKDFExpand(SHA256(), size, purpose).derive(data_key)

        self.id = derived(b"id", ID_BYTES)
        self._random = AESGCM(derived(b"text", 32))
        self._repeatable = AESSIV(derived(b"names", 64))
        self._keyed = blake2b(key=derived(b"hashes", 32), digest_size=16)
        self._permuted = lru_cache(1024)(self._permute)  # Speakers and scenes recur in every passage.

    def encrypt(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return self.id + nonce + self._random.encrypt(nonce, plain, self.id)

    def decrypt(self, sealed: bytes) -> bytes:
        try:
            return self._random.decrypt(sealed[ID_BYTES:_BODY], sealed[_BODY:], sealed[:ID_BYTES])
        except (InvalidTag, ValueError):
            raise Unreadable from None

    def encrypt_repeatably(self, plain: bytes) -> bytes:
        """Equal for equal input, so that the database can find it and keep it unique."""
        return self.id + self._repeatable.encrypt(plain, [self.id])

    def decrypt_repeatable(self, sealed: bytes) -> bytes:
        try:
            return self._repeatable.decrypt(sealed[ID_BYTES:], [sealed[:ID_BYTES]])
        except (InvalidTag, ValueError):
            raise Unreadable from None

    def key_hash(self, hashed: bytes) -> bytes:
        """Turns a hash into a keyed one of the same even size, up to 32 bytes.

        A Feistel network, so that it can be undone: the words behind a hash may be gone by the time the
        key changes or the row is exported.
        """
        return self._permuted(hashed, _ROUNDS)

    def unkey_hash(self, keyed: bytes) -> bytes:
        return self._permuted(keyed, _ROUNDS[::-1])

    def _permute(self, block: bytes, rounds: tuple[bytes, ...]) -> bytes:
        half = len(block) // 2
        left, right = int.from_bytes(block[:half]), int.from_bytes(block[half:])
        for number in rounds:
            mixer = self._keyed.copy()
            mixer.update(number + right.to_bytes(half))
            left, right = right, left ^ int.from_bytes(mixer.digest()[:half])
        return right.to_bytes(half) + left.to_bytes(half)


def as_text(sealed: bytes) -> str:
    return b2a_base64(sealed, newline=False).decode()


def from_text(stored: str) -> bytes:
    try:
        return a2b_base64(stored)
    except (ValueError, TypeError):
        raise Unreadable from None
