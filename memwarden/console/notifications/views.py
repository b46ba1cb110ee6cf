from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import ADMINS
from memwarden.console.shell.forms import Form
from memwarden.console.shell.pages import Action, FormPage
from memwarden.workflows.models import Listener, Notice
from memwarden.workflows.notifications.listeners import add_listener, remove_listener
from memwarden.workflows.notifications.webhooks import secret_of


class ListenerForm(Form):
    address = forms.CharField(
        label=_("Webhook URL or email address"),
        max_length=2000,
        help_text=_("A webhook is called at once. An email address gets one digest a day."),
    )


class Listeners(FormPage):
    roles = ADMINS
    template_name = "console/notifications/listeners.html"
    title = _("Notifications")
    form_class = ListenerForm

    def context(self) -> dict[str, Any]:
        return {"listeners": Listener.objects.order_by("id"), "kinds": Notice.Kind.labels}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        listener = add_listener(self.actor, data["address"])
        if listener.is_webhook:
            return self.render(secret=secret_of(listener), form=ListenerForm())
        return self.done(_("This address will get the digest."), reverse("admin:notifications"))


class Remove(Action):
    roles = ADMINS

    def load(self, listener_id: UUID) -> None:
        self.listener = Listener.objects.get(id=listener_id)

    def perform(self) -> HttpResponseBase:
        remove_listener(self.actor, self.listener)
        return self.done(_("It is told nothing more."), reverse("admin:notifications"))
