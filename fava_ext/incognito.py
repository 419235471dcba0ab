"""Masks figures under `fava --incognito`. As elsewhere in Fava, dates and accounts stay legible."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass

from fava.context import g
from flask import current_app

from beancount_rag.ledger.accounts import is_under

_MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
_YEAR = r"(?:19|20)\d\d"
_DATE = rf"{_YEAR}-(?:\d\d-\d\d|Q[1-4]|W\d\d|[01]\d)|FY{_YEAR}|(?:in|{_MONTHS}) {_YEAR}"
_PIECE = re.compile(rf"\b(?P<date>{_DATE})(?![.,]?\d)|(?P<name>\b[\w-]+(?::[\w-]+)+)|\d")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Mask:
    """If it is on, turns the digits in a text into X, but for dates and accounts."""

    is_on: bool
    accounts: Collection[str] = ()

    def __call__(self, text: str) -> str:
        return _PIECE.sub(self._piece, text) if self.is_on else text

    def _piece(self, match: re.Match[str]) -> str:
        name = match["name"]
        is_account = name and any(is_under(account, name) for account in self.accounts)
        return match[0] if match["date"] or is_account else _DIGIT.sub("X", match[0])

    def table(self, text: str) -> str:
        """Masks CSV, cell by cell."""
        if not self.is_on:
            return text
        masked = io.StringIO()
        for row in csv.reader(io.StringIO(text, newline="")):
            # -12.50 is a number, but a spreadsheet would run -XX.XX as a formula.
            csv.writer(masked).writerow("'" * cell.startswith("-") + self(cell) for cell in row)
        return masked.getvalue()


def current_mask() -> Mask:
    """The mask for the request that is being served."""
    return Mask(current_app.config["INCOGNITO"], g.ledger.attributes.accounts)
