"""The encoder's tokenizer, given only those of its 250,000 pieces that the texts at hand contain.

With all of them it takes a second to load, and 280 MB. The tokens are the same, except that a text
which spells out a special one, such as "<mask>", is split like any other.
"""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import Unigram

MAX_TOKENS = 128
START, END, _UNKNOWN = 0, 2, 3


class Tokens(NamedTuple):
    """One text's token ids and offsets."""

    ids: list[int]
    #: The characters that each token covers.
    offsets: list[tuple[int, int]]


def _hashes(pieces: Sequence[str]) -> NDArray[np.int64]:
    """Of their UTF-8, since Python gives "ab" and "扡" one hash."""
    return np.fromiter(map(hash, map(str.encode, pieces)), np.int64, len(pieces))


class Pieces:
    """A SentencePiece tokenizer that loads only the pieces which its texts contain."""

    def __init__(self, file: Path) -> None:
        described = msgspec.json.decode(file.read_bytes())
        scored = described["model"]["vocab"]
        pieces = [*map(itemgetter(0), scored)]
        self._scores = np.fromiter(map(itemgetter(1), scored), np.float64)
        # Pieces are known by their 64-bit hashes alone: a dict of them would take 80 MB.
        hashes = _hashes(pieces)
        self._ids = np.argsort(hashes)
        self._hashes = hashes[self._ids]
        self._longest = max(map(len, pieces))
        # An unknown character is scored from the rarest piece, so that one is always there.
        self._always = {pieces[i]: i for i in (_UNKNOWN, int(self._scores.argmin()))}
        described |= dict.fromkeys(("truncation", "padding", "post_processor"))
        described["added_tokens"] = []
        described["model"] |= {"vocab": self._scored(self._always), "unk_id": 0}
        self._tokenizer = Tokenizer.from_buffer(msgspec.json.encode(described))
        self._within = lru_cache(maxsize=16384)(self._pieces_of)
        self._lock = threading.Lock()

    def _scored(self, ids: Mapping[str, int]) -> list[tuple[str, float]]:
        return [*zip(ids, self._scores[[*ids.values()]].tolist(), strict=True)]

    def _pieces_of(self, word: str) -> dict[str, int]:
        """The pieces that a word contains, and their ids."""
        ends = range(1, len(word) + 1)
        parts = [word[i:end] for i in range(len(word)) for end in ends[i : i + self._longest]]
        hashes = _hashes(parts)
        places = self._hashes[:-1].searchsorted(hashes)
        known = self._hashes[places] == hashes
        return dict(zip(compress(parts, known), self._ids[places[known]].tolist(), strict=True))

    def encode(self, texts: Sequence[str], most: int = MAX_TOKENS) -> list[Tokens]:
        """The tokens of each text, up to `most`."""
        tokenizer, needed = self._tokenizer, dict(self._always)
        with self._lock:
            for text in texts:
                normal = tokenizer.normalizer.normalize_str(text)
                for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(normal):
                    needed |= self._within(word)
            tokenizer.model = Unigram(self._scored(needed), 0, byte_fallback=False)
            encodings = [*map(tokenizer.encode, texts)]
        ids, kept = [*needed.values()], slice(most - 2)
        return [
            Tokens(
                [START, *map(ids.__getitem__, one.ids[kept]), END],
                [(0, 0), *one.offsets[kept], (0, 0)],
            )
            for one in encodings
        ]
