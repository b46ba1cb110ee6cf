"""The field types for anything that a person may have said. Erasure, export and encryption go by them."""

import json
from typing import Any

import orjson
from django.db import models
from django.dispatch import Signal

from foundation.encryption import lookups
from foundation.encryption.cipher import Cipher, as_text, from_text
from foundation.encryption.fields import Sealed


class PersonalText(Sealed[str, str], models.TextField[str, str]):
    """The database can tell only whether it is blank. Find words in it with `word_search.containing`."""

    erased_value = ""

    def seal(self, value: str, cipher: Cipher) -> str:
        return as_text(cipher.encrypt(value.encode()))

    def unseal(self, stored: str, cipher: Cipher) -> str:
        return cipher.decrypt(from_text(stored)).decode()


class PersonalName(PersonalText):
    """What a row is looked up by. The database can also tell which are equal, even when encrypted."""

    allowed_lookups = lookups.OF_NAMES

    def seal(self, value: str, cipher: Cipher) -> str:
        return as_text(cipher.encrypt_repeatably(value.encode()))

    def unseal(self, stored: str, cipher: Cipher) -> str:
        return cipher.decrypt_repeatable(from_text(stored)).decode()


class PersonalJSON(Sealed[Any, Any], models.JSONField):
    """Declare it with `null=True`."""

    erased_value = None
    _empty = (None,)

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        """jsonb writes 1e30 out in full. `json` would read that as a whole number too large to export."""
        return None if value is None else orjson.loads(value)

    def seal(self, value: Any, cipher: Cipher) -> str:
        written = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        return as_text(cipher.encrypt(written.encode()))

    def unseal(self, stored: str, cipher: Cipher) -> Any:
        return json.loads(cipher.decrypt(from_text(stored)).decode())


def personal_fields(model: type[models.Model]) -> list[Any]:
    return [field for field in model._meta.concrete_fields if isinstance(field, PersonalText | PersonalJSON)]


# Sent inside the transaction with `space` and the forgotten `sentences`; with neither for an erasure.
words_withdrawn = Signal()
