from django.urls import path
from django.utils.translation import gettext_lazy as _

from memory_core.documents.models import Chunk, Document, DocumentVersion
from memwarden.console.documents import views
from memwarden.console.shell.areas import Area, Group, MenuEntry

AREA = Area(
    urls=[
        path("library/upload/", views.Upload.as_view(), name="upload_document"),
        path("library/<uuid:document_id>/", views.DocumentPage.as_view(), name="document"),
        path("library/<uuid:document_id>/upload/", views.UploadVersion.as_view(), name="upload_version"),
        path("library/<uuid:document_id>/remove/", views.Remove.as_view(), name="remove_document"),
        path("library/chunks/<uuid:chunk_id>/", views.ChunkInItsDocument.as_view(), name="chunk"),
    ],
    menu=[
        MenuEntry(Group.MEMORY, _("Documents"), "description", "admin:documents_documentversion_changelist")
    ],
    lists={DocumentVersion: views.Library},
    pages={Document: "admin:document", Chunk: "admin:chunk"},
)
