"""Loads the encoder and the shipped weights, once per process."""

from __future__ import annotations

import copy
import hashlib
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
from safetensors import SafetensorError
from threadpoolctl import threadpool_limits

from beancount_rag.collector import collector_paused
from beancount_rag.errors import ModelError
from beancount_rag.models import tower
from beancount_rag.models.encoder import Encoder, Layers
from beancount_rag.models.hub import ENCODER
from beancount_rag.models.meanings import LinkerTower, Taxonomy, Vectors
from beancount_rag.models.parser import ParserModel
from beancount_rag.models.scorer import Scorer
from beancount_rag.progress import Progress, silent
from beancount_rag.text import thesaurus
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


class Models:
    """The encoder and the trained weights. Each part loads on first use."""

    def __init__(self, encoder: Encoder, weights: Path = WEIGHTS) -> None:
        self.encoder, self.weights = encoder, weights
        self._scorers: dict[str, Scorer] = {}

    def with_router(self, folder: Path) -> Models:
        """The same models, but for a router that was fine-tuned into `folder`."""
        models, path = copy.copy(self), folder / self._file("router").name
        try:
            models.router = RouteModel.load(path, like=self.router)
        except (OSError, SafetensorError, ValueError, RuntimeError) as error:
            raise ModelError(
                f"Cannot use the router {path}: {error}."
                " Fine-tune it again, or leave out the `router` setting."
            ) from error
        return models

    def _file(self, name: str) -> Path:
        return self.weights / f"{name}.safetensors"

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return Taxonomy.load(self.weights / "concepts.json")

    @cached_property
    def parser(self) -> ParserModel:
        return ParserModel(self.weights)

    @cached_property
    def router(self) -> RouteModel:
        return RouteModel.load(self._file("router"))

    @cached_property
    def linker(self) -> LinkerTower:
        return tower.load(LinkerTower(len(self.taxonomy.ids)), self._file("linker"))

    def scorer(self, name: str) -> Scorer:
        """The scorer whose weights have this name."""
        if name not in self._scorers:
            self._scorers[name] = Scorer.load(self._file(name))
        return self._scorers[name]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that cached embeddings depend on."""
        digest = hashlib.sha256(self._file("linker").read_bytes())
        digest.update(next(self.encoder.top.parameters()).numpy().tobytes())
        digest.update(thesaurus.source().encode())
        return digest.hexdigest()[:16]

    def _embedding_layers(self) -> list[Layers]:
        return [self.encoder.lower, self.encoder.top, self.linker.layers]

    def freeze(self) -> None:
        """Compiles the layers for answering, which halves its time and ends training."""
        _ = self.fingerprint
        for layers in self._embedding_layers():
            layers.freeze()

    def for_many_texts(self, device: torch.device | None) -> Models:
        """A copy that embeds on a GPU, or else with 8-bit integers. It is let go afterwards."""
        models = Models(Encoder(self.encoder.folder, self.encoder.pieces), self.weights)
        for layers in models._embedding_layers():
            if device:
                layers.to(device)
            else:
                layers.freeze(int8=True)
        return models

    def embed(self, texts: Sequence[str]) -> Vectors:
        """The embeddings of these texts, as they are cached."""
        return self.linker.embed(texts, self.encoder)


_loaded: dict[Path | None, Models] = {}
_loading = threading.Lock()


def _ready(folder: Path) -> Models:
    models = Models(load_encoder(folder))
    try:
        _ = models.parser, models.router, models.linker
        _ = [models.scorer(name) for name in SCORERS]
    except (OSError, SafetensorError, ValueError) as error:
        raise ModelError(f"The trained weights are damaged ({error}): reinstall.") from error
    models.freeze()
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
