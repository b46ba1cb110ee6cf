from django.utils import translation

from governance.personas.document import PersonaDocument
from governance.policies.document import PolicyDocument
from memwarden.console.personas.forms import labels_of
from memwarden.console.shell.areas import areas


def test_the_console_follows_the_browsers_language_until_another_is_chosen(acme):
    browser, chinese = acme.auditor.browser, {"Accept-Language": "zh-CN,zh;q=0.9"}
    with translation.override("en"):
        assert "没有等待处理的事项" in browser.get("/admin/queue/", headers=chinese).text
        browser.post("/admin/language/", {"language": "en"})
        assert "Nothing is waiting" in browser.get("/admin/queue/", headers=chinese).text


def test_the_sidebar_and_the_fields_of_personas_and_policies_have_chinese_names():
    with translation.override("zh-hans"):
        names = [str(entry.title) for area in areas() for entry in area.menu]
        for label in (labels_of(PersonaDocument) | labels_of(PolicyDocument)).values():
            names += label.split(" › ")
    assert [name for name in names if name.isascii()] == []
