"""Knows a credit card's payment on either statement, though the bank's wording for it is new."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from beancount_rag.history.accounts.prediction import AccountPredictor
from beancount_rag.history.bank_wording import is_stock
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.index.names import below_root
from beancount_rag.text.name_words import split_words
from beancount_rag.text.words import readable

_PAYMENT = re.compile(
    r"\b(?:e?payments?|e?pay|autopay|pmt|pymt|repayment|direct debit|\w*zahlung|\w*abrechnung"
    r"|ausgleich|lastschrift|paiement|prelevement|reglement|pago|abono|pagamento|betaling)\b|还款"
)
_CARD = re.compile(
    r"\b(?:credit ?(?:card|crd|ca)|(?<!debit )(?:card|crd) (?:services|ending|autopay|epay)\w*"
    r"|kreditkarte\w*|carte de credit|tarjeta de credito|amex|american express)\b|信用卡"
)
_REFUND = re.compile("refund|return|revers|erstattung|rembours|reembolso|devolucion|退")
#: Beside `is_stock`, what a payment's wording may hold without naming any merchant.
_PLAIN = re.compile(
    r"auto|automatic|mastercard|received|electronic|e?payments?|crd|services|ending|bank|statement|balance"
    r"|erhalten|besten|vielen|dank|ihre|merci|recu|gracias|\w*\d\w*"
)
#: A statement is paid within so many days of its last.
_GRACE_DAYS = 62
_LATEST, _HABIT = 6, 3
_SURE, _LIKELY = 0.97, 0.75


class CardPayment(NamedTuple):
    """What a card's payment was booked against, and why."""

    #: The other side's accounts with their chances, the likeliest first.
    guesses: list[tuple[str, float]]
    reason: str


class CardPayments:
    """Tells a card's payment by its wording, and by what was owed on the card."""

    def __init__(self, predictor: AccountPredictor) -> None:
        self._chart, self._precedents = predictor.chart, predictor.precedents.all

    @cached_property
    def _cards(self) -> list[str]:
        """Liabilities that are named like a card, or pay for several kinds of things."""
        chart, pays_for = self._chart, defaultdict(set)
        for precedent in self._precedents:
            if chart.books.root(precedent.debit) == "expenses":
                pays_for[precedent.credit].add(precedent.debit)
        is_used = np.array([len(pays_for[account]) > 2 for account in chart.accounts])
        is_card = (chart.being("credit-card") > 0.5) | (is_used & ~chart.is_debt("payable"))
        return [
            chart.accounts[row] for row in np.flatnonzero(is_card & (chart.roots == "liabilities"))
        ]

    def _own_words(self, card: str) -> set[str]:
        words = set(split_words(readable(below_root(card)).replace(":", " ")))
        return {word for word in words - {"credit", "card", "cards"} if len(word) > 2}

    def _was_owed(self, card: str, number: Decimal, currency: str | None, day: date) -> bool:
        """Whether the card's balance was just this at the end of a recent day."""
        total, balances = Decimal(0), {}
        for leg in self._chart.books.legs_in.get(card, ()):
            if leg.currency == currency and leg.date <= day:
                total += leg.number
                balances[leg.date] = total
        since = day - timedelta(min(_GRACE_DAYS, day.toordinal() - 1))
        return any(owed == number and when >= since for when, owed in balances.items())

    def _received(self, query: PartialEntry, is_plain: bool) -> CardPayment | None:
        """On the card's statement: it came from where the earlier payments did."""
        chart = self._chart
        usable = [
            p
            for p in self._precedents
            if chart.books.root(p.credit) == "assets"
            and chart.takes(p.credit, query.day, query.currency)
        ]
        paid = [p.credit for p in usable if p.debit == query.account][-_LATEST:]
        counts = Counter(paid or [p.credit for p in usable[-100:]])
        if not counts:
            return None
        top = _SURE if is_plain and len(paid) >= _HABIT else _LIKELY
        guesses = [(name, top * count / counts.total()) for name, count in counts.most_common(3)]
        how = "is usually paid from" if paid else "has no earlier payment, and may be paid from"
        return CardPayment(
            guesses, f"It reads as a payment to the card, which {how} {guesses[0][0]}."
        )

    def _sent(self, query: PartialEntry, text: str, rest: set[str]) -> CardPayment | None:
        """On the bank's statement: the words or the amount tell which card."""
        assert query.number is not None
        cards = [card for card in self._cards if self._chart.takes(card, query.day, query.currency)]
        words, is_payment = set(text.split()), bool(_PAYMENT.search(text))
        # "Card payment to Tesco" is a purchase.
        is_bare = is_payment and not rest and "debit" not in words
        says_card = _CARD.search(text) or (is_bare and words & {"card", "visa", "mastercard"})
        named = [
            card
            for card in cards
            if words & self._own_words(card)
            and (says_card or (is_payment and rest <= self._own_words(card)))
        ]
        worded = named or (cards if says_card and (is_payment or not rest - {"credit"}) else [])
        maybe = worded or (cards if is_payment and query.number % 1 else [])
        owed = [c for c in maybe if self._was_owed(c, query.number, query.currency, query.day)]
        if not (found := owed or worded):
            return None
        top = _SURE if owed and worded else _LIKELY
        why = ", and is just what was owed on it" if owed else ""
        paid = [p.debit for p in self._precedents if p.credit == query.account and p.debit in found]
        counts = Counter([*found, *paid[-_LATEST:]])
        guesses = [(card, top * count / counts.total()) for card, count in counts.most_common(3)]
        which = f"a card, perhaps {guesses[0][0]}" if found[1:] else f"the card {found[0]}"
        return CardPayment(guesses, f"It reads as a payment to {which}{why}.")

    def of(self, query: PartialEntry) -> CardPayment | None:
        """The other side of a row that pays a card, or None for any other row."""
        if query.account is None or query.number is None:
            return None
        words = split_words(f"{query.payee} {query.narration}")
        text = " ".join(words)
        rest = {w for w in words if not (is_stock(w) or _PLAIN.fullmatch(w) or _PAYMENT.search(w))}
        if query.account in self._cards and query.number > 0:
            rest -= self._own_words(query.account)
            is_payment = _PAYMENT.search(text) and len(rest) <= 2 and not _REFUND.search(text)
            return self._received(query, not rest) if is_payment else None
        if self._chart.books.root(query.account) == "assets" and query.number < 0:
            return self._sent(query, text, rest)
        return None
