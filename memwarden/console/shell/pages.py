"""The three kinds of view: a page, a page with a form, and a button's action."""

from collections.abc import Sequence
from typing import Any, ClassVar

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views import View
from django_stubs_ext import StrOrPromise

from foundation.access.actors import ADMINS, PEOPLE, REVIEWERS, Actor, Role
from foundation.audit.log import audit, change
from foundation.errors import Forbidden, NotFound, Refusal
from foundation.tenants.models import Membership
from memwarden.console.shell.access import actor_of, memberships_of
from memwarden.console.shell.areas import Group, areas

Crumb = tuple[StrOrPromise, str]


def frame(request: HttpRequest, crumbs: Sequence[Crumb] = ()) -> dict[str, Any]:
    """What every template gets: the actor, the tenants and the sidebar."""
    actor = actor_of(request)
    entries = sorted(
        (entry for area in areas() for entry in area.menu if actor.role in entry.roles),
        key=lambda entry: entry.order,
    )
    urls = {entry.url_name: reverse(entry.url_name) for entry in entries}
    places = [crumbs[0][1], request.path] if crumbs else [request.path]
    home = reverse("admin:index")
    around = [url for url in urls.values() if any(p.startswith(url) for p in places) and url != home]
    return {
        "actor": actor,
        "is_admin": actor.role in ADMINS,
        "can_review": actor.role in REVIEWERS,
        "memberships": memberships_of(request),
        "menu": [
            (group.label, [(entry, urls[entry.url_name]) for entry in entries if entry.group == group])
            for group in Group
        ],
        "menu_url": max(around, key=len, default=request.path),
        "crumbs": crumbs,
    }


class ConsoleView(View):
    # Who may open it. What they may change is for the action function to say.
    roles: ClassVar[frozenset[Role]] = PEOPLE

    @property
    def actor(self) -> Actor:
        return actor_of(self.request)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.actor.require(self.roles)
        self.load(**kwargs)
        return super().dispatch(request, *args, **kwargs)

    def load(self, *args: Any, **kwargs: Any) -> None:
        """Fetches what the URL names, given its arguments. A row that `get()` does not find is a 404."""

    def done(self, notice: StrOrPromise, url: str = "") -> HttpResponseRedirect:
        """Says what happened and goes to `url`, or else back to where the form was."""
        messages.success(self.request, str(notice))
        return HttpResponseRedirect(url or self.back())

    def back(self) -> str:
        for url in (self.request.POST.get("next"), self.request.headers.get("Referer")):
            if url and url_has_allowed_host_and_scheme(url, {self.request.get_host()}):
                return url
        return reverse("admin:index")


class Page(ConsoleView):
    template_name: str
    title: StrOrPromise = ""
    # The pages above this one. The first also marks the sidebar's entry.
    crumbs: Sequence[Crumb] = ()

    def context(self) -> dict[str, Any]:
        return {}

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return self.render()

    def render(self, *, status: int = 200, **extra: Any) -> TemplateResponse:
        context = self.context() | extra
        context = frame(self.request, self.crumbs) | {"title": self.title, "view": self} | context
        return TemplateResponse(self.request, self.template_name, context, status=status)


class FormPage(Page):
    """`perform` calls an action function. If that refuses, the form comes back as typed, saying why."""

    template_name = "console/form_page.html"
    form_class: type[BaseForm]
    intro: StrOrPromise = ""
    submit_label: StrOrPromise = _("Save")
    submit_tone = "primary"
    # Who is shown the button of the plain form page.
    writers: ClassVar[frozenset[Role]] = REVIEWERS

    def form_arguments(self) -> dict[str, Any]:
        """Further keyword arguments for the form, such as `initial`."""
        return {}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        """Ends in `self.done(…)`, or in `self.render(…)` to show a result beside the form."""
        raise NotImplementedError

    @property
    def pressed(self) -> str:
        """The `do` of the button that sent the form."""
        return self.request.POST.get("do", "")

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        self.form = self.form_class(**self.form_arguments())
        return self.render()

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        self.form = self.form_class(data=request.POST, files=request.FILES, **self.form_arguments())
        if self.form.is_valid():
            try:
                return self.perform(self.form.cleaned_data)
            except (Forbidden, NotFound) as refusal:
                if not refusal.field:
                    raise
                return self.refused(refusal)
            except Refusal as refusal:
                return self.refused(refusal)
        return self.render()

    def refused(self, refusal: Refusal) -> HttpResponseBase:
        field = self.form.fields.get(refusal.field)
        self.form.add_error(refusal.field if field and not field.widget.is_hidden else None, refusal.detail)
        self.load(**self.kwargs)  # The refused change may have touched the rows in memory.
        return self.render(refusal=refusal, status=403 if isinstance(refusal, Forbidden) else 200)

    def render(self, *, status: int = 200, **extra: Any) -> TemplateResponse:
        return super().render(status=status, **{"form": self.form} | extra)


class Action(ConsoleView):
    """The target of a button. A refusal becomes a message on the page that had the button."""

    def perform(self) -> HttpResponseBase:
        raise NotImplementedError

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            return self.perform()
        except (Forbidden, NotFound):
            raise
        except Refusal as refusal:
            messages.error(request, refusal.detail)
            return HttpResponseRedirect(self.back())


class PasswordPage(FormPage):
    title = _("Change password")
    submit_label = _("Change password")
    form_class = PasswordChangeForm
    writers = PEOPLE

    def form_arguments(self) -> dict[str, Any]:
        return {"user": self.request.user}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        assert isinstance(self.form, PasswordChangeForm)
        with change(self.actor, PEOPLE):
            update_session_auth_hash(self.request, self.form.save())
            audit(self.actor, "member.password_set", Membership.objects.get(user=self.actor.user_id))
        return self.done(_("Your password is changed."), reverse("admin:index"))
