"""Lines as a tagger learns from them: each on some ledger, with its words' vectors and hints."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beancount_rag.ask.parse.question import Question, words_of
from beancount_rag.ask.parse.tagged import is_taggable
from beancount_rag.index.names import Names
from beancount_rag.models.loading import Models
from beancount_rag.models.parser import FRAME
from beancount_rag.models.pieces import Pieces
from beancount_rag.models.runtime import Floats
from beancount_rag.text.words import WORD, fold
from training.corpus.case_files import read_case_file
from training.tagging.markup import Line, Scheme

#: The target of a word that teaches nothing.
UNTAUGHT = -100
_AT_ONCE = 2000

#: The hints of a line. The question is the line, on its ledger.
Hinted = Callable[[Line, Question], Floats]


class Example(NamedTuple):
    """A line as numbers. The vectors and hints have a first row for the whole."""

    vectors: NDArray[np.float16]
    hints: Floats
    kind: int
    tags: list[int]
    begins: list[bool]


def blank_questions(case_files: Iterable[Path]) -> list[Question]:
    """The ledger of each case file, as a question without words."""
    files = map(read_case_file, case_files)
    return [Question("", [], file.today, file.books, Names(file.books)) for file in files]


def _script(text: str) -> int:
    """0 for Latin letters, 1 for Persian and 2 for Chinese, if a tenth of the signs are such."""
    code = sorted(map(ord, text or " "))[len(text) * 9 // 10]
    return (code >= 0x600) + (code >= 0x3000)


def ledgers_for(
    lines: Sequence[Line], ledgers: Sequence[Question], random: Random
) -> list[Question]:
    """For each line a ledger, whose names are in the line's script if any has such."""
    scripts = [_script("".join(one.names.catalogues["payees"].names)) for one in ledgers]
    alike = [[one for one, own in zip(ledgers, scripts, strict=True) if own == s] for s in range(3)]
    return [random.choice(alike[_script(line.text)] or ledgers) for line in lines]


def owners(line: Line, question: Question) -> list[int]:
    """Each word's part. A Chinese one may reach over several, and goes with its middle."""
    ends = [*accumulate(len(part.text) for part in line.parts)]
    middles = [(word.start + word.end - 1) // 2 for word in question.words]
    return [*np.searchsorted(ends, middles, side="right").tolist()]


def _targets(line: Line, question: Question, scheme: Scheme) -> tuple[list[int], list[bool]]:
    own = owners(line, question)
    names = (FRAME, *scheme.tags)
    tags = [names.index(line.parts[owner].tag) for owner in own]
    begins = [owner != before for owner, before in zip(own, [-1, *own], strict=False)]
    return [UNTAUGHT] * len(tags) if line.kind in scheme.untagged else tags, begins


def _asked(line: Line, ledger: Question, pieces: Pieces) -> Question:
    return replace(ledger, text=line.text, words=words_of(line.text, pieces))


def examples_of(
    lines: Sequence[Line],
    ledgers: Sequence[Question],
    scheme: Scheme,
    models: Models,
    hinted: Hinted,
) -> list[Example]:
    """Each line on its ledger. One that is too long for the encoder is left out."""
    examples = []
    for start in range(0, len(lines), _AT_ONCE):
        pairs = zip(lines[start : start + _AT_ONCE], ledgers[start:], strict=False)
        asked = [(line, _asked(line, ledger, models.encoder.pieces)) for line, ledger in pairs]
        asked = [(line, question) for line, question in asked if is_taggable(question.words)]
        vectors = models.word_encoder.vectors([[w.tokens for w in one.words] for _, one in asked])
        for (line, question), own in zip(asked, vectors, strict=True):
            kind, targets = scheme.classes.index(line.kind), _targets(line, question, scheme)
            hints = hinted(line, question)
            examples.append(Example(own.astype(np.float16), hints, kind, *targets))
    return examples


def familiar_words(lines: Iterable[Line], scheme: Scheme, pieces: Pieces) -> list[str]:
    """The words that these lines have as frame."""
    found: set[str] = set()
    for line in lines:
        if line.kind in (*scheme.untagged, *scheme.negative):
            continue
        frames = [part.text for part in line.parts if part.tag == FRAME]
        found.update(*map(WORD.findall, frames))
        if line.language == "zh":  # its words are the characters that share a token
            found.update(word.text for frame in frames for word in words_of(frame, pieces))
    return sorted({fold(word) for word in found if not any(map(str.isdigit, word))} - {""})
