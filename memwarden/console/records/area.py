from django.urls import path
from django.utils.translation import gettext_lazy as _

from memwarden.console.records import audit, history, jobs, timeline
from memwarden.console.shell.areas import Area, Group, MenuEntry

AREA = Area(
    urls=[
        path("audit/", audit.AuditLog.as_view(), name="audit_log"),
        path("audit/export/", audit.AuditExport.as_view(), name="audit_export"),
        path("audit/history/", history.HistoryPage.as_view(), name="history"),
        path("agents/<uuid:agent_id>/timeline/", timeline.Timeline.as_view(), name="timeline"),
        path("agents/<uuid:agent_id>/timeline/roll-back/", timeline.RollBack.as_view(), name="roll_back"),
        path("jobs/", jobs.JobsPage.as_view(), name="jobs"),
        path("jobs/retry/", jobs.RetryJobs.as_view(), name="retry_jobs"),
        path("jobs/<uuid:job_id>/retry/", jobs.RetryJobs.as_view(), name="retry_job"),
    ],
    menu=[
        MenuEntry(Group.ACTIVITY, _("Audit log"), "receipt_long", "admin:audit_log", order=80),
        MenuEntry(Group.ACTIVITY, _("Jobs"), "manufacturing", "admin:jobs", order=90),
    ],
)
