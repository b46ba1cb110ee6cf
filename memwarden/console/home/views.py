from typing import Any

from django.utils.translation import gettext_lazy as _

from memwarden.console.shell.pages import Page
from memwarden.console.shell.queue import waiting_for


class Home(Page):
    template_name = "console/home/home.html"
    title = _("Home")

    def context(self) -> dict[str, Any]:
        return {"waiting": waiting_for(self.actor)}
