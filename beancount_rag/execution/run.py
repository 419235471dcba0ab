"""One plan's access to the figures: every query checked, every conversion noted."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from operator import itemgetter

from beancount.core import data

from beancount_rag.execution.evidence import Evidence
from beancount_rag.execution.recompute import cells_of, matching_legs
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Legs
from beancount_rag.planning.plan import Select
from beancount_rag.text import money
from beancount_rag.text.money import Amounts
from router.query import Answerer, Cell, Pooling, Query

AS_BOOKED = "units"
AT_COST = "at_cost"
_POOLED = (None, "month", "quarter", "year")


@dataclass(frozen=True)
class Tally:
    cells: list[Cell]
    legs: Legs
    #: Whether the mirror's cells are those of the entries.
    agreed: bool


def _in_order(cells: Iterable[Cell]) -> list[Cell]:
    return sorted(cells, key=itemgetter(1, 0, 2))


@dataclass
class Run:
    books: Books
    mirror: Answerer
    today: date
    #: A currency to convert to, AS_BOOKED or AT_COST. None converts only what is mixed.
    conversion: str | None = None
    #: Each payee's usual spelling.
    spellings: Mapping[str, str] = field(default_factory=dict)
    #: IsRel of the transactions that retrieval found.
    relevance: Mapping[int, float] = field(default_factory=dict)
    #: Shared by the readings of one question, which ask much the same.
    known: dict[Query, Tally] = field(default_factory=dict)
    #: False once the mirror and the entries have disagreed.
    agreed: bool = True
    notes: dict[str, None] = field(default_factory=dict)
    _inexact: set[str] = field(default_factory=set)
    _asked: dict[Query, None] = field(default_factory=dict)

    def note(self, text: str) -> None:
        self.notes[text] = None

    def tally(self, select: Select, group: str | None = None, every: str | None = None) -> Tally:
        """Its cells tell apart the stretches of time that `every` names, if no others."""
        query, home = select.query(group), self.books.currency
        if self.conversion in (None, AS_BOOKED, AT_COST, home) and every in _POOLED:
            query = replace(query, pooling=Pooling(home, monthly=every is not None))
        if query not in self.known:
            cells = _in_order(self.mirror.cells(query))
            agreed = cells == _in_order(cells_of(query, self.books))
            self.known[query] = Tally(cells, matching_legs(query, self.books), agreed)
        self._asked[query] = None
        self.agreed &= self.known[query].agreed
        return self.known[query]

    @property
    def queries(self) -> list[Query]:
        """What the mirror was asked, in order."""
        return list(self._asked)

    def target(self, currencies: Iterable[str]) -> str | None:
        """The currency in which to state figures made of these, if they are to be converted."""
        if self.conversion == AS_BOOKED:
            return None
        if self.conversion not in (None, AT_COST):
            return self.conversion
        used = set(currencies)
        single_currency = len(used) == 1 and used.isdisjoint(self.books.held_at_cost)
        return None if single_currency else self.books.currency

    def value(self, cells: Iterable[Cell], target: str | None) -> Amounts:
        """The sum of flows, unrounded, each at the price on its own day."""
        return money.total(
            self._converted(cell.currency, cell.number, target, cell.day, held=False)
            for cell in cells
        )

    def worth(self, holdings: Amounts, target: str | None, day: date) -> Amounts:
        """The value of holdings, unrounded, at the latest prices on or before `day`."""
        return money.total(
            self._converted(currency, number, target, day, held=True)
            for currency, number in holdings.items()
        )

    def _converted(
        self, currency: str, number: Decimal, target: str | None, day: date, *, held: bool
    ) -> Amounts:
        if target is None or target == currency:
            return {currency: number}
        if not number:
            return {target: number}
        rate = self.books.prices.rate(currency, target, day)
        if rate is None:
            self.note(f"{currency} has no price in {target} for that time, so it is shown apart.")
            return {currency: number}
        when = "the latest prices known on the day" if held else "the price on each date"
        self.note(f"Converted to {target} at {when}.")
        self._inexact.add(target)
        return {target: number * rate}

    def rounded(self, amounts: Amounts, *, quotient: bool = False) -> Amounts:
        """A figure as it is shown. Only what was converted or divided loses digits."""
        shown = {}
        for currency, number in sorted(amounts.items(), key=self._home_currency_first):
            inexact = quotient or currency in self._inexact
            if figure := money.plain(money.to_cents(number) if inexact else number):
                shown[currency] = figure
        zero = self.books.currency if len(amounts) != 1 else next(iter(amounts))
        return shown or {zero: Decimal("0.00")}

    def _home_currency_first(self, amount: tuple[str, Decimal]) -> tuple[bool, str]:
        return amount[0] != self.books.currency, amount[0]

    def size(self, amounts: Amounts, target: str | None) -> Decimal:
        """The one number by which amounts are ordered and compared."""
        if target is not None:
            return money.without_residue(amounts.get(target, Decimal(0)))
        # Figures shown as booked are still ordered by what they are worth.
        size, unpriced = Decimal(0), int(len(amounts) == 1)
        for currency, number in amounts.items():
            rate = self.books.prices.rate(currency, self.books.currency, self.today)
            size += number * (rate or unpriced)
        return money.without_residue(size)

    def evidence(self, *parts: Legs) -> Evidence:
        return Evidence(Legs.joined(self.books.columns, parts), self.relevance)

    def party(self, entry: data.Transaction) -> str:
        """Who a transaction was with. Without a payee, the narration usually says."""
        return self.spellings.get(entry.payee or "", entry.payee) or entry.narration or "(no payee)"
