"""Where a noted running balance proves an account's entries, and where it breaks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from beancount_rag.history.proof.noted import Row, offsets

#: A balance that is right again within so many noted days was mistyped, or out of order.
_RECOVERY = 10
#: An entry whose balance follows on one of so many days away has the wrong date.
_FAR = 25
#: The most entries in a row that are taken for misdated together.
_RUN = 30


@dataclass(frozen=True)
class Break:
    """Over these rows the books gained `excess` on the bank."""

    #: The last row that agrees with the bank.
    last: Row
    rows: Sequence[Row]
    excess: Decimal
    #: False at the end of the books, where no later balance bears it out.
    is_confirmed: bool

    @property
    def unlinked(self) -> list[Row]:
        """The rows whose balance is not another's plus their own amount."""
        balances = {row.balance for row in (self.last, *self.rows)}
        return [r for r in self.rows if r.balance is None or r.balance - r.number not in balances]

    @property
    def copies(self) -> dict[Row, Row]:
        """The rows with the amount and the balance of an earlier one, and that one."""
        firsts: dict[tuple[Decimal, Decimal], Row] = {}
        noted = [(row, row.balance) for row in (self.last, *self.rows) if row.balance is not None]
        pairs = [(row, firsts.setdefault((row.number, balance), row)) for row, balance in noted]
        return {row: first for row, first in pairs if row is not first}


def _misdated(rows: Sequence[Row]) -> dict[Row, Row]:
    """Rows that exactly fill a gap in the balances of another time, with the row before it."""
    ending, starting = defaultdict[Decimal, list[Row]](list), defaultdict[Decimal, list[Row]](list)
    for row in rows:
        if row.balance is not None and row.number:
            ending[row.balance].append(row)
            starting[row.balance - row.number].append(row)
    found: dict[Row, Row] = {}
    for balance, (first, *others) in starting.items():
        before = ending.get(balance, [])
        if others or len(before) != 1 or abs(before[0].day - first.day) <= _FAR:
            continue
        run = [first]
        while len(run) <= _RUN and len(after := starting.get(run[-1].balance or balance, [])) == 1:
            if abs(after[0].day - run[-1].day) > _FAR:
                if 0 <= after[0].day - before[0].day <= _FAR + run[-1].day - first.day and (
                    not before[0].day <= first.day <= after[0].day
                ):
                    found |= dict.fromkeys(run, before[0])
                break
            run.append(after[0])
    return found


class RunningBalance:
    """The noted balances of one account and currency: what they prove, and their breaks."""

    def __init__(self, rows: list[Row]) -> None:
        self.misdated = _misdated(rows)
        for row, before in self.misdated.items():
            row.day = before.day
        rows.sort(key=lambda row: row.day)
        self.account, self.currency = rows[0].leg.account, rows[0].leg.currency
        self.breaks: list[Break] = []
        #: The ids of the transactions whose amounts the bank bears out.
        self.proved: set[int] = set()
        #: The days, as ordinals, on which the bank had nothing but what is booked.
        self.days: set[int] = set()
        self._follow(rows)

    def _follow(self, rows: list[Row]) -> None:
        noted = offsets(rows, [row.balance for row in rows])
        days, on = [*noted], defaultdict(list)
        for row in rows:
            on[row.day].append(row)
        total, ends = Decimal(0), {}
        for day, some in on.items():
            total = ends[day] = total + sum(row.number for row in some)

        def lasting(start: int) -> Iterator[tuple[int, Decimal]]:
            for at in range(start, len(days)):
                later = set[Decimal]().union(*(noted[day] for day in days[at + 1 : at + 3]))
                if common := noted[days[at]] & later:
                    yield at, min(common)

        at, offset = next(lasting(0), (len(days), Decimal(0)))
        while at < len(days) - 1:
            soon = islice(range(at + 1, len(days)), _RECOVERY)
            again = next(((i, offset) for i in soon if offset in noted[days[i]]), None)
            settled = again or next(lasting(at + 1), None)
            then, now = settled or (len(days) - 1, min(noted[days[-1]]))
            span = range(days[at] + 1, days[then] + 1)
            between = [row for day in span for row in on.get(day, ())]
            if now == offset:
                self.proved.update(row.leg.transaction_id for row in between)
                self.days.update(span)
            else:
                last = next(r for r in on[days[at]] if r.balance == ends[days[at]] + offset)
                self.breaks.append(Break(last, between, offset - now, bool(settled)))
            at, offset = then, now
