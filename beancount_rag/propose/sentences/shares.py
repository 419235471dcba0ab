"""Takes out of a statement the part that somebody owes: "half is owed back to me"."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import numpy as np

from beancount_rag.history.chart import Chart
from beancount_rag.ledger.books import Books
from beancount_rag.propose.draft import MissingError, Need
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.figures import take_figures
from beancount_rag.propose.sentences.marks import OWED_ON
from beancount_rag.propose.sentences.scan import Run, Scan
from beancount_rag.text.amounts import find_amounts
from beancount_rag.text.dates import find_dates
from beancount_rag.text.dates.numbers import whole_number
from beancount_rag.text.words import content_terms, readable, terms

#: What an account for debts is called when it is not one debtor's own.
_ANYONE = frozenset(
    terms(
        """receivable receivables accounts owed due me to from friends family others other people
        personal shared split splitwise iou ious loans lent reimbursable reimbursement misc payable
        forderungen auslagen freunde creances amis cobrar por amigos debtors current"""
    )
)


@dataclass(frozen=True)
class Share:
    #: A part of the whole, or an amount.
    size: Fraction | Decimal
    debtor: str
    currency: str | None = None

    def of(self, whole: Decimal) -> Decimal:
        if isinstance(self.size, Decimal):
            return self.size
        part = whole * self.size.numerator / self.size.denominator
        return part.quantize(whole, ROUND_HALF_UP)


def _take_part(scan: Scan, within: Run) -> Fraction | None:
    for at in range(*within):
        number = whole_number(scan, at) if scan.is_plain(at) and scan.opens(at) else None
        if named := scan.phrase(at, "part"):
            scan.take(at, named[1])
            return Fraction(named[0])
        if number and number[0] and (unit := scan.phrase(number[1], "percent")):
            scan.take(at, unit[1])
            return Fraction(number[0], 100)
        if number and number[0] and (unit := scan.phrase(number[1], "ways")):
            scan.take(at, unit[1])
            return 1 - Fraction(1, number[0])
    return None


def _says_more(scan: Scan, clause: Run, today: date) -> bool:
    """Besides who owes: "30 each", "12.5%", or a day, which may be when it is due."""
    left = (at for at in range(*clause) if scan.is_plain(at))
    tags = ("sum", "weekday", "wallet")
    return bool(find_dates(scan.rest(clause), today)) or any(
        scan.word(at).isdigit() or any(scan.phrase(at, tag) for tag in tags) for at in left
    )


def take_share(scan: Scan, today: date, books: Books, case: Case) -> Share | None:
    owed = next((run for _, run in scan.phrases("owed")), None)
    split = next((run for _, run in scan.phrases("split")), None)
    if not owed and not split:
        return None
    for run in filter(None, (owed, split)):
        scan.take(*run)
    clause, whole = scan.clause((owed or split or Run(0, 0)).at), Run(0, len(scan.words))
    size: Fraction | Decimal | None = _take_part(scan, clause) or _take_part(scan, whole)
    amounts = find_amounts(scan.unread_text(), (), books.commodities)
    is_apart = any(not clause.at <= scan.run_of(m.start, m.end).at < clause.end for m in amounts)
    debtor, currency = "", None
    if owed and is_apart:
        figures = take_figures(scan, books, case, clause) if size is None else []
        size, currency = (figures[0].number, figures[0].currency) if figures else (size, None)
        if figures[1:] or _says_more(scan, clause, today):
            case.doubts.append(f"Not all of “{scan.said(*clause)}” was understood.")
        debtor = scan.rest(clause)
        scan.take(*clause)
    elif owed and scan.is_capital(owed.at - 1):
        debtor = scan.said(owed.at - 1, owed.at)
    if not content_terms(debtor):
        companions = [run.end for link, run in scan.phrases("link") if link == "with"]
        debtor = " ".join(scan.said(at, at + 1) for at in companions if scan.is_capital(at))
    if size is None and split:
        case.doubts.append("It does not say how it was split, so half is taken to be owed.")
    return Share(size if size is not None else Fraction(1, 2 if split else 1), debtor, currency)


def debt_account(
    chart: Chart,
    concept: str,
    name: str,
    day: date,
    currency: str | None,
    part: Decimal | None = None,
) -> str:
    """The `receivable` or `payable` account that is this person's, or else anybody's."""
    fitting = chart.usable(day, currency) & chart.is_debt(concept)
    accounts = [chart.accounts[row] for row in np.flatnonzero(fitting)]
    words = {account: set(terms(readable(account.partition(":")[2]))) for account in accounts}
    own = [a for a in accounts if (words[a] - _ANYONE) & set(content_terms(name))]
    common = [a for a in accounts if set(terms(readable(a.rpartition(":")[2]))) <= _ANYONE]
    if len(own or common) == 1:
        return (own or common)[0]
    whose = "what you are owed" if concept == "receivable" else "what you owe"
    question = f"Which account holds {whose}{f', {part} {currency}' if part else ''}?"
    if not accounts:
        held = f" in {currency}" if currency else ""
        question = f"The ledger has no account for {whose}{held}. Open one, or name the one to use."
    raise MissingError(Need("owed-on", question, (own or common or accounts)[:8], OWED_ON))
