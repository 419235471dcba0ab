"""Word taggers: small networks over the frozen encoder, which give each word a tag."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from beancount_rag.models.embedding import in_int8
from beancount_rag.models.encoder import WIDTH, Encoder
from beancount_rag.models.parser import HINTS
from beancount_rag.models.pieces import END, MAX_TOKENS, START
from beancount_rag.models.runtime import Floats, session_of

WORDS_GRAPH = "encoder-words.onnx"
#: The layers above these serve whole sentences, and keep less of each word.
WORD_LAYERS = 6
#: A word's vector before the first layer and after the last.
WORD_WIDTH = 2 * WIDTH
#: The most tokens of a text, without those that begin and end it.
MOST_TOKENS = MAX_TOKENS - 2
_BATCH = 32

#: The tokens of each word of a text.
Words = Sequence[tuple[int, ...]]


def word_weights(weights: Mapping[str, Floats]) -> dict[str, Floats]:
    """The encoder's weights that `WORDS_GRAPH` declares."""
    kept = ("positions", "norm.", *(f"lower.stack.{depth}." for depth in range(WORD_LAYERS)))
    return {name: values for name, values in weights.items() if name.startswith(kept)}


class WordEncoder:
    """Gives words their vectors, in 8-bit arithmetic. All taggers share one."""

    def __init__(self, encoder: Encoder, folder: Path) -> None:
        self._encoder = encoder
        weights = in_int8(word_weights(encoder.weights(WORD_LAYERS)))
        self._session = session_of(folder / WORDS_GRAPH, weights=weights)

    def vectors(self, texts: Sequence[Words]) -> list[Floats]:
        """For each text, a row for the whole and one for each word. No word may lack tokens."""
        ids = [[START, *(token for word in words for token in word), END] for words in texts]
        found: dict[int, Floats] = {}
        for rows, first, real in self._encoder.padded(ids, _BATCH):
            (last,) = self._session.run(None, {"words": first, "real": real})
            for row, tokens in zip(rows, np.concatenate([first, last], 2), strict=True):
                sizes = np.array([1, *map(len, texts[row])])
                summed = np.add.reduceat(tokens[: sizes.sum()], sizes.cumsum() - sizes)
                found[row] = (summed / sizes[:, None]).astype(np.float32)
        return [found[row] for row in range(len(texts))]


class Chances(NamedTuple):
    """What a tagger makes of one text."""

    #: Of each class, for the text as a whole.
    classes: Floats
    #: By word: of each tag, and that it begins a span.
    tags: Floats
    begins: Floats


@dataclass(frozen=True)
class Labels:
    """The names of a tagger's inputs and outputs, and the words that training showed as frame."""

    #: The parser's, and then any of its own.
    hints: list[str]
    classes: list[str]
    tags: list[str]
    familiar: list[str]

    def save(self, path: Path) -> None:
        """Writes them as JSON."""
        text = json.dumps(vars(self), ensure_ascii=False, indent=0)
        path.write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Labels:
        """Reads them. Raises ValueError if the tagger was trained on other hints."""
        listed = json.loads(path.read_bytes())
        if tuple(listed["hints"][: len(HINTS)]) != HINTS:
            raise ValueError(f"{path.name} is of a tagger that was trained on other hints")
        return cls(**listed)


class Tagger:
    """Runs the tagger `NAME.onnx`, whose labels are in `NAME.json`."""

    def __init__(self, folder: Path, name: str, words: WordEncoder) -> None:
        labels = Labels.load(folder / f"{name}.json")
        self.hints, self.classes, self.tags = labels.hints, labels.classes, labels.tags
        self.familiar = frozenset(labels.familiar)
        self._words, self._session = words, session_of(folder / f"{name}.onnx", threads=1)

    def read(self, words: Words, hints: Floats) -> Chances:
        """`hints` has a row for the ledger as a whole, and then one for each word."""
        (vectors,) = self._words.vectors([words])
        return Chances(*self._session.run(None, {"vectors": vectors, "hints": hints}))
