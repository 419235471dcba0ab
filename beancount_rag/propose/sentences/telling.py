"""Tells a statement to be booked from a question to be answered."""

from __future__ import annotations

from collections.abc import Collection
from datetime import date

from beancount_rag.propose.sentences.scan import Scan
from beancount_rag.text.amounts import find_amounts
from beancount_rag.text.dates import find_dates
from beancount_rag.text.normalise import normalise
from beancount_rag.text.words import content_terms

MAX_SENTENCE = 500


def may_be_statement(text: str) -> bool:
    """Whether it is worth offering to draft an entry from what was taken for a question."""
    scan = Scan(normalise(text[:MAX_SENTENCE]))
    has_sign = any(scan.phrases("verb")) or bool(find_amounts(scan.unread_text()))
    return has_sign and not any(scan.phrases("asks"))


def is_statement(text: str, today: date, currencies: Collection[str]) -> bool:
    """In doubt it is a question: "coffee last month" and "the 86.40 on the card" both are."""
    scan = Scan(normalise(text[:MAX_SENTENCE]))
    if any(scan.phrases("asks")) or scan.phrase(0, "opens_question"):
        return False
    dates = find_dates(scan.text, today)
    amounts = find_amounts(scan.unread_text(), [(d.start, d.end) for d in dates], currencies)
    if any(amount.low != amount.high for amount in amounts):
        return False
    verbs = {value for value, _ in scan.phrases("verb")} - {"had"}
    acts = bool(verbs or scan.phrase(0, "order") or any(scan.phrases("split")))
    acts = acts or any(scan.phrases("owed"))
    spans = any(not d.period or d.period.first != d.period.last for d in dates)
    for start, end in [(d.start, d.end) for d in dates] + [(a.start, a.end) for a in amounts]:
        scan.take(*scan.run_of(start, end))
    if not amounts:
        # "Salary came in" and "paid the rent", but not "spent on coffee" or "paid to Lyft".
        first = next((run for _, run in scan.phrases("verb")), None)
        if spans or not first or not verbs & {"in", "out"}:
            return False
        said = scan.said(*first).lower()
        has_object = said == "paid" and first.at < 2 and not scan.phrase(first.end, "link")
        return said in ("came in", "has come in", "arrived", "landed", "got paid", "到账了") or (
            has_object and first.end < len(scan.words) and not scan.phrase(0, "owed")
        )
    if acts:
        return True
    # Without a verb it takes something bought, and an amount that is no count: "coffee 4.50".
    after = scan.run_of(amounts[-1].start, amounts[-1].end).end
    is_last = not amounts[-1].bare or not scan.word(after).isalpha() or not scan.is_free(after)
    is_last = is_last or any(scan.phrase(after, tag) for tag in ("link", "wallet"))
    is_code = any(sign in scan.text for sign in "<>={}")
    return not spans and not is_code and is_last and bool(content_terms(scan.rest()))
