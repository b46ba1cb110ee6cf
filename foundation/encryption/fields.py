"""Columns that are stored under the data key, if there is one. Python sees plain values either way."""

from typing import Any, ClassVar, TypeVar

from django.db import models

from foundation.encryption import lookups
from foundation.encryption.cipher import Cipher
from foundation.encryption.keyring import current_cipher

Set = TypeVar("Set")
Get = TypeVar("Get")


class Sealed(models.Field[Set, Get]):
    """Goes before a Django field among the bases. Empty values are stored as they are."""

    allowed_lookups: ClassVar[dict[str, Any]] = lookups.OF_SECRETS
    # Whether the database may sort, group and count it, where the order itself means nothing.
    is_hash = False
    _empty: tuple[Any, ...] = (None, "")

    def seal(self, value: Any, cipher: Cipher) -> Any:
        raise NotImplementedError

    def unseal(self, stored: Any, cipher: Cipher) -> Any:
        raise NotImplementedError

    def to_stored(self, value: Any, cipher: Cipher | None) -> Any:
        return value if cipher is None or value in self._empty else self.seal(value, cipher)

    def from_stored(self, stored: Any, cipher: Cipher | None) -> Any:
        return stored if cipher is None or stored in self._empty else self.unseal(stored, cipher)

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> Any:
        value = value if prepared else self.get_prep_value(value)
        # Migrations compare with blanks before there is a data key.
        stored = value if value in self._empty else self.to_stored(value, current_cipher())
        return super().get_db_prep_value(stored, connection, prepared=True)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        if hasattr(value, "as_sql") and type(value.output_field) is not type(self):
            lookups.refuse(self, "be set to an expression of another type")
        return super().get_db_prep_save(value, connection)

    def get_db_converters(self, connection: Any) -> list[Any]:
        converters = list(super().get_db_converters(connection))
        if cipher := current_cipher():
            empty, unseal = self._empty, self.unseal
            converters.append(lambda stored, *_: stored if stored in empty else unseal(stored, cipher))
        return converters

    def get_lookup(self, lookup_name: str) -> Any:
        if lookup_name not in self.allowed_lookups:
            lookups.refuse(self, f"be searched with `{lookup_name}`")
        return self.allowed_lookups.get(lookup_name) or super().get_lookup(lookup_name)

    def get_transform(self, lookup_name: str) -> Any:
        lookups.refuse(self, f"be read with `{lookup_name}`")
        return super().get_transform(lookup_name)


class SealedBytes(Sealed[Any, Any], models.BinaryField):
    """Packed hashes that only Python reads. Encrypted whole, they do not even show which words recur."""

    _empty = (None, b"")

    def seal(self, value: bytes, cipher: Cipher) -> bytes:
        return cipher.encrypt(value)

    def unseal(self, stored: bytes, cipher: Cipher) -> bytes:
        return cipher.decrypt(stored)


class _Hash(Sealed[Set, Get]):
    allowed_lookups = lookups.OF_NAMES
    is_hash = True


class _NumberHash(_Hash[Set, Get]):
    _empty = (None, 0)
    _size: int

    def seal(self, value: int, cipher: Cipher) -> int:
        return int.from_bytes(cipher.key_hash(value.to_bytes(self._size, signed=True)), signed=True)

    def unseal(self, stored: int, cipher: Cipher) -> int:
        return int.from_bytes(cipher.unkey_hash(stored.to_bytes(self._size, signed=True)), signed=True)


class Hash32(_NumberHash[int, int], models.IntegerField):
    """A hash of someone's words, which would otherwise confirm a guess at them."""

    _size = 4


class Hash64(_NumberHash[Set, Get], models.BigIntegerField[Set, Get]):
    _size = 8


class HexHash(_Hash[str, str], models.CharField):
    def seal(self, value: str, cipher: Cipher) -> str:
        return cipher.key_hash(bytes.fromhex(value)).hex()

    def unseal(self, stored: str, cipher: Cipher) -> str:
        return cipher.unkey_hash(bytes.fromhex(stored)).hex()


def sealed_fields(model: type[models.Model]) -> list[Sealed[Any, Any]]:
    return [field for field in model._meta.concrete_fields if isinstance(field, Sealed)]
