"""The bookkeeping categories and their words."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from beancount_rag.text import thesaurus

HERE = Path(__file__).parent
LANGUAGES = ("en", "de", "fr", "es", "zh", "fa")

Words = dict[str, list[str]]


@dataclass(frozen=True, eq=False)
class Concept:
    """A bookkeeping category, with its names, merchants and items in each language."""

    id: str
    root: str
    parents: tuple[str, ...]
    accounts: Words = field(default_factory=dict)
    phrases: Words = field(default_factory=dict)
    merchants: list[str] = field(default_factory=list)
    items: list[Words] = field(default_factory=list)


@cache
def concepts() -> dict[str, Concept]:
    """Every category, by its id."""
    words: dict[str, dict[str, Any]] = {}
    for file in sorted(HERE.glob("lexicon/*.toml")):
        words |= tomllib.loads(file.read_text(encoding="utf-8"))
    found, root = {}, ""
    for line in (HERE / "concepts.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            root = line.strip("[]")
        elif not line.startswith(("#", "~")):
            for entry in line.split():
                name, *parents = entry.split("+")
                if "." in name:
                    parents.insert(0, name.rpartition(".")[0])
                found[name] = Concept(name, root, tuple(parents), **words.pop(name, {}))
    if words:
        raise ValueError(f"the lexicon has concepts that concepts.txt lacks: {sorted(words)}")
    return found


@cache
def lineage(concept: str) -> frozenset[str]:
    """The concept and everything it lies inside."""
    return frozenset({concept}).union(*map(lineage, concepts()[concept].parents))


@cache
def near_synonyms(concept: str) -> list[str]:
    """The categories that are nearly the same as this one."""
    lines = (HERE / "concepts.txt").read_text(encoding="utf-8").splitlines()
    groups = [line.split()[1:] for line in lines if line.startswith("~")]
    return [other for group in groups if concept in group for other in group if other != concept]


@cache
def things() -> list[tuple[str, list[str]]]:
    """Particular things, each with its category and its names in every language."""
    found = re.findall(r"^([a-z.-]+): (.*)$", thesaurus.source(), re.MULTILINE)
    if unknown := {concept for concept, _ in found} - concepts().keys():
        raise ValueError(f"the thesaurus has concepts that concepts.txt lacks: {sorted(unknown)}")
    return [(concept, [name.strip() for name in names.split("|")]) for concept, names in found]
