"""Case files set up as the product would have them, for the stages that run the product."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from beancount_rag.ask.link.link import Link, legs_of
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.lookup import Lookup, accounts_in
from beancount_rag.ask.link.place import Place, with_phrases
from beancount_rag.ask.link.route_wording import Wording
from beancount_rag.ask.link.routes import collection_of, route_from, target_of
from beancount_rag.ask.parse.actions import WHOLE, Slot
from beancount_rag.ask.parse.leaves import with_leaves
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.errors import QueryError
from beancount_rag.ledger.legs import Legs
from beancount_rag.models.encoder import WIDTH, Encoder
from beancount_rag.models.loading import Models
from beancount_rag.models.meanings import Vectors
from beancount_rag.query import tree
from beancount_rag.query.sources import SOURCES
from beancount_rag.text.words import readable
from router.paths import Route
from training.corpus.case_files import CaseFile, read_case_file
from training.parsing.examples import Aligned, aligned
from training.scorers import PARTS

FOLDS = 5
#: Beside the folds: the ledgers that only the critic learns from, so that it meets real mistakes.
HELD_OUT = FOLDS
#: The router learns wordings from the first of these, and whole cases from the second.
ROUTER_FOLDS = (2, 3)


def fold_of(ledger: str) -> int:
    """Each model learns from the mistakes that those below it make on other ledgers."""
    return HELD_OUT if ledger.endswith("_held_out") else zlib.crc32(ledger.encode()) % FOLDS


class RememberingModels(Models):
    """Each text is embedded once, and kept in `folder` for the stages that follow."""

    def __init__(self, encoder: Encoder, weights: Path, folder: Path) -> None:
        super().__init__(encoder, weights)
        self._folder, self._vectors = folder, dict[str, Vectors]()

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = sorted({text for text in texts if text not in self._vectors})
        if len(new) > 8:
            checksum = zlib.crc32(repr(new).encode(errors="replace"))
            name = f"{self.fingerprint}-{checksum}-{len(new)}.npy"
            if not (path := self._folder / name).exists():
                self._folder.mkdir(parents=True, exist_ok=True)
                np.save(path, super().embed(new))
            self._vectors |= dict(zip(new, np.load(path), strict=True))
        else:
            self._vectors |= dict(zip(new, super().embed(new), strict=True))
        return np.array([self._vectors[text] for text in texts], np.float16).reshape(-1, 2 * WIDTH)

    def forget(self) -> None:
        """Empties the memory, so that a ledger asks for the same texts after any other."""
        self._vectors.clear()


@dataclass(frozen=True)
class Meant:
    """A phrase in its place, and what its label says that it means."""

    text: str
    place: Place
    wording: Wording
    condition: tree.Expression
    #: What the condition selects. None if the ledger has no such thing.
    legs: Legs | None
    route: Route
    #: What the question's other fair readings have in its place.
    others: tuple[Meant, ...] = ()


def _topics(query: tree.Expression) -> set[tree.Expression]:
    found: dict[tree.Expression, None] = {}
    with_leaves(query, lambda kind, v: found.setdefault(v) or v if kind == "topic" else v)
    return {*found}


@dataclass(frozen=True)
class Bench:
    """One ledger, the part of the data that it belongs to, and the questions about it."""

    part: str
    file: CaseFile
    snapshot: Snapshot
    cases: list[Aligned]

    @classmethod
    def of(cls, path: Path, index: int, models: RememberingModels) -> Bench:
        """`index` is the file's among those of one stage, and decides its part."""
        file = read_case_file(path)
        models.forget()
        snapshot, cases = (
            Snapshot.build(file.books, models, models.embed),
            [*aligned(file, models.encoder.pieces)],
        )
        slots = ((one.alignment.question, slot) for one in cases for slot in one.alignment.meanings)
        said = (
            q.said(slot.first, slot.last)
            for q, slot in slots
            if slot.kind != "cannot" and not slot.is_kept
        )
        models.embed([*map(readable, said)])
        return cls(PARTS[index % len(PARTS)], file, snapshot, cases)

    def lookup(self, case: Aligned) -> Lookup:
        """A lookup in which the label's `mentions` find just the entries that it means."""
        return Lookup(self.file.context(case.alignment.label, self.snapshot.mirror))

    def _meant(self, case: Aligned) -> Iterator[Meant]:
        found: dict[tuple[Slot, Place], None] = {}
        with_phrases(case.outline, lambda slot, place: found.setdefault((slot, place)) or slot)
        question, target = case.alignment.question, target_of(case.query)
        for slot, place in found:
            is_of_postings = place.source in SOURCES and place.family != "directives"
            if slot.is_kept or slot.first == WHOLE or not is_of_postings:
                continue
            condition = tree.all_of(case.alignment.meanings[slot])
            is_absent = isinstance(condition, tree.About)
            legs = None if is_absent else self.lookup(case).legs([condition])
            source = min(map(collection_of, tree.conjuncts(condition)), key="accounts".__eq__)
            wording, text = (
                Wording(question.text, {target: 1}),
                question.said(slot.first, slot.last),
            )
            if is_absent or legs:
                meant = Meant(text, place, wording, condition, legs, route_from(source, target))
                yield replace(meant, others=tuple(self._others(meant, case)))

    def _others(self, meant: Meant, case: Aligned) -> Iterator[Meant]:
        """From each reading that differs from the first in just this name."""
        first, *labels = case.case.labels()
        own = _topics(first.query)
        for label in labels:
            theirs = _topics(label.query)
            if own - theirs == {meant.condition} and len(added := theirs - own) == 1:
                lookup = Lookup(self.file.context(label, self.snapshot.mirror))
                with suppress(QueryError):
                    yield replace(
                        meant, condition=tree.all_of(added), legs=lookup.legs(added) or None
                    )

    @cached_property
    def phrases(self) -> list[Meant]:
        """Each once for each place that it has."""
        every = (meant for case in self.cases for meant in self._meant(case))
        return [*{(m.text, m.place.family, m.place.is_beside): m for m in every}.values()]

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self.snapshot)

    def linker(self, meant: Meant) -> Linker:
        """One that hears this phrase's question, and remembers the others' searches."""
        return replace(self._linker, wording=meant.wording)

    def _entries(self, legs: Legs, place: Place) -> frozenset[int]:
        own = legs.where(legs.accounts.among(self.file.books.under(*place.roots)))
        return frozenset((own or legs).transaction_ids.tolist())

    def is_right(self, link: Link, meant: Meant) -> bool:
        """Whether a link selects what a fair reading means, as far as that bears on its query."""
        return any(self._selects(link, own) for own in (meant, *meant.others))

    def _selects(self, link: Link, meant: Meant) -> bool:
        books = self.file.books
        if meant.legs is None or link.is_nothing:
            return meant.legs is None and link.is_nothing
        if accounts := accounts_in(meant.condition, books):
            if link.source == "accounts":
                return (
                    accounts & books.legs_in.keys()
                    == link.conditions[0].keys & books.legs_in.keys()
                )
            # A search that finds just one account's entries is in luck: real entries have splits.
            is_of_amounts = meant.place.family in ("balances", "debts", "moved", "budgets")
            if link.cover < 0.8 or (is_of_amounts and link.way != "commodities"):
                return False
        return self._entries(legs_of(link, books), meant.place) == self._entries(
            meant.legs, meant.place
        )
