import json

import pytest

from memwarden.proxy.exchange import begin
from tests.governance.rules.steps import publish_policy

CARD, KEY, EMAIL = "4111111111111111", "sk-live1234567890abcdefGHIJ", "ann@example.com"
IMAGE = {"type": "image_url", "image_url": {"url": f"https://example.com/{CARD}.png"}}
CALL = {"id": "c1", "type": "function", "function": {"name": "pay", "arguments": f'{{"card": {CARD}}}'}}
MESSAGES = [
    {"role": "system", "content": f"Refer people to help@example.com. Use {KEY}."},
    {"role": "user", "content": [{"type": "text", "text": f"Charge {CARD} and tell {EMAIL}."}, IMAGE]},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": f"Paid with {KEY}."},
]


@pytest.fixture
def sent(acme):
    def under(**privacy):
        if privacy:
            publish_policy(acme, privacy=privacy)
        body = json.dumps({"user": "alice", "messages": MESSAGES}).encode()
        return begin(acme.bot.actor, {}, body, default_model="m").for_model["messages"][1:]

    return under


def test_by_default_the_model_gets_no_secret_or_card_number_and_arguments_stay_json(sent):
    system, user, assistant, tool = sent()
    assert system["content"] == "Refer people to help@example.com. Use [secret removed]."
    assert user["content"] == [
        {"type": "text", "text": f"Charge [card number removed] and tell {EMAIL}."},
        IMAGE,
    ]
    assert json.loads(assistant["tool_calls"][0]["function"]["arguments"]) == {
        "arguments": '{"card": [card number removed]}'
    }
    assert tool == MESSAGES[3] | {"content": "Paid with [secret removed]."}


def test_a_policy_that_pseudonymises_contacts_does_so_for_the_model_except_in_instructions(sent):
    text = json.dumps(sent(pseudonymise_contacts=True))
    assert EMAIL not in text
    assert "help@example.com" in text


def test_a_policy_can_let_the_messages_through_unchanged(sent):
    assert sent(mask_chats=False) == MESSAGES
