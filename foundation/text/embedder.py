"""Turns text into unit vectors, with a local ONNX model or an OpenAI-compatible endpoint."""

import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from foundation.text.openai_client import openai_client, retry_after
from foundation.text.terms import UNSPACED

Vectors = NDArray[np.float32]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_FILE = "onnx/model_quantized.onnx"
DEFAULT_FLOOR = 0.25
MAX_TOKENS = 128
_MAX_CHARACTERS = 2000
_TOKENIZER_FILE = "tokenizer.json"
_ENDPOINT_TIMEOUT_SECONDS = 30.0
_MOST_IN_A_REQUEST = 32
# Endpoints say "too many" and "too long" with any of these, and each in its own words. llama.cpp's is 500.
_MAYBE_TOO_MUCH = (400, 413, 422, 500)
_SHORTEST_HEAD = 128

_LATIN_LETTER = re.compile(r"[A-Za-z\u00c0-\u024f]")
_OTHER_LETTER = re.compile(r"[^\W\d_A-Za-z\u00c0-\u024f]")
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_MULTILINGUAL_PROBE = "汇率换算模块"


class EmbedderUnavailable(Exception):
    """The model is absent or gave no usable answer. The message never quotes the text."""

    def __init__(self, message: str, *, pause: timedelta | None = None) -> None:
        super().__init__(message)
        self.pause = pause


@dataclass(frozen=True)
class EmbedderSettings:
    model: str = DEFAULT_MODEL
    """A Hugging Face repository or a folder; with `base_url`, the endpoint's name for its model."""
    file: str = DEFAULT_FILE
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    floor: float = DEFAULT_FLOOR
    """The cosine from which this model's texts are surely about the same thing."""

    @classmethod
    def from_environment(cls) -> "EmbedderSettings":
        return cls(
            model=os.environ.get("MEMWARDEN_EMBEDDER_MODEL") or DEFAULT_MODEL,
            file=os.environ.get("MEMWARDEN_EMBEDDER_FILE") or DEFAULT_FILE,
            base_url=os.environ.get("MEMWARDEN_EMBEDDER_BASE_URL", ""),
            api_key=os.environ.get("MEMWARDEN_EMBEDDER_API_KEY", ""),
            floor=float(os.environ.get("MEMWARDEN_EMBEDDER_FLOOR") or DEFAULT_FLOOR),
        )

    @property
    def name(self) -> str:
        """Vectors may be compared only if this was the same when they were made."""
        return f"endpoint:{self.model}" if self.base_url else f"{self.model}/{self.file}"


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str], *, timeout: float = _ENDPOINT_TIMEOUT_SECONDS) -> Vectors:
        """One unit vector a text, from its head; all zeros for a text that the model cannot read."""


def current_embedder() -> Embedder:
    """The configured embedder, loaded once and without the network. Raises EmbedderUnavailable."""
    return _load(EmbedderSettings.from_environment())


def download() -> None:
    """Fetches the configured model if it is missing, with progress on stderr. Raises EmbedderUnavailable."""
    from huggingface_hub import hf_hub_download

    settings = EmbedderSettings.from_environment()
    if settings.base_url:
        return
    for file in (_TOKENIZER_FILE, settings.file):
        if _local_path(settings.model, file) is None:
            try:
                hf_hub_download(settings.model, file)
            except Exception as error:  # The hub raises its own, its HTTP client's and the system's errors.
                raise EmbedderUnavailable(
                    f"The embedding model {settings.model} could not be downloaded ({type(error).__name__})."
                ) from error


@cache
def _load(settings: EmbedderSettings) -> Embedder:
    return EndpointEmbedder(settings) if settings.base_url else OnnxEmbedder(settings)


def _local_path(model: str, file: str) -> Path | None:
    if Path(model).is_absolute() or Path(model).is_dir():
        path = Path(model, file)
        return path if path.is_file() else None
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(model, file)
    return Path(cached) if isinstance(cached, str) else None


