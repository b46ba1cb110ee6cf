from memwarden.serving.context import assemble_context
from memwarden.serving.outcomes import record_outcome
from memwarden.site.demo.cast import Demo

# Subject, thread, query, and the reply.
TURNS = [
    ("alice", "moving", "What should I order to drink?", "An oat milk latte with the Harbour blend."),
    ("alice", "returns", "Can I return an unopened bag?", "Yes, within 30 days, for a full refund."),
    ("bob", "gift", "How do I brew my green tea?", "Steep 4 grams at 70 degrees for one minute."),
    ("小雨", "乌龙茶", "我平时喜欢喝什么？", "你喜欢乌龙茶，而且不喜欢太甜。"),
]


def play(demo: Demo) -> None:
    luna = demo.support
    for subject, thread, query, reply in TURNS:
        versions = {"workflow": "support-3", "prompt": "2"}
        context = assemble_context(
            luna.actor, luna.scope(subject), query=query, thread=thread, caller_versions=versions
        )
        record_outcome(luna.actor, context.run, output=reply, model="demo-model", params={"temperature": 0.3})
