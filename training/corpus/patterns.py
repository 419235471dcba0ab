"""Question patterns: reading the files, and checking them."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from beancount_rag.models.labels import FOCUSES, HEADS
from router.query import Condition
from training.corpus.concepts import HERE, concepts

NAME_SLOTS = "expense income payee payer item asset debt person tag place commodity ref field"
VALUE_SLOTS = "when period asof earlier over amount n currency"
MARK = re.compile(
    r"\{(?:(?P<slot_role>from|not|vs|anchor):)?(?P<slot>[a-z]+)\}"
    r"|\[(?:(?P<role>from|not|vs|anchor|odd|field):)?(?P<words>[^\[\]{}=:]+)(?:=(?P<concept>[a-z.-]+))?\]"
)
CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")


@dataclass(frozen=True, eq=False)
class Pattern:
    text: str
    language: str
    labels: dict[str, str]


@dataclass(frozen=True)
class Piece:
    """Some words of a question, and the part they play."""

    start: int
    end: int
    role: str
    text: str
    #: None for dates and numbers, and for words that a pattern spells out without a category.
    truth: Condition | None
    #: Other readings that are just as fair.
    others: tuple[Condition, ...] = ()


def parse_labels(header: str) -> dict[str, str]:
    kind, *pairs = header.split()
    labels = {head: values[0] for head, values in HEADS.items()} | {"kind": kind}
    labels |= dict(pair.split("=") for pair in pairs)
    if kind == "same":
        labels["follow"] = "yes"
    for head, value in labels.items():
        if value not in HEADS.get(head, ()):
            raise ValueError(f"unknown label {head}={value}")
    return labels


def _check(text: str) -> None:
    if re.search(r"[{}\[\]|]", CHOICE.sub("", MARK.sub("", text))):
        raise ValueError("stray or nested brackets")
    for mark in MARK.finditer(text):
        if mark["slot"] and mark["slot"] not in f"{NAME_SLOTS} {VALUE_SLOTS}".split():
            raise ValueError(f"unknown slot {mark[0]}")
        if mark["concept"] and mark["concept"] not in concepts():
            raise ValueError(f"unknown concept {mark[0]}")


def _read(folder: str, labels_of: Callable[[str], dict[str, str]]) -> list[Pattern]:
    found = []
    for file in sorted(HERE.glob(f"{folder}/*.txt")):
        labels: dict[str, str] = {}
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            try:
                if line.startswith("## "):
                    labels = labels_of(line[3:])
                elif line.strip():
                    _check(line)
                    found.append(Pattern(line.strip(), file.name[:2], labels))
            except ValueError as error:
                raise ValueError(f"{file.name}:{number}: {error}") from error
    return found


@cache
def patterns() -> list[Pattern]:
    return _read("patterns", parse_labels)


def _open_labels(focus: str) -> dict[str, str]:
    if focus not in FOCUSES:
        raise ValueError(f"unknown focus {focus}")
    return parse_labels("find") | {"focus": focus}


@cache
def open_patterns() -> list[Pattern]:
    """Open questions, and under the focus "none" others that sound like them."""
    return _read("open", _open_labels)
