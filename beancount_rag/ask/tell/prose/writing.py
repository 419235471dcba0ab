"""The last step of an open question. The generator is loaded only if a setting asks for it."""

from __future__ import annotations

import threading
import time
from dataclasses import replace
from pathlib import Path

from beancount_rag.ask.answer import Answer
from beancount_rag.ask.tell.prose.decoding import Writer, decode
from beancount_rag.ask.tell.prose.direct import DirectWriter
from beancount_rag.ask.tell.prose.prompts import Model, PromptedWriter
from beancount_rag.errors import ModelError
from beancount_rag.extras import missing_extra
from beancount_rag.models.hub import GENERATOR
from beancount_rag.models.loading import WEIGHTS
from beancount_rag.progress import Progress, silent
from beancount_rag.settings import Settings, model_folder

AS_BOOKED = "The sentences give amounts as they were booked, without conversion."

_loaded: dict[Path | None, Model] = {}
_loading = threading.Lock()


def is_ready(settings: Settings) -> bool:
    """Whether sentences can be written without waiting for the generator to load."""
    return not settings.generate or model_folder(settings, "generator") in _loaded


def shared_generator(named: Path | None, progress: Progress = silent) -> Model:
    """The process's one generator, loaded on the first call. Raises ModelError."""
    with _loading:
        if named not in _loaded:
            if advice := missing_extra("generator"):
                raise ModelError(advice)
            folder = GENERATOR.folder(named, progress)
            from beancount_rag.ask.tell.prose.generator import Generator

            try:
                _loaded[named] = Generator.load(folder, WEIGHTS / "generator.safetensors")
            except Exception as error:  # tokenizers raises bare Exception
                raise GENERATOR.damaged(folder, error) from error
        return _loaded[named]


def written_by(writer: Writer, answer: Answer, settings: Settings) -> Answer:
    """The answer with this writer's sentences, or as it was if none holds."""
    started, brief = time.perf_counter(), answer.brief
    sentences = decode(brief, writer, settings) if brief else []
    is_use = answer.reflection.is_use
    if brief and sentences and not brief.is_confirmed:
        is_use = min(is_use, max(sentence.is_use for sentence in sentences))
    return replace(
        answer,
        status="flagged" if is_use < settings.min_use else answer.status,
        reflection=replace(answer.reflection, is_use=is_use),
        prose=sentences,
        notes=[*answer.notes, *[AS_BOOKED] * bool(sentences and brief and brief.is_converted)],
        brief=None,
        ms=answer.ms + 1000 * (time.perf_counter() - started),
    )


def with_prose(answer: Answer, settings: Settings, progress: Progress = silent) -> Answer:
    """The answer with its sentences, or with a warning if the generator cannot be loaded."""
    if answer.brief is None:
        return answer
    if not settings.generate:
        return written_by(DirectWriter(), answer, settings)
    try:
        model = shared_generator(model_folder(settings, "generator"), progress)
    except ModelError as error:
        warning = f"Only the entries are shown. {error}"
        return replace(answer, brief=None, warnings=[*answer.warnings, warning])
    return written_by(PromptedWriter(model), answer, settings)
