"""What Fava hands the extension after each load."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, eq=False)
class Source:
    """One version of the ledger, as Fava loaded it."""

    path: Path
    entries: Sequence[Any]
    errors: Sequence[Any]
    options: Mapping[str, Any]
    config: object
