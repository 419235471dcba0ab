"""The query language as it is explained to a language model."""

from __future__ import annotations

from functools import cache
from importlib import resources
from typing import Literal, NamedTuple


class Example(NamedTuple):
    """A question and its query, in the text form."""

    question: str
    query: str


def _read(name: str) -> str:
    return resources.files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8").strip()


def guide(form: Literal["text", "json"]) -> str:
    """How to write a query in one form, what it can read, and what its figures mean."""
    return "\n\n".join(map(_read, (f"{form}_form", "sources", "meanings")))


@cache
def examples() -> tuple[Example, ...]:
    """About the ledger of the language's manual."""
    lines = _read("examples").splitlines()
    return tuple(map(Example, lines[::2], map(str.strip, lines[1::2])))
