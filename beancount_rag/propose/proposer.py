"""Drafts entries for one version of a ledger."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from beancount.core import data

from beancount_rag.history.accounts.prediction import AccountPredictor, load_scorer
from beancount_rag.history.duplicates.originals import Originals
from beancount_rag.history.taught import Taught
from beancount_rag.index.text_index import TextIndex
from beancount_rag.index.vector_cache import VectorCache
from beancount_rag.ledger.answerable import check_answerable
from beancount_rag.ledger.books import Books
from beancount_rag.models.loading import Models, shared_models
from beancount_rag.models.meanings import Meanings
from beancount_rag.progress import Progress, silent
from beancount_rag.propose.checking import Checker
from beancount_rag.propose.completing import Completer
from beancount_rag.propose.draft import Draft
from beancount_rag.propose.sentences.drafting import Drafter
from beancount_rag.settings import Settings, model_folder
from beancount_rag.store import Store


class Proposer:
    """Drafts entries from sentences, and completes half-booked ones."""

    def __init__(
        self,
        books: Books,
        settings: Settings,
        *,
        models: Models | None = None,
        index: TextIndex | None = None,
        ignored: Collection[str] = (),
        progress: Progress = silent,
    ) -> None:
        """Slow unless it is given a snapshot's `models` and `index`."""
        check_answerable(books)
        models = models or shared_models(model_folder(settings, "encoder"), progress)
        embed = partial(VectorCache.of(books, models, gpu=settings.gpu).embed, progress=progress)
        linker = models.linker

        def understand(texts: Sequence[str]) -> Meanings:
            return linker.meanings(embed(texts))

        scorer = load_scorer(models)
        self.books, self.checker = books, Checker(books)
        index = index or TextIndex(books, understand)
        predictor = AccountPredictor(books, index, understand, models.taxonomy, ignored)
        self._completer = Completer(predictor, scorer, self.checker, settings.min_use)
        self._drafter = Drafter(predictor, scorer, self.checker, models, settings.min_use)

    def propose(self, sentence: str, today: date, store: Store | None = None) -> Draft:
        """The draft of a sentence, with what the store was taught. A fault in that warns."""
        taught, warnings = store.taught_or_warning() if store else (Taught(), [])
        return replace(self._drafter.draft(sentence, today, taught), warnings=warnings)

    def complete(
        self, entries: Sequence[data.Transaction], seen: Originals | None = None
    ) -> list[Draft]:
        """One draft for each half-booked entry, in order."""
        return self._completer.complete(entries, seen or Originals(self.books))
