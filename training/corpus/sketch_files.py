"""Sketches: lifelike books in brief, with questions about them whose meaning is marked."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from beancount.core.account import parents

from beancount_rag.ledger.books import Books
from beancount_rag.text.normalise import normalise
from router.query import Condition, Key
from training.corpus.patterns import Piece, parse_labels
from training.corpus.sketch_ledgers import sketched_books

_MARK = re.compile(
    r"\[(?:(?P<role>from|not|vs|anchor|odd|field|n|currency):)?"
    r"(?P<words>[^\[\]=]+)(?:=(?P<meant>[^\[\]]+))?\]"
)
_SIGILS = {"#": "tags", "^": "links", "$": "commodities", "%": "metadata"}


@dataclass(frozen=True)
class Asked:
    text: str
    labels: dict[str, str]
    pieces: list[Piece]


@dataclass(frozen=True)
class Sketch:
    name: str
    books: Books
    #: A follow-up stands straight after the question that it follows.
    questions: list[Asked]


@dataclass(frozen=True)
class _Truths:
    books: Books
    labelled: dict[str, set[int]]

    def _named(self, name: str) -> tuple[str, set[Key]]:
        books, sigil, rest = self.books, name[0], name[1:].strip()
        if sigil == "@":
            return "transactions", {*self.labelled.get(name, ())}
        if sigil in _SIGILS:
            wanted = rest.replace("=", ": ", 1)
            known = books.index(_SIGILS[sigil]).having
            return _SIGILS[sigil], {key for key in known if fnmatchcase(str(key), wanted)}
        if sigil != "~":
            matching = (a for a in books.accounts if any(fnmatchcase(p, name) for p in parents(a)))
            return "accounts", {*matching}
        word = re.compile(rf"(?<![a-z]){re.escape(rest)}(?![a-z])", re.IGNORECASE)
        if payees := {key for key in books.index("payees").having if word.search(str(key))}:
            return "payees", payees
        narrated = (i for i, t in enumerate(books.transactions) if word.search(t.narration or ""))
        return "transactions", {*narrated}

    def condition(self, meant: str, words: str) -> Condition:
        if meant == "-":
            return Condition("transactions", frozenset(), words=words)
        named = [self._named(name.strip()) for name in meant.split(" + ")]
        if not all(keys for _, keys in named):
            raise ValueError(f"the ledger lacks {meant}")
        if len({source for source, _ in named}) > 1:
            raise ValueError(f"{meant} mixes kinds of name")
        keys = frozenset[Key]().union(*(keys for _, keys in named))
        return Condition(named[0][0], keys, words=words)

    def asked(self, line: str) -> Asked:
        header, _, template = line.partition("|")
        if re.search(r"[\[\]]", _MARK.sub("", template)) or not template.strip():
            raise ValueError("stray brackets, or no question")
        text, pieces, position = "", [], 0
        for mark in _MARK.finditer(template):
            role, words = mark["role"] or "topic", normalise(mark["words"])
            meanings = mark["meant"].split(" / ") if mark["meant"] else []
            if not meanings and role in ("topic", "from", "vs", "anchor"):
                raise ValueError(f"{mark[0]} does not say what it means")
            truths = [self.condition(one.strip(), words) for one in meanings]
            text += template[position : mark.start()] + words
            end, position = len(normalise(text)), mark.end()
            pieces.append(
                Piece(end - len(words), end, role, words, next(iter(truths), None), (*truths[1:],))
            )
        return Asked(normalise(text + template[position:]), parse_labels(header), pieces)


def read_sketch(file: Path) -> Sketch:
    parts = re.split(r"^## .*$", file.read_text(encoding="utf-8"), flags=re.MULTILINE)
    settings, entries, lines = (
        [line for line in part.splitlines() if line.strip() and line[0] != ";"] for part in parts
    )
    truths = _Truths(*sketched_books(file.stem, settings, entries))
    questions, faults = [], []
    for line in lines:
        try:
            questions.append(truths.asked(line))
        except ValueError as error:
            faults.append(f"{file.stem}: {error} in: {line}")
    if faults:
        raise ValueError("\n".join(faults))
    return Sketch(file.stem, truths.books, questions)
