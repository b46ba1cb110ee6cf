from django.urls import path
from pydantic import BaseModel

from foundation.access.actors import EVERYONE, Actor
from foundation.jobs.queue import job_counts
from memwarden.api.endpoint import Endpoint, operation


class JobCounts(BaseModel):
    pending_jobs: int
    failed_jobs: int


class Status(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor) -> JobCounts:
        """The tenant's background work. Jobs that wait for an idle timer are not counted as pending."""
        return JobCounts(**job_counts())


urlpatterns = [path("status", Status.as_view())]
