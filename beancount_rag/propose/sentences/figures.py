"""Takes a statement's date and amounts out of it."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from beancount_rag.ledger.books import Books
from beancount_rag.propose.draft import MissingError, Need
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.scan import Run, Scan
from beancount_rag.text.amounts import AmountMention, find_amounts, read_currency
from beancount_rag.text.dates import DateMention, find_dates

#: A day without a year that falls further back than this may be meant for the days ahead.
_LONG_AGO = 300
_WRITTEN_DAY = re.compile(r"(?<![\w-])\d{4}-\d\d-\d\d(?![\w-])")
_DATED, _AMOUNT = ", dated {}", ", amount {}"


@dataclass(frozen=True)
class Figure:
    run: Run
    number: Decimal
    currency: str | None
    bare: bool
    is_reply: bool = False

    def __str__(self) -> str:
        return f"{self.number} {self.currency or ''}".strip()


def need_amount(question: str, choices: Collection[object] = ()) -> Need:
    return Need("amount", question, [str(choice) for choice in choices], _AMOUNT)


def _need_day(question: str, choices: Collection[date] = ()) -> Need:
    return Need("date", question, [day.isoformat() for day in sorted(choices)], _DATED)


def _day_of(mention: DateMention) -> date | None:
    period = mention.period
    return period.first if period and period.first == period.last else None


def _informal_days(scan: Scan, today: date) -> list[date]:
    """What the date reader leaves alone in a question: "friday", "on the 3rd", "this morning"."""
    days: list[date] = []
    for _, run in scan.phrases("now"):
        scan.take(*run)
    for _, run in scan.phrases("weekday"):
        days += filter(None, map(_day_of, find_dates(f"on {scan.said(*run)}", today)))
        scan.take(*run)
    for _, (at, end) in scan.phrases("ordinal"):
        number = scan.digits(at - 1, 1, 2)
        is_day = scan.touches(at) and scan.words[max(at - 3, 0) : at - 1] == ["on", "the"]
        if is_day and number and number <= 31:
            months = (today - relativedelta(months=back, day=number) for back in range(3))
            days += [day for day in months if day.day == number and day <= today][:1]
            scan.take(at - 3, end)
    return days


def take_day(scan: Scan, today: date, books: Books, case: Case) -> date:
    text = scan.unread_text()
    mentions = find_dates(text, today, books.fiscal_year_end)
    spans = [(mention.start, mention.end) for mention in mentions]
    has_amount = bool(find_amounts(text, spans, books.commodities))
    days, needs, replied, impossible = [], [], None, None
    for mention in mentions:
        run, said = scan.run_of(mention.start, mention.end), text[mention.start : mention.end]
        day, period = _day_of(mention), mention.period
        if said.isdigit() and not has_amount:  # "salary 2015 came in"
            continue
        if period is None:
            impossible = said
            scan.take(*run)
            continue
        if reply := scan.before(run.at, "reply"):
            replied, run = day, Run(reply[1], run.end)
        link = scan.find(run.at, "link")
        is_about = link[0][0] == "for" if link else not mention.year_given or re.search(r"\d", said)
        if day is None and is_about:
            scan.shielded.update(range(*run))  # "rent for March" was paid today
            continue
        scan.take(*run)
        others = [own.first for own in mention.alternatives if own.first]
        if day is None:
            day = min(period.last or today, today)
            needs.append(_need_day(f"Which day was it, {said}?"))
        elif others:
            needs.append(_need_day(f"Which day is “{said}”?", [day, *others]))
        elif not mention.year_given and (today - day).days > _LONG_AGO:
            later = day + relativedelta(years=1)
            needs.append(_need_day(f"Which year is “{said}” in?", [day, later]))
        elif scan.word(run.at).isdigit() and scan.digits(run.end, 1, 2) and not said[-1].isdigit():
            needs.append(_need_day(f"Is “{said}” the date, or is its number the amount?", [day]))
        days.append(day)
    days += _informal_days(scan, today)
    # The date reader passes over a year that is far away, as a slip of the finger gives.
    for unread in _WRITTEN_DAY.finditer(scan.unread_text()):
        impossible = unread[0]
        scan.take(*scan.run_of(*unread.span()))
    if replied:
        return replied
    if impossible:
        raise MissingError(_need_day(f"“{impossible}” is no date. Which day was it?"))
    if len(set(days)) > 1:
        needs = [_need_day("It names several days. Which one is the entry's?", set(days))]
    case.needs += needs[:1]
    return days[0] if days else today


def _figure(scan: Scan, mention: AmountMention, books: Books, case: Case) -> Figure:
    said, low, high = scan.text[mention.start : mention.end], mention.low, mention.high
    run = scan.run_of(mention.start, mention.end)
    if low is None or high is None or low != high:
        raise MissingError(need_amount(f"“{said}” is no exact amount. How much was it?"))
    currency = mention.currency
    if currency is None and _names_currency(said):
        currency = read_currency(said, [books.currency])
        if currency is None:
            question = f"Which currency is “{said}” in? Give the amount with its code."
            raise MissingError(need_amount(question))
    if scan.word(run.at - 1) == "-" and scan.touches(run.at) and not scan.touches(run.at - 1):
        case.doubts.append("The minus sign was left out: say “refund” if the money came back.")
    return Figure(run, low, currency, mention.bare)


def _names_currency(said: str) -> bool:
    return any(read_currency(said, [code]) for code in ("USD", "CNY", "SEK", "MXN", "IRT"))


def _is_count(scan: Scan, figure: Figure) -> bool:
    """The 2 of "2 coffees" and of "lunch for 2", beside another number."""
    at, end = figure.run
    counted = scan.is_plain(end) and scan.word(end).isalpha() and not scan.is_break(end)
    counted = counted and not any(scan.find(end, tag) for tag in ("link", "wallet", "verb"))
    party = figure.number < 10 and scan.word(at - 1) == "for"
    return figure.bare and (counted or party)


def take_figures(scan: Scan, books: Books, case: Case, within: Run | None = None) -> list[Figure]:
    mentions = find_amounts(scan.unread_text(), (), books.commodities)
    runs = [scan.run_of(mention.start, mention.end) for mention in mentions]
    found = [
        (mention, run)
        for mention, run in zip(mentions, runs, strict=True)
        if not within or within.at <= run.at < within.end
    ]
    for mention, run in reversed(found):
        if (reply := scan.before(run.at, "reply")) and reply[0] == "amount":
            figure = replace(_figure(scan, mention, books, case), is_reply=True)
            others = [(m, own) for m, own in found if own != run]
            # The reply to "what did it come to in USD?" adds to the amount in EUR.
            priced = [m for m, _ in others if m.currency]
            kept = [m for m in priced if figure.currency not in (None, m.currency)]
            for _, own in [*others, (mention, Run(reply[1], run.end))]:
                scan.take(*own)
            return [*(_figure(scan, m, books, case) for m in kept if not priced[1:]), figure]
    figures = [_figure(scan, mention, books, case) for mention, _ in found]
    figures = [figure for figure in figures if not _is_count(scan, figure)] or figures
    for figure in figures:
        scan.take(*figure.run)
    return figures
