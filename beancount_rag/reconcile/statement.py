"""A statement as plain data, whatever file it came from."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from decimal import Decimal

from beancount_rag.errors import StatementError
from beancount_rag.history.matching.movements import Movement

MAX_MEGABYTES, MAX_ROWS = 20, 200_000


@dataclass(frozen=True, slots=True)
class Row(Movement):
    """A row of a statement. Its sign is the file's until `Statement.reversed` turns it."""

    #: Its line in a table, or else its place among the file's transactions.
    line: int = 0
    bank_id: str = ""

    @property
    def words(self) -> str:
        """Its payee and text, on one line."""
        return " ".join(f"{self.payee} {self.text}".split())


@dataclass(frozen=True)
class Statement:
    """The rows and balances of one account in one currency."""

    #: Oldest first.
    rows: Sequence[Row]
    #: Empty where the file does not say.
    currency: str = ""
    #: The days that it says it covers.
    first: datetime.date | None = None
    last: datetime.date | None = None
    #: The balances before its rows and after them.
    opening: Decimal | None = None
    closing: Decimal | None = None
    #: The day of `closing`, where that may be later than `last`.
    closing_day: datetime.date | None = None
    #: 1 where the balances were seen to rise with the rows, -1 to fall, and 0 if neither was seen.
    balance_sign: int = 0
    #: Whether the file says which way the money went, as columns of debits and credits do.
    is_sign_stated: bool = False
    #: Whether the rows have the ledger's sign already, whatever was said or remembered.
    is_sign_settled: bool = False
    #: False where it tells two directions apart, in words or columns that are not known.
    has_signs: bool = True
    #: What the bank has not booked yet.
    pending: Sequence[Row] = ()
    #: The bank's name for the account, where a file may hold several.
    number: str = ""

    @property
    def total(self) -> Decimal:
        """The sum of its rows."""
        return sum((row.number for row in self.rows), Decimal(0))

    def reversed(self) -> Statement:
        """The statement with the sign of each row turned."""
        rows, pending = (
            [replace(row, number=-row.number) for row in own] for own in (self.rows, self.pending)
        )
        return replace(self, rows=rows, pending=pending, balance_sign=-self.balance_sign)


_CHOICES = {"dates": ("dmy", "mdy", "ymd"), "decimal": (".", ","), "sign": ("same", "reversed")}


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What a file may leave open. None is for the file and the books to settle."""

    #: dmy, mdy or ymd.
    dates: str | None = None
    #: The decimal mark.
    decimal: str | None = None
    #: "same" if money out is negative, as in the ledger, or else "reversed".
    sign: str | None = None
    #: Roles with a column's number or heading: "date=1,debit=Paid out,credit=Paid in".
    columns: str | None = None
    encoding: str | None = None
    #: The one currency to reconcile, and the bank's number of the one account.
    currency: str | None = None
    number: str | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value, choices = getattr(self, field.name), _CHOICES.get(field.name)
            if value is not None and not (value in choices if choices else isinstance(value, str)):
                allowed = " or ".join(f"“{choice}”" for choice in choices or ()) or "text"
                raise StatementError(f"{field.name} must be {allowed}, not “{value}”.")


@dataclass(frozen=True)
class Reading:
    """What a file holds, and how it was read."""

    statements: Sequence[Statement]
    #: For the user, as a term and its description.
    facts: Sequence[tuple[str, str]]
    warnings: Sequence[str] = ()
    #: What is the same in each of this bank's files, and the layout to remember under it.
    signature: str = ""
    layout: Layout = Layout()
    #: The ledger's account, where an importer names it.
    account: str | None = None
    #: False where lines that may be rows were left out, with a warning.
    is_whole: bool = True


def check_size(size: int) -> None:
    """Raises StatementError for a file of too many bytes."""
    if size > MAX_MEGABYTES * 1_000_000:
        raise StatementError(
            f"The statement is larger than {MAX_MEGABYTES} MB. Download a shorter period."
        )


def check_rows(count: int) -> None:
    """Raises StatementError for a file of too many rows."""
    if count > MAX_ROWS:
        raise StatementError(
            f"The statement has more than {MAX_ROWS:,} rows. Download a shorter period."
        )
