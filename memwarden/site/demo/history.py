"""Four weeks of answers and verdicts before anything else happens, so that Home's charts have days."""

from datetime import timedelta
from itertools import cycle

from django.utils import timezone

from governance.feedback.recording import record_feedback
from governance.runs.models import Outcome, Run
from memory_core.memories.writing import write_memory
from memwarden.serving.context import assemble_context
from memwarden.serving.outcomes import record_outcome
from memwarden.site.demo.cast import Demo

# The subject, their question, and the reply.
ASKED = [
    ("erik", "Which beans do I subscribe to?", "You get the Harbour blend."),
    ("erik", "How do I brew my coffee?", "With a French press, so a coarse grind suits you."),
    ("farah", "Are you open on Sundays?", "The roastery is closed on Sundays."),
    ("erik", "Where is my coffee delivered?", "To your office."),
    ("farah", "Do you sell gift cards?", "Yes, from 200 kroner."),
]
KNOWN = {
    "beans": "Subscribes to the Harbour blend beans.",
    "brewing": "Brews coffee with a French press.",
    "delivery": "Has the coffee delivered to the office.",
}


def play(demo: Demo) -> None:
    luna, asked = demo.support, cycle(enumerate(ASKED * 3))
    for key, text in KNOWN.items():
        write_memory(luna.actor, luna.scope("erik"), text, key=key)
    for days_ago in range(28, 0, -3):
        when = timezone.now() - timedelta(days=days_ago)
        for _ in range(2 + days_ago % 4):
            number, (subject, query, reply) = next(asked)
            run = assemble_context(luna.actor, luna.scope(subject), query=query).run
            record_outcome(luna.actor, run, output=reply, model="demo-model")
            verdict = "rejected" if number % 4 == 2 else "approved"
            record_feedback(luna.actor, run, person="maya", role="reviewer", verdict=verdict, given_at=when)
            # No caller may say when a run took place.
            Run.objects.filter(id=run.id).update(created_at=when)
            Outcome.objects.filter(run=run).update(created_at=when)
    write_memory(luna.actor, luna.scope("erik"), "Has the coffee delivered at home.", key="delivery")
