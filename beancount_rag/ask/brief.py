"""All that sentences are written from: the question, how its topic was found, and the facts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from beancount.core import data

from beancount_rag.ask.link.link import Link


@dataclass(frozen=True, eq=False)
class Fact:
    """An entry, or a result computed from several. `kind` is a heading of the phrasebook."""

    kind: str
    #: What each pointer stands for.
    values: Mapping[str, str]
    entries: Sequence[data.Transaction]
    #: An entry's place among the others: first, latest, largest, or the main one but for transfers.
    marks: tuple[str, ...] = ()
    #: The critic's IsRel for its entries.
    is_rel: float = 1.0


@dataclass(frozen=True)
class Brief:
    """What the sentences of an open question are written from."""

    question: str
    focus: str
    #: What the reading's words were linked to, and the best other thing that they may mean.
    links: Sequence[Link]
    rival: Link | None
    has_leftovers: bool
    #: Training shows it readings that were passed over, too.
    is_runner_up: bool
    entry_count: int
    #: In the order in which their sentences are shown.
    facts: Sequence[Fact]
    #: The critic's judgement of the reading. The generator is not shown it, and makes its own.
    is_sup: str = "full"
    is_use: int = 5
    #: The user chose this reading, so no sentence can put it in doubt.
    is_confirmed: bool = False
    #: The query names a currency, which the facts take no notice of.
    is_converted: bool = False
