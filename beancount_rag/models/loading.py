"""Loads the encoder and the shipped weights, once per process."""

from __future__ import annotations

import copy
import hashlib
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from safetensors import SafetensorError
from threadpoolctl import threadpool_limits

from beancount_rag.collector import collector_paused, release_memory
from beancount_rag.errors import ModelError
from beancount_rag.models.embedding import Network, embedded, on_cpu
from beancount_rag.models.encoder import Encoder
from beancount_rag.models.hub import ENCODER
from beancount_rag.models.meanings import LinkerHeads, Taxonomy, Vectors
from beancount_rag.models.parser import ParserModel
from beancount_rag.models.scorer import Scorer
from beancount_rag.models.tagger import Tagger, WordEncoder
from beancount_rag.progress import Progress, silent
from beancount_rag.text import thesaurus
from router.arrays import Floats, read_weights
from router.model import RouteModel

WEIGHTS = Path(__file__).parent.parent / "weights"
SCORERS = ("accounts", "is_rel", "chooser", "gate", "is_sup", "is_use")


def load_encoder(named: Path | None = None, progress: Progress = silent) -> Encoder:
    """The encoder, from this folder or the hub's cache. Raises ModelError."""
    folder = ENCODER.folder(named, progress)
    try:
        return Encoder(folder)
    except Exception as error:  # tokenizers raises bare Exception
        raise ENCODER.damaged(folder, error) from error


def _damaged(error: Exception) -> ModelError:
    return ModelError(f"The trained weights are damaged ({error}): reinstall.")


class Models:
    """The encoder and the trained weights. Each part loads on first use."""

    def __init__(self, encoder: Encoder, weights: Path = WEIGHTS) -> None:
        self.encoder, self.weights = encoder, weights
        self._scorers: dict[str, Scorer] = {}
        self._taggers: dict[str, Tagger] = {}

    def with_router(self, folder: Path) -> Models:
        """The same models, but for a router that was fine-tuned into `folder`."""
        models, path = copy.copy(self), folder / self._file("router").name
        try:
            models.router = RouteModel.load(path, like=self.router)
        except (OSError, SafetensorError, ValueError) as error:
            raise ModelError(
                f"Cannot use the router {path}: {error}."
                " Fine-tune it again, or leave out the `router` setting."
            ) from error
        return models

    def _file(self, name: str) -> Path:
        return self.weights / f"{name}.safetensors"

    @cached_property
    def taxonomy(self) -> Taxonomy:
        """The bookkeeping categories."""
        return Taxonomy.load(self.weights / "concepts.json")

    @cached_property
    def parser(self) -> ParserModel:
        """The question parser."""
        return ParserModel(self.weights)

    @cached_property
    def router(self) -> RouteModel:
        """The model that routes a phrase to the mirror's collections."""
        return RouteModel.load(self._file("router"))

    @cached_property
    def linker(self) -> LinkerHeads:
        """The heads that give an embedding its categories."""
        return LinkerHeads(read_weights(self._file("linker"), "heads.")[0])

    @cached_property
    def network(self) -> Network:
        """The encoder's layers, ready to embed."""
        return on_cpu(self.weights, self.embedding_weights())

    def scorer(self, name: str) -> Scorer:
        """The scorer whose weights have this name."""
        if name not in self._scorers:
            self._scorers[name] = Scorer.load(self._file(name))
        return self._scorers[name]

    @cached_property
    def word_encoder(self) -> WordEncoder:
        """The layers that the word taggers share."""
        loaded = WordEncoder(self.encoder, self.weights)
        release_memory()
        return loaded

    def tagger(self, name: str) -> Tagger:
        """The word tagger whose weights have this name. Raises ModelError."""
        if name not in self._taggers:
            try:
                self._taggers[name] = Tagger(self.weights, name, self.word_encoder)
            except (OSError, SafetensorError, ValueError) as error:
                raise _damaged(error) from error
        return self._taggers[name]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that cached embeddings depend on."""
        digest = hashlib.sha256(self._file("linker").read_bytes())
        digest.update(self.encoder.sample())
        digest.update(thesaurus.source().encode())
        return digest.hexdigest()[:16]

    def embedding_weights(self) -> dict[str, Floats]:
        """The encoder's and the linker's, as `torch_layers.Embedder` names them."""
        own, _ = read_weights(self._file("linker"), "layers.")
        try:
            return self.encoder.weights() | {f"tuned.{name}": one for name, one in own.items()}
        except SafetensorError as error:
            raise ENCODER.damaged(self.encoder.folder, error) from error

    def for_many_texts(self, device: str | None) -> Models:
        """A copy that embeds on a GPU, or else with 8-bit integers. It is let go afterwards."""
        models, weights = Models(self.encoder, self.weights), self.embedding_weights()
        if device:
            from beancount_rag.models.torch_layers import on_device

            models.network = on_device(device, weights)
        else:
            models.network = on_cpu(self.weights, weights, int8=True)
        return models

    def embed(self, texts: Sequence[str]) -> Vectors:
        """The embeddings of these texts, as they are cached."""
        return embedded(texts, self.encoder, self.network)


_loaded: dict[Path | None, Models] = {}
_loading = threading.Lock()


def _ready(folder: Path) -> Models:
    models = Models(load_encoder(folder))
    try:
        _ = models.parser, models.router, models.linker, models.network, models.fingerprint
        _ = [models.scorer(name) for name in SCORERS]
    except (OSError, SafetensorError, ValueError) as error:
        raise _damaged(error) from error
    return models


def shared_models(encoder: Path | None, progress: Progress = silent) -> Models:
    """The process's one copy of the models, loaded on the first call."""
    with _loading:
        if encoder not in _loaded:
            # NumPy's idle threads spin, and take the cores from the encoder's.
            threadpool_limits(1, "blas")
            folder = ENCODER.folder(encoder, progress)  # a download is too long for the pause
            with collector_paused():
                _loaded[encoder] = _ready(folder)
        return _loaded[encoder]
