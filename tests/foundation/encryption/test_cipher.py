import random

import pytest

from foundation.encryption import wrapping
from foundation.encryption.cipher import Cipher, Unreadable

ONE, OTHER = Cipher(b"1" * 32), Cipher(b"2" * 32)


def test_text_never_encrypts_the_same_twice_and_a_name_always_does():
    assert ONE.encrypt(b"sushi") != ONE.encrypt(b"sushi")
    assert (
        ONE.encrypt_repeatably(b"ann") == ONE.encrypt_repeatably(b"ann") != OTHER.encrypt_repeatably(b"ann")
    )


@pytest.mark.parametrize(
    ("encrypt", "decrypt"),
    [(Cipher.encrypt, Cipher.decrypt), (Cipher.encrypt_repeatably, Cipher.decrypt_repeatable)],
)
def test_a_changed_or_cut_ciphertext_or_another_key_is_refused(encrypt, decrypt):
    sealed = encrypt(ONE, b"sushi")
    assert sealed.startswith(ONE.id)
    assert decrypt(ONE, sealed) == b"sushi"
    flipped = [sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :] for at in range(len(sealed))]
    for damaged in [*flipped, *(sealed[:at] for at in range(len(sealed))), encrypt(OTHER, b"sushi")]:
        with pytest.raises(Unreadable):
            decrypt(ONE, damaged)


@pytest.mark.parametrize("size", [4, 8, 12, 16])
def test_a_keyed_hash_keeps_its_size_depends_on_the_key_and_can_be_undone(size):
    draw = random.Random(size)
    for hashed in (draw.randbytes(size) for _ in range(200)):
        keyed = ONE.key_hash(hashed)
        assert len({hashed, keyed, OTHER.key_hash(hashed)}) == 3
        assert (len(keyed), ONE.unkey_hash(keyed)) == (size, hashed)


@pytest.mark.parametrize("written", ["hunter2", "c2hvcnQ=", "钥匙", "A" * 43])
def test_a_malformed_key_is_refused_without_being_quoted(monkeypatch, written):
    monkeypatch.setenv(wrapping.VARIABLE, f"{wrapping.new_operator_key()},{written}")
    with pytest.raises(wrapping.Locked, match="32 bytes in base64") as refusal:
        wrapping.operator_keys()
    assert written not in str(refusal.value)
