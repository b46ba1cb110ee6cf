import base64
from datetime import timedelta

import pytest
from django.utils import timezone

from foundation.text.tokens import count_tokens
from memory_core.documents.chunking import CHUNK_TOKENS, chunks
from memory_core.documents.reading import read_text


def pdf_saying(text):
    stream = f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    pdf, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(pdf):010} 00000 n \n"
        pdf += f"{number} 0 obj\n{body}\nendobj\n"
    return f"{pdf}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(pdf)}\n%%EOF".encode()


def context(player, **fields):
    answer = player.api.post("/context", subject="alice", query="How many days for returns?", **fields).json()
    return answer | {"text": "\n".join(message["content"] for message in answer["messages"])}


@pytest.mark.parametrize(
    ("source", "file"),
    [
        ("returns.txt", b"\xef\xbb\xbfReturns take 30 days.\r\n"),
        ("returns.md", b"# Help\n\nReturns take 30 days."),
        ("RETURNS.HTML", b"<style>p{}</style><p>Returns take\n <b>30</b> days.</p><script>x()</script>"),
        ("returns.pdf", pdf_saying("Returns take 30 days.")),
    ],
)
def test_each_format_is_read_served_and_cited(acme, source, file):
    assert (
        acme.bot.api.post("/documents", source=source, file=base64.b64encode(file).decode()).status_code
        == 201
    )
    served = context(acme.bot)
    assert "Returns take 30 days." in served["text"]
    assert "x()" not in served["text"]
    assert served["citations"] == [{"source": source, "title": source, "version": 1}]


@pytest.mark.parametrize(
    ("source", "file", "cause"),
    [
        ("a.pdf", b"not a pdf", "damaged"),
        ("a.txt", "ok\n退货".encode("gbk"), "Line 2"),
        ("a.html", b"<p> </p>", "no text"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(acme, source, file, cause):
    response = acme.bot.api.post("/documents", source=source, file=base64.b64encode(file).decode())
    assert response.status_code == 400
    assert cause in response.json()["detail"]


def test_a_new_version_replaces_the_old_at_once_and_the_old_run_keeps_what_it_had(acme):
    api = acme.bot.api
    api.post("/documents", source="returns", text="Returns take 14 days.")
    before = context(acme.bot)
    versions = [
        api.post("/documents", source="returns", text="Returns take 30 days.").json()["version"] for _ in "ab"
    ]

    assert versions == [2, 2]
    assert "30 days" in context(acme.bot)["text"]
    assert "14 days" not in context(acme.bot)["text"]
    assert api.get(f"/runs/{before['run_id']}").json()["messages"] == before["messages"]


def test_expired_removed_and_other_scenes_documents_are_not_served(acme):
    api, yesterday = acme.bot.api, (timezone.now() - timedelta(days=1)).isoformat()
    api.post("/documents", source="a", text="Returns take 14 days.", expires_at=yesterday)
    api.post("/documents", source="b", text="Returns take 20 days.", scene="support")
    gone = api.post("/documents", source="c", text="Returns take 30 days.").json()["id"]
    cited = context(acme.bot)
    assert api.delete(f"/documents/{gone}").status_code == 204

    assert context(acme.bot)["citations"] == []
    assert [each["source"] for each in context(acme.bot, scene="support")["citations"]] == ["b"]
    assert api.get(f"/runs/{cited['run_id']}").json()["redacted"] is True


def test_a_teams_library_is_kept_by_people_and_read_by_its_agents_only(acme):
    shared, outsider = (
        {"source": "a", "text": "Returns take 30 days.", "team": "default"},
        acme.agent_named("x", "other"),
    )
    assert acme.bot.api.post("/documents", **shared).status_code == 403
    document = acme.admin.api.post("/documents", **shared).json()["id"]

    assert context(acme.teammate)["citations"]
    assert context(outsider)["citations"] == []
    assert outsider.api.get(f"/documents/{document}").status_code == 404
    assert acme.bot.api.delete(f"/documents/{document}").status_code == 403


def test_chunks_carry_their_heading_stay_small_and_lose_no_sentence():
    sentences = [f"Fact number {number} is here." for number in range(200)]
    found = chunks(f"# Guide\n## Facts\n{' '.join(sentences)}\n```\n# no heading\n```\n## End\nBye.")

    assert all(chunk.startswith("Guide: Facts\n") for chunk in found[:-1])
    assert found[-1] == "End\nBye."
    assert max(map(count_tokens, found)) <= CHUNK_TOKENS + 10
    assert all(sum(sentence in chunk for chunk in found) == 1 for sentence in [*sentences, "# no heading"])


def test_html_keeps_headings_rows_and_its_declared_encoding():
    page = '<meta charset="gbk"><h2>退货</h2><table><tr><td>天数</td><td>30</td></tr></table>'.encode("gbk")
    assert read_text(page, "html").strip() == "## 退货\n\n天数 | 30"
