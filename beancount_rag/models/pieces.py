"""The encoder's tokenizer, given only those of its 250,000 pieces that the texts at hand contain.

With all of them it takes a second to load, and 280 MB. The tokens are the same, except that a text
which spells out a special one, such as "<mask>", is split like any other.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer
from tokenizers.models import Unigram

MAX_TOKENS = 128
START, END, _UNKNOWN = 0, 2, 3


class Tokens(NamedTuple):
    """One text's token ids and offsets."""

    ids: list[int]
    #: The characters that each token covers.
    offsets: list[tuple[int, int]]


class Pieces:
    """A SentencePiece tokenizer that loads only the pieces which its texts contain."""

    def __init__(self, file: Path) -> None:
        described = json.loads(file.read_bytes())
        pieces, self._scores = zip(*described["model"]["vocab"], strict=True)
        self._ids = dict(zip(pieces, range(len(pieces)), strict=True))
        self._longest = max(map(len, pieces))
        # An unknown character is scored from the rarest piece, so that one is always there.
        self._always = [pieces[_UNKNOWN], pieces[self._scores.index(min(self._scores))]]
        described |= dict.fromkeys(("truncation", "padding", "post_processor"))
        described["added_tokens"] = []
        described["model"] |= {"vocab": self._scored(self._always), "unk_id": 0}
        self._tokenizer = Tokenizer.from_str(json.dumps(described))
        self._within = lru_cache(maxsize=16384)(self._pieces_of)
        self._lock = threading.Lock()

    def _scored(self, pieces: Sequence[str]) -> list[tuple[str, float]]:
        return [(piece, self._scores[self._ids[piece]]) for piece in pieces]

    def _pieces_of(self, word: str) -> list[str]:
        ends = range(1, len(word) + 1)
        parts = [word[i:end] for i in range(len(word)) for end in ends[i : i + self._longest]]
        return [*filter(self._ids.__contains__, parts)]

    def encode(self, texts: Sequence[str], most: int = MAX_TOKENS) -> list[Tokens]:
        """The tokens of each text, up to `most`."""
        tokenizer, needed = self._tokenizer, dict.fromkeys(self._always)
        with self._lock:
            for text in texts:
                normal = tokenizer.normalizer.normalize_str(text)
                for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(normal):
                    needed |= dict.fromkeys(self._within(word))
            tokenizer.model = Unigram(self._scored([*needed]), 0, byte_fallback=False)
            encodings = [*map(tokenizer.encode, texts)]
        ids, kept = [*map(self._ids.__getitem__, needed)], slice(most - 2)
        return [
            Tokens(
                [START, *map(ids.__getitem__, one.ids[kept]), END],
                [(0, 0), *one.offsets[kept], (0, 0)],
            )
            for one in encodings
        ]
