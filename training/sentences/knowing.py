"""Hints as they would be if the line were about its ledger.

A line is given a ledger at random, which seldom has its names. A user's ledger mostly has them.
"""

from __future__ import annotations

from collections import defaultdict
from random import Random

from beancount_rag.ask.parse.question import Question
from beancount_rag.models.runtime import Floats
from beancount_rag.propose.sentences.hints import SENTENCE_HINTS, hints_of
from beancount_rag.propose.sentences.statement import LOANS, OUTGOING
from beancount_rag.text.words import content_terms
from training.tagging.examples import owners
from training.tagging.markup import Line

#: Hints that come together, and how often a span of some tag has them.
Chances = dict[tuple[str, ...], float]

_WALLET: Chances = {
    ("assets",): 0.35,
    ("liabilities",): 0.15,
    ("assets", "payees", "whole payee"): 0.08,
    ("liabilities", "payees"): 0.05,
}
_PERSON: Chances = {("assets", "payees"): 0.3, ("liabilities",): 0.25}
_PAYEE = ("payees", "whole payee")
_BY_TAG: dict[str, Chances] = {
    "from": _WALLET,
    "to": _WALLET,
    "debtor": _PERSON,
    "asset": {("commodities", "assets"): 0.8},
    "label": {("expenses",): 0.5, ("liabilities",): 0.1},
    "who": {_PAYEE: 0.35, ("payees",): 0.2},
    "what": {("narrations", "expenses"): 0.25, ("narrations",): 0.25, ("payees",): 0.04},
}
_OF_INCOME: dict[str, Chances] = {
    "who": {
        (*_PAYEE, "payers"): 0.3,
        ("payees", "payers"): 0.15,
        (*_PAYEE, "payers", "billed"): 0.1,
    },
    "what": {("narrations", "income"): 0.4, ("narrations",): 0.2},
}
#: Large books have many words by chance.
_BY_CHANCE = {"narrations": 0.15, "payees": 0.03, "expenses": 0.02}


def _chances(kind: str, tag: str) -> Chances:
    if tag == "who" and kind in LOANS:
        return _PERSON
    is_income = OUTGOING.get(kind) is False and kind != "refund"
    return _OF_INCOME[tag] if is_income and tag in _OF_INCOME else _BY_TAG.get(tag, {})


def known_hints(line: Line, question: Question, random: Random) -> Floats:
    """The hints of a line on a ledger that has some of its names."""
    hints, rows = hints_of(question), defaultdict(list)
    for row, (owner, word) in enumerate(
        zip(owners(line, question), question.words, strict=True), 1
    ):
        if content_terms(word.text) and word.text[0].isalpha():
            rows[owner].append(row)
            lucky = [name for name, chance in _BY_CHANCE.items() if random.random() < chance]
            hints[row, [*map(SENTENCE_HINTS.index, lucky)]] = 1
    # A line that names no direction may be of income too.
    kind = "received" if line.kind == "noted" and random.random() < 0.12 else line.kind
    for owner, own in rows.items():
        chances = _chances(kind, line.parts[owner].tag)
        [names] = random.choices([*chances, ()], [*chances.values(), 1 - sum(chances.values())])
        # A thing is often known by only some of its words.
        known = [row for row in own if line.parts[owner].tag != "what" or random.random() < 0.8]
        for name in names:
            hints[known, SENTENCE_HINTS.index(name)] = 1
    return hints
