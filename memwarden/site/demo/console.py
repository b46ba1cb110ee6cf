"""What Home, the runs and the receipts have to show: a long thread, a new model, an erasure, an import."""

from foundation.spaces.scope import Subject
from governance.feedback.recording import record_feedback
from memory_core.threads.posting import Said, post_messages
from memwarden.serving.context import assemble_context
from memwarden.serving.outcomes import record_outcome
from memwarden.site.demo.cast import Demo
from memwarden.workflows.erasure import erase_subject
from memwarden.workflows.importing.reading import read_batches
from memwarden.workflows.importing.uploads import start_import

WHOLESALE = [
    ("I run a café in Tromsø with twenty seats.", "Welcome! How much coffee do you go through?"),
    ("We use about twelve kilos of espresso beans a week.", "That qualifies for our wholesale price."),
    ("I prefer a dark roast for milk drinks.", "The Harbour blend holds up well in milk."),
    ("Is there something lighter for filter?", "The Huila single origin is bright and clean."),
    ("Can you deliver on Fridays?", "We roast on Thursdays and ship the next morning."),
    ("We are closed in July.", "Standing orders can be paused for a month."),
    ("Do the bags have a valve?", "Yes, and the roasting date is on the back."),
    ("How long do the beans keep?", "They are at their best for six weeks."),
    ("Could you train my baristas?", "We hold a course on the first Monday of the month."),
    ("Charge my card 4111 1111 1111 1111.", "Please pay on the checkout page, never in the chat."),
]
QUESTION = "Which beans should I order for milk drinks?"
# The model, its reply, and what the reviewer made of it.
ANSWERS = [
    ("demo-model", "The Harbour blend: a dark roast that holds up in milk.", "approved"),
    ("demo-model-mini", "Beans are great in milk!!! Buy any of them!!!", "rejected"),
]
EARLIER_CHAT = b'[{"role": "user", "content": "I drink my coffee black."}]'


def play(demo: Demo) -> None:
    luna = demo.support
    turns = [said for asked, told in WHOLESALE for said in (Said("user", asked), Said("assistant", told))]
    post_messages(luna.actor, luna.scope("carla"), thread="wholesale", messages=turns)
    post_messages(
        luna.actor, luna.scope("dmitri"), thread="leaving", messages=[Said("user", "I like mocha.")]
    )
    start_import(demo.admin, luna.agent, read_batches(EARLIER_CHAT, subject="gus"))
    demo.run_jobs()
    erase_subject(demo.admin, Subject("dmitri"))
    for model, reply, verdict in ANSWERS:
        run = assemble_context(luna.actor, luna.scope("carla"), query=QUESTION, budget=520).run
        record_outcome(luna.actor, run, output=reply, model=model)
        record_feedback(luna.actor, run, person="editor", role="reviewer", verdict=verdict)
