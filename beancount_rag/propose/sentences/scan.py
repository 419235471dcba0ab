"""A sentence, and which of its words have been accounted for."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from beancount_rag.propose.sentences.vocabulary import LEXICON
from beancount_rag.text.dates.tokens import Sentence, is_han

_PUNCTUATION = frozenset(",;.:!()-，。")


class Run(NamedTuple):
    """The tokens from `at` up to `end`."""

    at: int
    end: int


class Scan(Sentence):
    def __init__(self, text: str) -> None:
        super().__init__(text, LEXICON)
        self._free = [True] * len(self.words)
        #: Tokens of a name, which no word of the vocabulary may be read into.
        self.shielded: set[int] = set()

    def is_free(self, at: int, end: int | None = None) -> bool:
        return 0 <= at < len(self._free) and all(self._free[at : end or at + 1])

    def is_plain(self, at: int, end: int | None = None) -> bool:
        return self.is_free(at, end) and self.shielded.isdisjoint(range(at, end or at + 1))

    def take(self, at: int, end: int) -> None:
        self._free[at:end] = [False] * (end - at)

    def run_of(self, start: int, end: int) -> Run:
        """The tokens that lie within these characters."""
        inside = [i for i, token in enumerate(self.tokens) if start <= token.start < end]
        return Run(inside[0], inside[-1] + 1)

    def said(self, at: int, end: int) -> str:
        return self.text[slice(*self.span(at, end))] if at < end else ""

    def unread_text(self) -> str:
        """The sentence with what is accounted for blanked out, for the date and amount readers."""
        letters = list(self.text)
        for at, token in enumerate(self.tokens):
            if not self.is_plain(at):
                letters[token.start : token.end] = "\0" * (token.end - token.start)
        return "".join(letters)

    def phrase(self, at: int, tag: str) -> tuple[str, int] | None:
        """The value and end of the longest unread `tag` phrase at `at`, if it is whole words."""
        for value, end in self.find(at, tag):
            inside = self.touches(at) and self.word(at - 1) in "'-" and at > 1
            runs_on = self.touches(end) and self.word(end) in "'-" and self.touches(end + 1)
            if self.is_plain(at, end) and not inside and not runs_on:
                return value, end
        return None

    def phrases(self, tag: str) -> Iterator[tuple[str, Run]]:
        at = 0
        while at < len(self.words):
            if found := self.phrase(at, tag):
                yield found[0], Run(at, found[1])
            at = found[1] if found else at + 1

    def before(self, at: int, tag: str) -> tuple[str, int] | None:
        """The value and start of the unread `tag` phrase that leads to `at`, past any article."""
        for end in dict.fromkeys([at, self.back(at, "the")]):
            for start in range(max(end - 3, 0), end):
                values = [value for value, stop in self.find(start, tag) if stop == end]
                if values and self.is_plain(start, end):
                    return values[0], start
        return None

    def is_break(self, at: int) -> bool:
        """Whether a clause ends here."""
        return self.is_plain(at) and (self.word(at) in ",，。" or bool(self.phrase(at, "break")))

    def clause(self, at: int) -> Run:
        breaks = [i for i in range(len(self.words)) if self.is_break(i)]
        start = max((i + 1 for i in breaks if i < at), default=0)
        return Run(start, min((i for i in breaks if i > at), default=len(self.words)))

    def is_capital(self, at: int) -> bool:
        return self.is_free(at) and self.text[self.tokens[at].start].isupper()

    def _is_glue(self, at: int) -> bool:
        glue = any(self.phrase(at, tag) for tag in ("link", "break", "self"))
        return self.is_plain(at) and (glue or self.word(at) in _PUNCTUATION)

    def trimmed(self, run: Run) -> Run:
        """Without the prepositions, articles and punctuation that its neighbours left behind."""
        at, end = run
        while at < end and (self._is_glue(at) or self.phrase(at, "the")):
            lead = (self.phrase(at, tag) for tag in ("link", "break", "self", "the"))
            at = max((found[1] for found in lead if found), default=at + 1)
        while at < end and (self._is_glue(end - 1) or self.phrase(end - 1, "the")):
            if self.word(end - 1) == ")" and "(" in self.words[at:end]:
                break
            end -= 1
        return Run(at, max(at, end))

    def free_runs(self, within: Run | None = None) -> list[Run]:
        groups = groupby(range(*within or (0, len(self.words))), self.is_free)
        runs = [list(tokens) for is_free, tokens in groups if is_free]
        return [Run(run[0], run[-1] + 1) for run in runs]

    def rest(self, within: Run | None = None) -> str:
        """The unread words, as they were written."""
        parts: list[str] = []
        for run in self.free_runs(within):
            at, end = self.trimmed(run)
            # "Dinner 40 with Sam" keeps its "with".
            if at < end:
                keeps_link = parts and not is_han(self.word(at)) and self.phrase(run.at, "link")
                parts.append(self.said(run.at if keeps_link else at, end))
        return " ".join(parts)
