from typing import Any

from django.http import HttpResponseBase
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from foundation.access.actors import ADMINS
from foundation.errors import Conflict
from foundation.jobs.models import Job
from foundation.jobs.queue import job_counts, retry_job
from memwarden.console.shell.forms import Narrowing, agent_field
from memwarden.console.shell.pages import Action, Page
from memwarden.console.shell.paging import paged

# By a word in the job's kind.
WORK = {
    "memories": _("Keeping memories up to date"),
    "topics": _("Filing memories into topics"),
    "profile": _("Writing a profile"),
    "summar": _("Summarising a thread"),
    "search": _("Indexing for search"),
    "feedback": _("Learning rules from feedback"),
    "edits": _("Learning rules from feedback"),
    "habits": _("Learning rules from feedback"),
    "rules": _("Checking the rules"),
    "drift": _("Watching for drift"),
    "rollouts": _("Measuring rollouts"),
    "purge": _("Removing an erased subject"),
    "retention": _("Applying retention"),
    "import": _("Importing a file"),
    "rebuild": _("Rebuilding under a new prompt"),
    "webhook": _("Calling a webhook"),
    "digest": _("Sending the daily digest"),
}


def _work_of(job: Job) -> StrOrPromise:
    return next((words for word, words in WORK.items() if word in job.kind), _("Housekeeping"))


class JobFilter(Narrowing):
    agent = agent_field(required=False)


class JobsPage(Page):
    template_name = "console/records/jobs.html"
    title = _("Jobs")

    def context(self) -> dict[str, Any]:
        troubled = Job.objects.exclude(error="").select_related("space").order_by("status", "-id")
        narrowing = JobFilter(self.request.GET)
        if agent := narrowing.chosen("agent"):
            troubled = troubled.filter(space__agent=agent)
        sheet = paged(self.request, troubled)
        rows = [(job, _work_of(job)) for job in sheet.rows]
        return job_counts() | {"narrowing": narrowing, "sheet": sheet, "rows": rows}


class RetryJobs(Action):
    """The job that the URL names, or else all that have failed."""

    roles = ADMINS

    def load(self, **url: Any) -> None:
        failed = Job.objects.filter(status=Job.Status.FAILED).select_related("space")
        self.jobs = [Job.objects.get(id=url["job_id"])] if url else list(failed)

    def perform(self) -> HttpResponseBase:
        if not self.jobs:
            raise Conflict(str(_("No job has failed.")))
        for job in self.jobs:
            retry_job(self.actor, job)
        return self.done(_("Queued again: %d") % len(self.jobs))
