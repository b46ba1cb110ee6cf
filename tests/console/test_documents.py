from django.core.files.uploadedfile import SimpleUploadedFile

from memory_core.documents.models import Document


def upload(cast, url, name, content, **fields):
    return cast.reviewer.browser.post(url, {"file": SimpleUploadedFile(name, content), **fields}, follow=True)


def found(cast):
    return [hit["text"] for hit in cast.bot.api.post("/search", query="returns days").json()["results"]]


def test_a_document_is_uploaded_replaced_and_removed(acme):
    upload(
        acme, "/admin/library/upload/", "terms.txt", b"Returns take 14 days.", owner=acme.bot.agent.team_id
    )
    assert found(acme) == ["Returns take 14 days."]

    url = f"/admin/library/{Document.objects.get().id}/"
    page = upload(acme, f"{url}upload/", "terms (1).txt", b"Returns take 30 days.")
    assert "<del>14</del><ins>30</ins>" in page.text
    assert found(acme) == ["Returns take 30 days."]

    acme.reviewer.browser.post(f"{url}remove/")
    assert found(acme) == []


def test_a_broken_file_gets_a_reason_and_stores_nothing(acme):
    page = upload(acme, "/admin/library/upload/", "terms.pdf", b"not a PDF", owner=acme.bot.agent.id)
    assert "PDF" in str(page.context["form"].errors)
    assert not Document.objects.exists()
