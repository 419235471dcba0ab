"""Words that mean the same, in six languages. The encoder alone does not know enough of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from beancount_rag.collector import collector_paused
from beancount_rag.text.words import (
    MOST_TEXTS,
    content_terms,
    is_cjk,
    is_grammar,
    plain_form,
    units,
)

#: The most words, or Chinese characters, that a name is looked up by.
_LONGEST = 5
#: A shorter word is no compound, and a shorter part of one may be there by chance.
_COMPOUND, _PART = 8, 4
_CATEGORY = re.compile(r"^[a-z.-]+: ", re.MULTILINE)
_AFTER_A_NAME = re.compile("[|<]")


def source() -> str:
    """One meaning to a line: `category: name | name < broader, broader`, the ends optional.

    After a leading `*` the names are rivals, such as brands, and only the broader word finds them.
    After a leading `=` they are those of one firm.
    """
    listed = sorted(files(__package__).joinpath("synonyms").iterdir(), key=lambda file: file.name)
    return "\n".join(file.read_text(encoding="utf-8") for file in listed)


@dataclass(frozen=True)
class Slot:
    """One thing that a phrase names, and the meanings that it may have."""

    text: str
    senses: frozenset[int]
    is_firm: bool = False

    @property
    def is_common(self) -> bool:
        """Whether it is a known word, and no proper name."""
        return bool(self.senses) and not self.is_firm


class Thesaurus:
    """Names and their meanings. A meaning, or sense, is the number of its line."""

    def __init__(self, text: str) -> None:
        self._senses: dict[str, tuple[int, ...]] = {}
        heads, above = defaultdict(list), []
        self._parts = lru_cache(maxsize=65536)(self._known_ends)
        self._rivals: set[int] = set()
        lines = [*filter(None, _CATEGORY.sub("", text).splitlines())]
        self._firms = {sense for sense, line in enumerate(lines) if line.startswith("=")}
        text = "\n".join(line.removeprefix("=") for line in lines)
        self._plainest = [_AFTER_A_NAME.split(line, 1)[0] for line in text.splitlines() if line]
        keys = re.sub(r"[^\w|<,*\n]", "", plain_form(text))
        for sense, line in enumerate(filter(None, keys.splitlines())):
            names, _, broader = line.removeprefix("*").partition("<")
            if line.startswith("*"):
                self._rivals.add(sense)
            else:
                heads[names.partition("|")[0]].append(sense)
            above.append(broader.split(",") if broader else [])
            own = (sense,)  # most names have one meaning, and then share this
            for name in set(names.split("|")):
                self._senses[name] = self._senses.get(name, ()) + own
        self._broader = [
            [sense for name in names for sense in heads.get(name) or self._meant_by(name)]
            for names in above
        ]

    def _meant_by(self, name: str) -> frozenset[int]:
        return frozenset(self._senses.get(name, ())) - self._rivals

    def _runs(self, words: Sequence[str], start: int) -> Iterator[tuple[int, Sequence[int]]]:
        """The names that begin at a word, longest first: where each ends, and what it means."""
        for end in range(min(start + _LONGEST, len(words)), start, -1):
            if senses := self._senses.get("".join(words[start:end])):
                yield end, senses

    def _known_ends(self, word: str) -> list[str]:
        """The known ends of a word that is not known itself: "Aufsitzrasenmäher"."""
        if len(word) < _COMPOUND or word in self._senses:
            return []
        sizes = range(len(word) - 1, _PART - 1, -1)
        first = next((word[:size] for size in sizes if word[:size] in self._senses), "")
        last = next((word[-size:] for size in sizes if word[-size:] in self._senses), "")
        if len(first) + len(last) > len(word):
            return [max(last, first, key=len)]
        whole = first and last and len(first) + len(last) >= len(word) - 2
        return [part for part in (first, last) if whole or len(part) > _PART]

    def senses_in(self, text: str) -> set[int]:
        """Every meaning that any word or run of words in the text may have."""
        found, senses = units(text), set[int]()
        words = [key for _, key in found]
        for start, (written, name) in enumerate(found):
            senses.update(*map(self._senses.__getitem__, self._parts(name)))
            # "La" is not LA, and the "die" of "die Küche" is no tool.
            if not is_grammar(written):
                senses.update(self._senses.get(name, ()))
            for word in words[start + 1 : start + _LONGEST]:
                senses.update(self._senses.get(name := name + word, ()))
        return senses

    def broader(self, senses: set[int]) -> set[int]:
        """Two steps up: a MacBook is a laptop, and a laptop a computer."""
        above = {other for sense in senses for other in self._broader[sense]}
        return above | {other for sense in above for other in self._broader[sense]}

    def slots(self, text: str) -> tuple[Slot, ...]:
        """The things that a text names, each by the longest name that fits."""
        found, start = units(text), 0
        words = [key for _, key in found]
        slots: list[Slot] = []
        while start < len(words):
            end, senses = next(self._runs(words, start), (start + 1, ()))
            said = ("" if is_cjk(words[start]) else " ").join(word for word, _ in found[start:end])
            if parts := [] if senses else self._parts(words[start]):
                slots += [Slot(part, self._meant_by(part)) for part in parts]
            elif not senses and is_cjk(said) and slots and not slots[-1].senses:
                slots[-1] = Slot(slots[-1].text + said, frozenset())
            else:
                own = frozenset(senses) - self._rivals
                slots.append(Slot(said, own, bool(own) and own <= self._firms))
            start = end
        return tuple(slot for slot in slots if content_terms(slot.text)) or tuple(slots)

    def glosses(self, text: str) -> Iterator[str]:
        """The plainest name of each thing in a text. For a brand, that of what it stands for."""
        for slot in self.slots(text):
            for sense in self._senses.get("".join(key for _, key in units(slot.text)), ())[:1]:
                for meant in self._broader[sense][:1] if sense in self._rivals else [sense]:
                    yield self._plainest[meant].strip().lower()


@cache
def thesaurus() -> Thesaurus:
    """The shipped thesaurus, read once."""
    with collector_paused():
        return Thesaurus(source())


@lru_cache(maxsize=4096)
def slots_of(text: str) -> tuple[Slot, ...]:
    """The things that a text names."""
    return thesaurus().slots(text)


@lru_cache(maxsize=MOST_TEXTS)
def senses_of(text: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The meanings that a text names, and those that they lie within."""
    senses = thesaurus().senses_in(text)
    return tuple(senses), tuple(thesaurus().broader(senses))


def names_a_firm(text: str) -> bool:
    """Whether a well-known firm is among the things that it names."""
    return any(slot.is_firm for slot in slots_of(text))


def are_rivals(phrase: str, name: str) -> bool:
    """Whether they name two kinds of one thing, as car and home insurance do."""
    meant = {sense for slot in slots_of(phrase) if " " in slot.text for sense in slot.senses}
    above, own = thesaurus().broader(meant), set(senses_of(name)[0])
    shared = above & own & {*senses_of(phrase)[0]}
    others = own - above - {*senses_of(phrase)[0]}
    return meant.isdisjoint(own) and any(shared & thesaurus().broader({one}) for one in others)


@cache
def _places() -> frozenset[str]:
    text = files(__package__).joinpath("synonyms", "places.txt").read_text(encoding="utf-8")
    return frozenset(name.strip() for name in re.split(r"[|<,\n]", text.casefold()))


def is_a_place(text: str) -> bool:
    """Whether it is the name of a town, a region or a country."""
    return text.casefold() in _places()
