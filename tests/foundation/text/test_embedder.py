import numpy as np
import pytest

from foundation.text.embedder import EmbedderUnavailable, current_embedder, download


@pytest.fixture(scope="module")
def embedder():
    download()
    return current_embedder()


def test_texts_alike_in_meaning_are_closer(embedder):
    dog, puppy, tax = embedder.embed(["I walk my dog", "Taking the puppy out", "File the tax return"])
    assert dog @ puppy > dog @ tax + 0.2
    assert np.linalg.norm(dog) == pytest.approx(1)


def test_a_vector_does_not_depend_on_its_company(embedder):
    assert (embedder.embed(["tea"])[0] == embedder.embed(["tea", "a much longer text " * 50])[0]).all()


@pytest.mark.parametrize("text", ["我喜欢喝乌龙茶", "Я люблю чай", "", "🙂", "..."])
def test_text_that_the_model_cannot_read_gets_no_direction(embedder, text):
    assert not embedder.embed([text]).any()


def test_an_absent_model_is_reported_and_not_fetched(monkeypatch, tmp_path):
    monkeypatch.setenv("MEMWARDEN_EMBEDDER_MODEL", str(tmp_path))
    with pytest.raises(EmbedderUnavailable, match="not on this machine"):
        current_embedder()
