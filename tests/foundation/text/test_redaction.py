import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foundation.text.redaction import (
    CARD_MARK,
    SECRET_MARK,
    pseudonymise_emails,
    pseudonymise_phones,
    redact,
    redact_counting,
)

FILLER = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4"


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("Use {} for now.", f"sk-proj-{FILLER}"),
        ("我的密钥{}别告诉别人", f"sk-{FILLER}"),
        ("It is {}", f"ghp_{FILLER}"),
        ("id {} in us-east-1", "AKIA" + "IOSFODNN7EXAMPLE"),
        ("Authorization: Bearer {}", FILLER),
        ("jwt {} expired", f"eyJ{FILLER}.{FILLER}.{FILLER}"),
        ("postgres://app:{}@db/main", "s3cret"),
        ("My password is {}.", "swordfish"),
        ("my password is {} and I like tea", "hunter2"),
        ("The password for my bank is {}", "Tr0ub4dor&3"),
        ('{{"password": "{}"}}', "correct horse battery"),
        ("DB_PASSWORD={} ./run", "letmein"),
        ("My PIN is {}.", "4821"),
        ("我的密码是{}，请记住", "abc123456"),
        ("api_key = '{}'", FILLER),
        ("before {} after", "-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----"),
    ],
)
def test_a_secret_is_removed_and_its_sentence_is_kept(sentence, secret):
    assert redact_counting(sentence.format(secret)) == (sentence.format(SECRET_MARK), 1)


@pytest.mark.parametrize(
    ("sentence", "card"),
    [
        ("Charge {}.", "4111 1111 1111 1111"),
        ("Charge {} 12/29", "5555-5555-5555-4444"),
        ("In 2024 {} was mine", "4242424242424242"),
        ("Amex {}", "3782 822463 10005"),
        ("卡号{}谢谢", "６２００００００００００００05"),
        ("My card is {}", "4111 1111 1111 1112"),
    ],
)
def test_a_card_number_is_removed_however_it_is_grouped(sentence, card):
    assert redact(sentence.format(card)) == sentence.format(CARD_MARK)


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password again.",
        "My password is too weak, and the password is expired.",
        "The secret is patience, and the key is consistency.",
        "A password manager helps. Pin the note. The pin is silver.",
        'password = request.form["password"]',
        "Tracking number 1234567890123456 at 1700000000000, pi 3.4111111111111111",
        "A task-management-application-for-teams in Asia",
        "我忘记密码了",
    ],
)
def test_talk_about_secrets_and_other_long_numbers_are_left_alone(text):
    assert redact_counting(text) == (text, 0)


@settings(derandomize=True, max_examples=200)
@given(
    st.lists(st.sampled_from(["password", " is ", "=", "x9y", "4111111111111111", " ", "token: ", FILLER]))
)
def test_redacting_twice_counts_nothing_twice(pieces):
    once = redact(" ".join(pieces))
    assert redact_counting(once) == (once, 0)


def test_a_contact_keeps_its_alias_under_one_key_only():
    first, second = pseudonymise_emails("Ann@example.com|ann@example.com", b"one").text.split("|")
    assert first == second != pseudonymise_emails("ann@example.com", b"two").text
    assert "ann" not in first


@pytest.mark.parametrize("phone", ["+44 20 7946 0958", "(415) 555-0132", "13800138000"])
def test_a_phone_number_gets_an_alias_and_a_date_does_not(phone):
    text, count = pseudonymise_phones(f"打{phone} on 2026-03-10", b"key")
    assert count == 1
    assert phone not in text
    assert text.endswith("] on 2026-03-10")
