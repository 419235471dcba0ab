"""What the generator reads. No payee or narration is in it, so none can instruct the model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from beancount_rag.ask.brief import Brief, Fact
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.tell.prose.briefing import EACH
from beancount_rag.ask.tell.prose.tokens import Segment
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.words import readable

_LONGEST_QUESTION = 80
_ACCOUNTS_NAMED = 2
#: Pointers that go without saying, given a fact's kind and its other pointers.
_IMPLIED = {"count", "last", "costs", "cash", "spent", "earned"}


def _share(cover: float) -> str:
    return "all" if cover >= 0.99 else "most" if cover >= TYPO else "some" if cover > 0.3 else "no"


def _found(link: Link) -> str:
    """How a phrase was linked, and how many of its words and of the name's that took."""
    said = f"{link.way} {_share(link.cover)} {_share(link.name_cover)}"
    if link.source != "accounts" or not link.conditions:
        return said
    names = sorted(map(str, link.conditions[0].keys))[:_ACCOUNTS_NAMED]
    return " ".join([said, *(readable(name.rpartition(":")[2]) for name in names)])


def _context(brief: Brief) -> str:
    count = brief.entry_count
    size = "one" if count == 1 else "few" if count <= 4 else "several" if count <= EACH else "many"
    found = [*map(_found, brief.links), *["unused"] * brief.has_leftovers]
    if brief.is_runner_up and not brief.is_confirmed:
        found.insert(0, "second")
    if brief.rival:
        found.append(f"or {brief.rival.way} {_share(brief.rival.cover)}")
    return f"{brief.question[:_LONGEST_QUESTION]} ; {' '.join(found)} ; {brief.focus} {size} ;"


def _named(fact: Fact) -> str:
    return " ".join([fact.kind, *fact.marks])


def sentence_prompt(brief: Brief, fact: Fact) -> str:
    """The prompt for one fact's sentence."""
    has = sorted(fact.values.keys() - _IMPLIED)
    return f"{_context(brief)} {_named(fact)}: {' '.join(has)}"


def retrieve_prompt(brief: Brief, left: Sequence[Fact]) -> str:
    """The prompt for Retrieve, given the facts that no sentence has told yet."""
    return f"{_context(brief)} more? {' '.join(dict.fromkeys(map(_named, left)))}"


class Model(Protocol):
    """What is asked of the generator."""

    def retrieve(self, prompts: Sequence[str]) -> list[float]: ...

    def segments(self, prompts: Sequence[str]) -> list[Segment]: ...


@dataclass(frozen=True)
class PromptedWriter:
    """Writes by prompting the generator."""

    model: Model

    def segments(self, brief: Brief) -> dict[Fact, Segment]:
        """The generator's sentence for each fact. Equal prompts are run once."""
        prompts = {fact: sentence_prompt(brief, fact) for fact in brief.facts}
        distinct = list(dict.fromkeys(prompts.values()))
        written = dict(zip(distinct, self.model.segments(distinct), strict=True))
        return {fact: written[prompt] for fact, prompt in prompts.items()}

    def retrieve(self, brief: Brief, lefts: Sequence[Sequence[Fact]]) -> list[float]:
        """The generator's P(Retrieve) for each list of untold facts."""
        return self.model.retrieve([retrieve_prompt(brief, left) for left in lefts])
