"""A tenant arrives as it was: every table, every id."""

from collections.abc import Iterable
from uuid import UUID

import pgtrigger
from django.db import transaction
from django.db.models import Q, QuerySet

from foundation.access.actors import SYSTEM, Actor
from foundation.audit.log import audit, change, first_broken_entry
from foundation.errors import Conflict, Invalid
from foundation.spaces.models import Space, SpaceRecord
from foundation.tenants.current import use_tenant
from foundation.tenants.models import Tenant, User
from foundation.validation import validate
from memwarden.workflows import ledger
from memwarden.workflows.export import exported_models, key_of
from memwarden.workflows.loading.file import ExportFile, Row
from memwarden.workflows.loading.rows import insert_rows, refuse_unknown_tables
from memwarden.workflows.purging import purge_unfinished
from memwarden.workflows.reapplying import reapply


def load_tenant(export: ExportFile, slug: str | None) -> tuple[UUID, QuerySet[Space]]:
    row = export.value("tenant")
    tenant = Tenant(**row | {"id": UUID(row["id"]), "slug": slug or row["slug"]})
    validate(tenant)
    if Tenant.objects.filter(Q(slug=tenant.slug) | Q(id=tenant.id)).exists():
        raise Conflict("This installation already has that tenant, or one of its name.", field="tenant")
    # An erased subject's runs and generations come too, without their words.
    for_erased = [
        f"{model._meta.label}:live_space_only"
        for model in exported_models()
        if issubclass(model, SpaceRecord) and model.outlives_erasure
    ]
    with use_tenant(tenant.id):
        # The savepoint lets pgtrigger tidy up after a row that the database refuses.
        with pgtrigger.ignore(*for_erased), transaction.atomic():
            tenant.save(force_insert=True)  # pgtrigger's setting rides on a statement, and COPY is none.
            _load_people(export.rows("people"), tenant.slug)
            for model in exported_models():
                insert_rows(model, export.rows(key_of(model)))
        refuse_unknown_tables(export, "tenant", "people")
        if first_broken_entry():
            raise Invalid("The export's audit log does not verify.", field="file")
        with change(system := Actor.system(), SYSTEM):
            audit(system, "tenant.imported", tenant)
        reapply(ledger.read())
        purge_unfinished()
        return tenant.id, Space.objects.all()


def _load_people(people: Iterable[Row], tenant: str) -> None:
    """A namesake here is someone else, and must not inherit the membership."""
    for person in people:
        if not User.objects.filter(id=person["id"]).exists():
            user = User(**person)
            while User.objects.filter(username=user.username).exists():
                user.username += f"@{tenant}"
            user.set_unusable_password()
            user.save(force_insert=True)
