"""The encoder and the vector cache, loaded only if a check asks what a text means."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from beancount_rag.index.vector_cache import VectorCache
from beancount_rag.ledger.books import Books
from beancount_rag.models.loading import Models, shared_models
from beancount_rag.models.meanings import Meanings, Taxonomy
from beancount_rag.progress import Progress
from beancount_rag.settings import Settings, model_folder


@dataclass
class Language:
    """The meanings of texts, for one ledger."""

    books: Books
    settings: Settings
    progress: Progress

    @cached_property
    def models(self) -> Models:
        """The encoder and the shipped weights."""
        return shared_models(model_folder(self.settings, "encoder"), self.progress)

    @property
    def taxonomy(self) -> Taxonomy:
        """The bookkeeping categories."""
        return self.models.taxonomy

    def understand(self, texts: Iterable[str]) -> Meanings:
        """The embeddings and categories of these texts."""
        vectors = VectorCache.of(self.books, self.models, gpu=self.settings.gpu).embed(
            list(texts), self.progress
        )
        return self.models.linker.meanings(vectors)
