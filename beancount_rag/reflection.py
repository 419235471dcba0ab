"""What answers and drafts both carry: a status, reflection tokens and cited entries."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["answered", "flagged", "declined"]
Json = dict[str, Any]


@dataclass(frozen=True)
class Citation:
    """A Beancount entry that an answer or a draft rests on."""

    entry: Any
    is_rel: float | None = None
    #: Those of its postings that were counted.
    postings: tuple[Any, ...] = ()

    @property
    def filename(self) -> str:
        return str(self.entry.meta.get("filename", ""))

    @property
    def lineno(self) -> int:
        return int(self.entry.meta.get("lineno", 0))


@dataclass(frozen=True)
class Reflection:
    """Self-RAG's four reflection tokens: Retrieve, IsRel, IsSup and IsUse."""

    retrieve: bool
    is_rel: float | None
    is_sup: str
    is_use: int
