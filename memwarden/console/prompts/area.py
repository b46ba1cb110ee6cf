from django.urls import path
from django.utils.translation import gettext_lazy as _

from memory_core.profiles.models import Profile, ProfileVersion
from memory_core.topics.models import TopicVersion
from memwarden.console.prompts import bindings, editor, generations, lineage, profiles, topics
from memwarden.console.shell.areas import Area, Group, MenuEntry, Queue, SubjectTab
from prompts_registry.models import Generation, Prompt

_PROMPT, _SUBJECT = "prompts/<uuid:prompt_id>/", "subjects/<uuid:space_id>/"

AREA = Area(
    urls=[
        path("prompts/", bindings.InForce.as_view(), name="prompts_in_force"),
        path("prompts/new/", editor.NewPrompt.as_view(), name="add_prompt"),
        path("prompts/rebuilds/", bindings.Rebuilds.as_view(), name="rebuilds"),
        path("prompts/rebuild/", bindings.Rebuild.as_view(), name="rebuild"),
        path("prompts/for/<uuid:agent_id>/", bindings.Why.as_view(), name="agent_prompts"),
        path(_PROMPT, editor.EditPrompt.as_view(), name="prompt"),
        path(f"{_PROMPT}versions/<int:number>/", editor.PromptVersionPage.as_view(), name="prompt_version"),
        path(f"{_PROMPT}archive/", editor.Archive.as_view(), name="archive_prompt"),
        path(f"{_PROMPT}restore/", editor.Restore.as_view(), name="restore_prompt"),
        path(f"{_PROMPT}bind/", bindings.Bind.as_view(), name="bind_prompt"),
        path("bindings/<uuid:binding_id>/remove/", bindings.Unbind.as_view(), name="unbind_prompt"),
        path("generations/<uuid:generation_id>/", generations.GenerationPage.as_view(), name="generation"),
        path("lineage/<str:kind>/<uuid:item_id>/", lineage.LineagePage.as_view(), name="lineage"),
        path(f"{_SUBJECT}profile/", profiles.ProfileTab.as_view(), name="subject_profile"),
        path(f"{_SUBJECT}topics/", topics.TopicsTab.as_view(), name="subject_topics"),
        path(f"{_SUBJECT}consolidate/", topics.Consolidate.as_view(), name="consolidate"),
        path("topics/<uuid:version_id>/", topics.TopicPage.as_view(), name="topic_version"),
        path("profiles/<uuid:profile_id>/", profiles.ProfileHome.as_view(), name="profile"),
        path("profiles/versions/<uuid:version_id>/", profiles.VersionPage.as_view(), name="profile_version"),
        path(
            "profiles/versions/<uuid:version_id>/markdown/", profiles.Download.as_view(), name="profile_file"
        ),
    ],
    menu=[
        MenuEntry(Group.BEHAVIOUR, _("Prompts"), "edit_note", "admin:prompts_in_force", order=60),
        MenuEntry(
            Group.ACTIVITY, _("Generations"), "account_tree", "admin:prompts_registry_generation_changelist"
        ),
    ],
    lists={Generation: generations.GenerationList},
    queues=[Queue("doctrines", _("Doctrine"), profiles.waiting, profiles.describe, profiles.decide)],
    subject_tabs=[
        SubjectTab(_("Profile"), "admin:subject_profile", order=10),
        SubjectTab(_("Topics"), "admin:subject_topics", order=15),
    ],
    pages={
        Prompt: "admin:prompt",
        Generation: "admin:generation",
        TopicVersion: "admin:topic_version",
        Profile: "admin:profile",
        ProfileVersion: "admin:profile_version",
    },
)
