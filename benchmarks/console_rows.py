"""Grows the demo into a large tenant, by copying its rows over 90 days. Needs Django set up."""

from datetime import timedelta
from itertools import cycle

from django.db import connection
from django.utils import timezone

from foundation.audit.models import AuditEntry
from foundation.compiled import insert_all
from foundation.tenants.current import use_tenant
from foundation.tenants.models import Tenant
from memory_core.memories.models import Memory
from memwarden.site.demo import TENANT

SUBJECTS, MESSAGES, RUNS, MEMORIES = 2000, 1_000_000, 100_000, 100_000
RUNS_PER_VERDICT, MEMORIES_PER_DECISION = 5, 5
VERDICTS = RUNS // RUNS_PER_VERDICT
FIRST_DAY = timezone.now() - timedelta(days=90, hours=1)

# `n` counts the copies. Each copies a row `one` of the demo.
COPY = """
    WITH demo AS (SELECT *, row_number() OVER (ORDER BY id) - 1 AS place, count(*) OVER () AS many
        FROM {table} WHERE {model})
    INSERT INTO {table} ({columns}) SELECT {values} FROM generate_series(1, {count}) AS n
        JOIN demo one ON one.place = n % (SELECT max(many) FROM demo) ORDER BY n
"""


def _time(count, n="n"):
    return f"(timestamptz '{FIRST_DAY}' + interval '90 days' * ({n}::float / {count}))"


def _id(table, count, n="n"):
    """In order of time, as real ids are, and such that another table's copies can name it."""
    milliseconds = f"{int(FIRST_DAY.timestamp() * 1000)} + {n}::bigint * {90 * 86_400_000 // count}"
    return f"(lpad(to_hex({milliseconds}), 12, '0') || left(md5('{table}' || {n}), 20))::uuid"


def _of_subject(table, n="n"):
    return _id(table, SUBJECTS, f"(1 + {n} % {SUBJECTS})")


JUDGED = f"(n * {RUNS_PER_VERDICT})"
SPACE, THREAD = {"space_id": _of_subject("spaces_space")}, {"thread_id": _of_subject("threads_thread")}
JUDGED_SPACE = {"space_id": _of_subject("spaces_space", JUDGED)}
MEMORY, GENERATION = _id("memories_memory", MEMORIES), _id("prompts_registry_generation", MEMORIES)
MESSAGE = _id("threads_message", MESSAGES)
LUNAS = "agent_id = (SELECT id FROM tenants_agent WHERE slug = 'luna')"
ALICES = "space_id IN (SELECT id FROM spaces_space WHERE subject = 'alice')"
GROWTH = [
    ("spaces_space", "subject = 'alice'", SUBJECTS, {"subject": "'copy-' || n"}),
    ("threads_thread", ALICES, SUBJECTS, {"space_id": _id("spaces_space", SUBJECTS)}),
    (
        "threads_message",
        "external_id = ''",
        MESSAGES,
        SPACE | THREAD | {"seq": "n", "position": f"n / {SUBJECTS}"},
    ),
    ("runs_run", LUNAS, RUNS, SPACE | THREAD | {"unit": SPACE["space_id"]}),
    (
        "runs_outcome",
        f"run_id IN (SELECT id FROM runs_run WHERE {LUNAS})",
        RUNS,
        SPACE | {"run_id": _id("runs_run", RUNS)},
    ),
    (
        "feedback_feedback",
        LUNAS,
        VERDICTS,
        JUDGED_SPACE | {"run_id": _id("runs_run", RUNS, JUDGED), "draft_key": "md5(n::text)"},
    ),
    (
        "rules_evidence",
        f"feedback_id IN (SELECT id FROM feedback_feedback WHERE {LUNAS}) AND rule_id IN "
        "(SELECT head_id FROM rules_ruleversion WHERE level = 'agent')",
        VERDICTS,
        JUDGED_SPACE | {"feedback_id": _id("feedback_feedback", VERDICTS)},
    ),
    ("prompts_registry_generation", f"{LUNAS} AND NOT trial", MEMORIES, SPACE | {"model": "'some-model'"}),
    (
        "memories_memory",
        "status != 'candidate'",  # Reviewers keep up with their queue.
        MEMORIES,
        SPACE
        | {"seq": "n", "generation_id": GENERATION, "superseded_by_id": "NULL", "conflicts_with_id": "NULL"},
    ),
    ("memories_source", "true", MEMORIES, SPACE | {"memory_id": MEMORY, "message_id": MESSAGE}),
    (
        "prompts_registry_derivation",
        "source_kind = 'message' AND output_kind = 'memory'",
        MEMORIES,
        SPACE | {"source_id": MESSAGE, "output_id": MEMORY, "generation_id": GENERATION},
    ),
]


def grow():
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")  # Checking each copy takes most of the time.
        for table, model, count, changes in GROWTH:
            described = connection.introspection.get_table_description(cursor, table)
            changed = {"id": _id(table, count), "created_at": _time(count)} | changes
            values = ", ".join(changed.get(column.name, f'one."{column.name}"') for column in described)
            names = ", ".join(f'"{column.name}"' for column in described)
            cursor.execute(COPY.format(table=table, model=model, count=count, columns=names, values=values))
        _audit_decisions_on_memories()
        cursor.execute("RESET session_replication_role")
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")


def _audit_decisions_on_memories():
    """Not in SQL, so that the chain of hashes stays whole."""
    tenant = Tenant.objects.get(slug=TENANT)
    with use_tenant(tenant.id):
        copied = ("tenant_id", "role", "user_id", "action", "target_kind", "agent_id", "details")
        models = AuditEntry.objects.filter(action__startswith="memory.").values(*copied)
        memories = Memory.objects.order_by("id").values_list("id", "created_at")[
            :MEMORIES:MEMORIES_PER_DECISION
        ]
        entries = []
        for (memory_id, when), model in zip(memories, cycle(models)):
            tenant.audit_count += 1
            entry = AuditEntry(**model, number=tenant.audit_count, target_id=memory_id, created_at=when)
            entry.hash = tenant.audit_head = entry.hash_after(tenant.audit_head)
            entries.append(entry)
        insert_all(entries)
    tenant.save(update_fields=["audit_count", "audit_head"])
