from django.urls import path
from django.utils.translation import gettext_lazy as _

from memory_core.memories.models import Memory
from memwarden.console.memories import lists, queues, views
from memwarden.console.shell.areas import Area, Group, MenuEntry, Queue, SubjectTab

AREA = Area(
    urls=[
        path("memories/<uuid:memory_id>/", views.MemoryPage.as_view(), name="memory"),
        path("memories/<uuid:memory_id>/correct/", views.CorrectMemory.as_view(), name="correct_memory"),
        path("memories/<uuid:memory_id>/forget/", views.ForgetMemory.as_view(), name="forget_memory"),
        path("memories/<uuid:memory_id>/decide/", views.DecideOnMemory.as_view(), name="decide_memory"),
        path("subjects/<uuid:space_id>/memories/", lists.SubjectMemories.as_view(), name="subject_memories"),
        path("subjects/<uuid:space_id>/memories/add/", views.AddMemory.as_view(), name="add_memory"),
    ],
    menu=[MenuEntry(Group.MEMORY, _("Memories"), "psychology", "admin:memories_memory_changelist", order=20)],
    lists={Memory: lists.MemoryList},
    pages={Memory: "admin:memory"},
    queues=[
        Queue("memories", _("Held memory"), queues.held_memories, queues.describe, queues.decide),
        Queue("conflicts", _("Conflict"), queues.conflicts, queues.describe, queues.decide),
    ],
    subject_tabs=[SubjectTab(_("Memories"), "admin:subject_memories", order=20)],
)
