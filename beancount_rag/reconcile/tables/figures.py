"""Amounts as banks write them: 1.234,50-, (12.40), $5 CR."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from beancount_rag.text.dates.money_words import ISO_CODES

_FIGURE = re.compile(
    r"(?P<before>\D{0,8}?)(?P<digits>(?:\d[\d.,' ]{0,28})?\d|[.,]\d{1,8})"
    r"(?P<power>[eE][-+]?\d\d?)?(?:[.,]-{1,2}(?!\S))?(?P<after>\D{0,10})"
)
_AFFIX = re.compile(r"[-+()]|[^-+()\s]+")
_MINUSES = str.maketrans(dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014△▲", "-"))
_SYMBOL = re.compile(
    r"[A-Z]{0,2}[$€£¥₹₽₺₩₪₫฿₴₦₱﷼]|[円元원]|(?:kr|zł|kč|ft|lei|fr|rs|rp|rm|r|tl|руб|р|грн|лв)\.?",
    re.IGNORECASE,
)
_SIDES = dict.fromkeys(("cr", "c", "h", "bij"), 1) | dict.fromkeys(("dr", "db", "d", "s", "af"), -1)
#: By decimal mark. India groups in twos above the thousands.
_SPELLINGS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d\d\d?)*[{other}' ]\d{{3}})(?:[{mark}]\d+)?"
    )
    for mark, other in ((".", ","), (",", "."))
}
_BLANKS = frozenset({"", "-", "--", "---", "–", "—", "/"})


class Figure(NamedTuple):
    """A cell that is an amount, whichever mark is the decimal one."""

    digits: str
    power: str
    is_negative: bool
    #: 1 for a credit and -1 for a debit, where letters say so.
    side: int
    has_plus: bool
    currency: str
    #: Such as "€", in lower case.
    symbol: str

    def size(self, mark: str) -> Decimal | None:
        """Its size with this decimal mark, or None if it cannot be read so."""
        if not _SPELLINGS[mark].fullmatch(self.digits):
            return None
        whole, _, part = self.digits.partition(mark)
        whole = whole if whole.isdigit() else "".join(filter(str.isdigit, whole))
        size = Decimal(f"{whole or 0}.{part}{self.power}")
        return size if size.adjusted() < 15 else None


def is_blank(cell: str) -> bool:
    """Whether a cell is empty, or has only a dash or a slash."""
    return cell in _BLANKS


@lru_cache(maxsize=4096)
def _affixes(text: str) -> tuple[bool, int, bool, str, str] | None:
    pieces, side, currency = _AFFIX.findall(text.translate(_MINUSES)), 0, ""
    symbol = ""
    for piece in pieces:
        if piece.rstrip(".").lower() in _SIDES and not side:
            side = _SIDES[piece.rstrip(".").lower()]
        elif piece in ISO_CODES:
            currency = piece
        elif _SYMBOL.fullmatch(piece):
            symbol = piece.rstrip(".").lower()
        elif piece not in "-+()":
            return None
    if pieces.count("(") != pieces.count(")") or pieces.count("-") > 1:
        return None
    return "-" in pieces or "(" in pieces, side, "+" in pieces, currency, symbol


def figure(cell: str) -> Figure | None:
    """The cell as an amount, or None if it is none."""
    found = _FIGURE.fullmatch(cell)
    affixes = found and _affixes(f"{found['before']} {found['after']}")
    if not found or not affixes:
        return None
    digits = found["digits"]
    # The point of ".50" and not that of "Rs.50".
    if found["before"].endswith(".") and not found["before"][-2:-1].isalpha():
        return None
    is_spelt = any(spelling.fullmatch(digits) for spelling in _SPELLINGS.values())
    return Figure(digits, found["power"] or "", *affixes) if is_spelt else None


def possible_marks(figures: Iterable[Figure]) -> dict[str, int]:
    """For each decimal mark, how many of the figures can be read with it alone."""
    votes = {".": 0, ",": 0}
    for one in figures:
        fitting = [mark for mark in votes if _SPELLINGS[mark].fullmatch(one.digits)]
        if len(fitting) == 1:
            votes[fitting[0]] += 1
    return votes


def signed(figures: Sequence[Figure | None], mark: str) -> list[Decimal | None]:
    """A column's numbers. Where only credits are marked, as on a card, the others are debits."""
    given = [one for one in figures if one]
    has_credits = any(one.side > 0 or one.has_plus for one in given)
    has_debits = any(one.side < 0 or (one.is_negative and not one.side) for one in given)
    bare = -1 if has_credits and not has_debits else 1
    # A minus on every "CR" only repeats it. One on a few of them marks a reversal.
    unsigned = {one.side for one in given if not one.is_negative}

    def number(one: Figure) -> Decimal | None:
        size = one.size(mark)
        if one.side:
            sign = -one.side if one.is_negative and one.side in unsigned else one.side
        else:
            sign = -1 if one.is_negative else 1 if one.has_plus else bare
        return -size if size and sign < 0 else size

    return [number(one) if one else None for one in figures]
