"""Texts as the embeddings of a pretrained sentence encoder, run by ONNX Runtime."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError, MachineError
from lapweave._utils.files import digest_file
from lapweave._utils.progress import progress
from lapweave._utils.threads import thread_count
from lapweave.data.sentences.cache import EmbeddingCache
from lapweave.data.sentences.models import ModelFiles, find_model
from lapweave.numerics.arrays import Array

PACKAGES = ("onnxruntime", "tokenizers", "huggingface_hub")
BATCH_TOKENS = 1024
TEXTS_PER_SAVE = 2048  # an interrupted run resumes from the last save
RECIPE = 1  # part of the digest; raise it when a change here would change any embedding


def is_installed() -> bool:
    return all(map(find_spec, PACKAGES))


def load_model(name: str) -> "SentenceModel":
    """The encoder in a folder, or with this name on the Hugging Face Hub."""
    if not is_installed():
        raise MachineError(
            f"the sentence encoder {name} needs the `text` extra: run `make text` in a checkout, "
            "or install lapweave with that extra. To do without it, set `encoder` to tfidf"
        )
    return SentenceModel(name, find_model(name))


def embed(texts: Sequence[str], model: "SentenceModel") -> Array:
    """A row for each text. Only those that are not in the cache are computed."""
    with EmbeddingCache(model.digest) as cache:
        known = cache.get(set(texts))
        # Texts of like length share batches.
        missing = sorted(set(texts) - known.keys(), key=lambda text: (len(text), text))
        for start in progress(range(0, len(missing), TEXTS_PER_SAVE), f"{model.name}, batches"):
            some = missing[start : start + TEXTS_PER_SAVE]
            computed = dict(zip(some, model.embed(some), strict=True))
            cache.put(computed)
            known |= computed
    return np.stack([known[text] for text in texts])


@dataclass
class SentenceModel:
    name: str
    files: ModelFiles

    @cached_property
    def digest(self) -> str:
        """A hash of all that an embedding depends on, besides its text."""
        files = self.files
        contents = [digest_file(path) for path in (files.tokenizer, files.network, *files.weights)]
        settings = [RECIPE, files.pooling, files.normalizes, files.max_tokens]
        return hashlib.sha256(repr(contents + settings).encode()).hexdigest()[:24]

    def embed(self, texts: Sequence[str]) -> Array:
        """A text that is too long for the model gets the mean of its pieces, weighted by length."""
        by_length = defaultdict(list)  # pieces of one length need no padding
        for row, text in enumerate(texts):
            for tokens in self._pieces(text):
                by_length[len(tokens)].append((row, tokens))
        pieces = defaultdict(list)
        for length, group in sorted(by_length.items()):
            size = max(1, BATCH_TOKENS // length)
            for start in range(0, len(group), size):
                rows, batch = zip(*group[start : start + size], strict=True)
                for row, vector in zip(rows, self._pooled(np.array(batch, np.int64)), strict=True):
                    pieces[row].append((vector, length))
        means = []
        for row in range(len(texts)):
            vectors, lengths = zip(*pieces[row], strict=True)
            means.append(np.average(vectors, axis=0, weights=lengths))
        E = np.array(means)
        if self.files.normalizes:
            E /= np.maximum(np.linalg.norm(E, axis=1, keepdims=True), 1e-12)
        return E.astype(np.float32)

    def _pieces(self, text: str) -> Iterator[list[int]]:
        """The text's tokens, or if they are too many those of its halves, and so on."""
        tokens = list(self._tokenizer.encode(text).ids)
        if len(tokens) <= self.files.max_tokens or len(text) < 2:
            yield tokens or [0]
            return
        middle = len(text) // 2
        cut = max(text.rfind(" ", middle // 2, middle + 1), 0) or middle
        yield from self._pieces(text[:cut])
        yield from self._pieces(text[cut:])

    def _pooled(self, tokens: Array) -> Array:
        known = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        wanted = {given.name for given in self._session.get_inputs()}
        if strange := wanted - known.keys():
            raise InputError(f"{self.name} is no sentence encoder: it has the input {min(strange)}")
        states = self._session.run(None, {name: known[name] for name in wanted})[0]
        if states.ndim != 3:
            raise InputError(f"{self.name} is no sentence encoder: it gives no vector per token")
        if self.files.pooling == "mean":
            return states.mean(axis=1)
        if self.files.pooling == "max":
            return states.max(axis=1)
        return states[:, 0 if self.files.pooling == "cls" else -1]

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        try:
            settings = json.loads(self.files.tokenizer.read_bytes())
            whole = Tokenizer.from_str(json.dumps(settings | {"padding": None, "truncation": None}))
            # From version 1.0 on, a tokenizer is compiled before use. conda-forge has an older one.
            return whole.compile() if hasattr(whole, "compile") else whole
        except Exception as error:  # older versions raise no more specific class
            raise InputError(f"cannot read {self.files.tokenizer}: {error}") from error

    @cached_property
    def _session(self) -> Any:
        # ONNX Runtime would otherwise store a device id on import, and report its use to Microsoft.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count()
        try:
            return onnxruntime.InferenceSession(
                str(self.files.network), options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise InputError(f"cannot load {self.files.network}: {error}") from error
