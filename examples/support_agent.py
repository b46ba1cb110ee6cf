"""Luna, a support agent, remembers each customer across threads and never mixes them up.

The chat goes through the proxy, so Memwarden must have a language model set.

    pip install ./client
    export MEMWARDEN_KEY=$(memwarden key create --tenant cafe --agent luna)
    export MEMWARDEN_ADMIN_TOKEN=$(memwarden key create --tenant cafe --user owner --role admin)
    python examples/support_agent.py
"""

import os

from memwarden_client import Memwarden
from openai import OpenAI

LUNA = {
    "name": "Luna",
    "description": "The support agent of a small café. Answers in the customer's language.",
    "core_traits": ["warm", "attentive"],
    "linguistic_style": {"tone": "friendly", "sentence_structure": "one or two short sentences"},
}
VISITS = [
    ("alice", "monday", "Hi! My favourite drink is a latte."),
    ("bob", "monday", "Hello. My favourite drink is green tea."),
    ("爱丽丝", "周一", "你好！我最喜欢喝拿铁。"),
    ("鲍勃", "周一", "你好，我最喜欢喝绿茶。"),
    ("alice", "friday", "What is my favourite drink?"),
    ("bob", "friday", "What is my favourite drink?"),
    ("爱丽丝", "周五", "我最喜欢喝什么？"),
    ("鲍勃", "周五", "我最喜欢喝什么？"),
]


def give_persona(admin: Memwarden) -> None:
    """People write a persona and approve it. Nothing that a customer says can change it."""
    if admin.persona(agent="luna").text.startswith("You are Luna"):
        return
    draft = admin.request("POST", "/persona/versions", agent="luna", document=LUNA)
    admin.request("POST", "/persona/approve", agent="luna", version=draft["version"])


def main() -> None:
    with Memwarden(key=os.environ["MEMWARDEN_ADMIN_TOKEN"]) as admin:
        give_persona(admin)
    chat = OpenAI(base_url=f"{admin.url}/v1", api_key=os.environ["MEMWARDEN_KEY"])
    model = chat.models.list().data[0].id
    for customer, day, words in VISITS:
        # Each visit is a conversation of its own: only Memwarden carries anything over.
        reply = chat.chat.completions.create(
            model=model, user=customer, messages=[{"role": "user", "content": words}]
        )
        print(f"{customer} ({day}): {words}\n  Luna: {reply.choices[0].message.content}")


if __name__ == "__main__":
    main()
