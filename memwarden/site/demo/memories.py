from dataclasses import replace

from foundation.spaces.word_search import containing
from memory_core.memories.decisions import correct_memory, pin_memory
from memory_core.memories.models import Memory
from memory_core.memories.writing import write_memory
from memory_core.threads.posting import Said, post_messages
from memwarden.site.demo.cast import Demo


def play(demo: Demo) -> None:
    luna = demo.support
    alice, bob = luna.scope("alice"), luna.scope("bob")

    write_memory(luna.actor, alice, "Subscribes to one bag a month.", key="subscription")
    write_memory(luna.actor, alice, "Subscribes to two bags a month.", key="subscription")
    grind = write_memory(luna.actor, alice, "Wants her beans ground.", kind=Memory.Kind.PREFERENCE)
    correct_memory(demo.reviewer, grind, "Wants whole beans, never ground.")
    for allergy in containing(Memory.objects.all(), ["allergic to hazelnuts"], ["text"])[:]:
        pin_memory(demo.reviewer, allergy)

    # One for each kind of review: a write from a key that is not trusted, and a conflict.
    write_memory(replace(luna.actor, trusted_writer=False), bob, "Would like the newsletter every week.")
    turns = [
        Said("user", "My tea club meets on March 3, with 12 guests."),
        Said("assistant", "I will put together a tasting set for twelve."),
        Said("user", "Actually, the tea club is on March 10."),
    ]
    post_messages(luna.actor, bob, thread="tea-club", messages=turns)
