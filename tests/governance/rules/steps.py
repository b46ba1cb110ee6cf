"""What the tests of rules do again and again, through REST."""

from governance.authored import lifecycle
from governance.policies.models import Policy

NEWS = [
    "Your order has shipped and arrives Monday.",
    "The invoice is attached below.",
    "We reset everything this morning.",
    "Our office is closed on Friday.",
    "The meeting moved to room four.",
]


def give(player, **fields):
    body = {"actor": "ann", "actor_role": "reviewer", "verdict": "rejected"} | fields
    response = player.api.post("/feedback", **body)
    assert response.status_code == 201, response.content
    return response.json()


def comment(player, text, count=4, start=0, **fields):
    """Two people say the same, each time on another draft."""
    for number in range(start, start + count):
        give(
            player,
            **{"actor": ["ann", "ben"][number % 2], "draft": f"Draft {number}", "comment": text} | fields,
        )


def edit(player, draft, final, count=4, start=0, **fields):
    """`draft` and `final` are templates for a piece of news."""
    for number in range(start, start + count):
        news = NEWS[number] if number < len(NEWS) else f"Ticket {number} is now item{number}."
        texts = {"draft": draft.format(news), "final": final.format(news)}
        give(player, **{"actor": ["ann", "ben"][number % 2], "verdict": "edited"} | texts | fields)


def rules_of(cast, **query):
    return cast.admin.api.get("/rules", **query).json()["results"]


def only_rule(cast, **query):
    [rule] = rules_of(cast, **query)
    return rule


def step(player, rule, name, **fields):
    return player.api.post(f"/rules/{rule['id']}/{name}", **{"revision": rule["revision"]} | fields)


def done(response):
    assert response.status_code in (200, 201), response.content
    return response.json()


def live_rule(cast, text, percent=100, **fields):
    """Proposed by the reviewer and approved by the admin, below the threshold."""
    rule = done(cast.reviewer.api.post("/rules", **{"agent": "bot", "text": text} | fields))
    return done(step(cast.admin, rule, "approve", reason="House style", percent=percent or None))


def context(player, subject=None, **fields):
    return done(player.api.post("/context", subject=subject, query="What is new?", **fields))


def served(player, subject=None, **fields):
    return [rule["text"] for rule in context(player, subject, **fields)["rules"]]


def publish_policy(cast, **sections):
    policy = Policy.objects.get(agent=cast.bot.agent)
    lifecycle.approve(cast.admin.actor, policy, lifecycle.draft(cast.admin.actor, policy, sections).number)