def _unit(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    units: Vectors = vectors / np.maximum(lengths, np.float32(1e-12))
    return units


class OnnxEmbedder:
    """A sentence-transformers model exported to ONNX, mean-pooled."""

    def __init__(self, settings: EmbedderSettings) -> None:
        model_path = _local_path(settings.model, settings.file)
        tokenizer_path = _local_path(settings.model, _TOKENIZER_FILE)
        if model_path is None or tokenizer_path is None:
            raise EmbedderUnavailable(
                f"The embedding model {settings.model} is not on this machine; `memwarden up` downloads it."
            )
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        # Requests and workers already fill the cores: more threads, or spinning ones, would only steal them.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(model_path, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(tokenizer_path).compile()
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise EmbedderUnavailable(f"The embedding model {settings.model} cannot be loaded.") from error
        self.name = settings.name
        self._truncation = Truncation(max_length=MAX_TOKENS)
        self._inputs = [model_input.name for model_input in self._session.get_inputs()]
        self._multilingual = _MULTILINGUAL_PROBE in self._tokenizer.decode(
            self._token_ids(_MULTILINGUAL_PROBE)
        ).replace(" ", "")
        self._dimensions = len(self._pooled("probe"))

    def embed(self, texts: Sequence[str], *, timeout: float = _ENDPOINT_TIMEOUT_SECONDS) -> Vectors:
        # One text a run: a quantized model scales by the whole batch, so company would change a vector.
        vectors = np.zeros((len(texts), self._dimensions), np.float32)
        for row, text in enumerate(texts):
            head = text[:_MAX_CHARACTERS]
            if self._can_read(head):
                vectors[row] = self._pooled(head)
        return _unit(vectors)

    def _can_read(self, text: str) -> bool:
        """An English model puts all text in another script close together, whatever it says."""
        if self._multilingual or text.isascii():
            return any(character.isalnum() for character in text)
        # A Chinese character says about as much as three letters.
        other = len(_OTHER_LETTER.findall(text)) + 2 * len(_UNSPACED_CHARACTER.findall(text))
        return len(_LATIN_LETTER.findall(text)) > other

    def _token_ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(
            text, encode_special_tokens=True, padding=None, truncation=self._truncation
        ).ids

    def _pooled(self, text: str) -> Vectors:
        ids = np.array([self._token_ids(text)], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        pooled: Vectors = states.sum(axis=0) if states.ndim == 2 else states
        return pooled


class EndpointEmbedder:
    """Any server that answers OpenAI's `POST /embeddings`."""

    def __init__(self, settings: EmbedderSettings) -> None:
        self.name = settings.name
        self._model = settings.model
        self._client = openai_client(settings.base_url, settings.api_key)

    def embed(self, texts: Sequence[str], *, timeout: float = _ENDPOINT_TIMEOUT_SECONDS) -> Vectors:
        import openai

        heads, deadline = [text[:_MAX_CHARACTERS] or " " for text in texts], time.monotonic() + timeout
        parts = (heads[at : at + _MOST_IN_A_REQUEST] for at in range(0, len(heads), _MOST_IN_A_REQUEST))
        try:
            vectors = np.array([each for part in parts for each in self._fitted(part, deadline)], np.float32)
        except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
            # Not chained: an endpoint's error may quote the text.
            pause = retry_after(error.response.headers) if isinstance(error, openai.APIStatusError) else None
            raise EmbedderUnavailable(
                f"The embedding endpoint failed ({type(error).__name__}).", pause=pause
            ) from None
        if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
            raise EmbedderUnavailable("The embedding endpoint gave a vector that is not a list of numbers.")
        return _unit(vectors)

    def _fitted(self, texts: list[str], deadline: float) -> list[list[float]]:
        """Halves what is refused: no endpoint tells its limits, and one long text must not stop the rest."""
        import openai

        try:
            return self._asked(texts, deadline)
        except openai.APIStatusError as error:
            is_least = len(texts) == 1 and len(texts[0]) <= _SHORTEST_HEAD
            if is_least or error.status_code not in _MAYBE_TOO_MUCH:
                raise
        if half := len(texts) // 2:
            return self._fitted(texts[:half], deadline) + self._fitted(texts[half:], deadline)
        return self._fitted([texts[0][: len(texts[0]) // 2]], deadline)

    def _asked(self, texts: list[str], deadline: float) -> list[list[float]]:
        timeout = max(deadline - time.monotonic(), 0.001)
        items = self._client.embeddings.create(
            model=self._model, input=texts, encoding_format="float", timeout=timeout
        ).data
        if len(items) != len(texts):
            raise EmbedderUnavailable(
                f"The embedding endpoint gave {len(items)} vectors for {len(texts)} texts."
            )
        # Gemini leaves out an index of 0.
        return [item.embedding for item in sorted(items, key=lambda item: item.index or 0)]
