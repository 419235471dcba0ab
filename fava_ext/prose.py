"""The sentences of an open question, and the generator loaded apart from any request."""

from __future__ import annotations

import threading
from dataclasses import replace
from typing import TYPE_CHECKING

from beancount_rag.errors import ModelError
from beancount_rag.extras import missing_extra
from beancount_rag.settings import Settings, model_folder
from fava_ext.evidence import cited
from fava_ext.incognito import Mask
from fava_ext.loader import IMPORTING, Failed, Loading
from fava_ext.responses import Json

if TYPE_CHECKING:
    from beancount_rag.ask.answer import Sentence

#: Of one sentence.
ENTRIES_SHOWN = 50


class GeneratorLoader:
    """Loads the generator in a thread, when it is first needed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._state: Loading | Failed | None = None

    def _report(self, stage: str, done: int, total: int | None) -> None:
        if isinstance(self._state, Loading):
            self._state = replace(self._state, stage=stage, done=done, total=total)

    def _load(self, settings: Settings) -> None:
        from beancount_rag.ask.tell.prose.writing import shared_generator

        outcome: Failed | None = Failed("Loading failed. Fava's log has the details.")
        try:
            if not missing_extra("generator"):
                with IMPORTING:
                    import beancount_rag.ask.tell.prose.generator  # noqa: F401
            shared_generator(model_folder(settings, "generator"), self._report)
            outcome = None
        except ModelError as error:
            outcome = Failed(str(error))
        finally:
            self._state = outcome

    def state(self, settings: Settings) -> Loading | Failed | None:
        """How far it has loaded, or None if ready. After a failure it is tried again."""
        from beancount_rag.ask.tell.prose.writing import is_ready

        with self._lock:
            state = self._state
            if isinstance(state, Failed):
                self._state = None
            elif state is None and not is_ready(settings):
                state = self._state = Loading("Loading the writing model")
                threading.Thread(target=self._load, args=[settings], daemon=True).start()
            return state


def sentence_shown(sentence: Sentence, mask: Mask) -> Json:
    """A sentence and its entries, as the page shows them."""
    return {
        "text": mask(sentence.text),
        "is_sup": sentence.is_sup,
        "entries": [cited(citation, mask) for citation in sentence.entries[-ENTRIES_SHOWN:]],
        "entry_count": mask(f"{sentence.entry_count:,}"),
        "has_more_entries": sentence.entry_count > ENTRIES_SHOWN,
    }
