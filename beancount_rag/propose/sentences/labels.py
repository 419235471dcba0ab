"""Links the label of a deduction or a fee, such as "federal tax", to an account."""

from __future__ import annotations

import re
from collections.abc import Collection
from datetime import date

import numpy as np
from beancount.core.account import leaf

from beancount_rag.history.accounts.prediction import AccountPredictor, Guess
from beancount_rag.history.chart import Chart
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.index.term_index import Floats
from beancount_rag.text.words import content_terms, readable, terms

#: What an account must score to be meant, and by how much it must lead.
_FITS, _LEAD = 0.55, 0.25
_LATEST = 12
#: Pension plans whose names the encoder makes nothing of.
_PLAN = re.compile(r"\b(?:4\d\d ?\(?[kb]|rrsp|ira|sipp|super)\b", re.IGNORECASE)


def beside(guess: Guess, day: date, currency: str, chart: Chart) -> set[str]:
    """The accounts that such entries have had besides their two main ones."""
    found = set()
    for precedent in (guess.own or guess.others)[:_LATEST]:
        years = day.year - precedent.entry.date.year
        main = {precedent.debit, precedent.credit}
        found |= {
            chart.rolled(a, years) for a, own in precedent.legs if own == currency and a not in main
        }
    return {account for account in found if chart.takes(account, day, currency)} - {guess.account}


def _begins(label: str, account: str) -> bool:
    """Word by word, the one begins the other: "fed" and Federal, "social security" and SocSec."""
    ours, theirs = terms(label), terms(readable(leaf(account) or ""))
    is_initials = len(theirs) > 1 and "".join(ours) == "".join(word[0] for word in theirs)
    pairs = [*zip(ours, theirs, strict=False)]
    is_cut = all(
        min(map(len, p)) > 2 and (p[0].startswith(p[1]) or p[1].startswith(p[0])) for p in pairs
    )
    return is_initials or (len(ours) == len(theirs) and is_cut)


def _scores(label: str, day: date, predictor: AccountPredictor) -> Floats:
    chart, wanted = predictor.chart, content_terms(label) or terms(label)
    meaning = predictor.meanings([PartialEntry(day, label)])[0][0]
    meant = (
        chart.within_root(meaning.concepts) * (chart.of_root @ meaning.concepts)[:, None] ** 0.25
    )
    concepts = np.maximum(chart.concepts, chart.within_root(chart.paths.concepts))
    by_meaning = (meant @ chart.taxonomy.inside.T * concepts).sum(1)
    spelt = np.maximum(
        chart.leaf_words.cover(wanted).text, [_begins(label, a) for a in chart.accounts]
    )
    is_exact = chart.path_words.cover(wanted).phrase > 0.99  # "medical" is not Medicare
    by_words = 0.6 * chart.path_words.in_any_words(label) + 0.6 * spelt + 0.5 * is_exact
    scores: Floats = by_words + 0.8 * by_meaning
    return scores


def _is_saving(label: str, day: date, predictor: AccountPredictor) -> bool:
    concepts = predictor.meanings([PartialEntry(day, label)])[0][0].concepts
    saving = predictor.chart.taxonomy.within(
        "investments", "money.bank.savings", "employment.pension-match"
    )
    return bool(concepts @ saving > 0.5 or _PLAN.search(label))


def labelled(
    label: str, among: Collection[str], day: date, predictor: AccountPredictor
) -> list[str]:
    """The accounts `among` these that fit a label best: one, if it is clear which is meant."""
    if not label or not among:
        return []
    scores, ids = _scores(label, day, predictor), predictor.chart.ids
    # A pension goes to the one asset among a payslip's deductions, whatever that is called.
    assets = [ids[account] for account in among if predictor.chart.roots[ids[account]] == "assets"]
    scores[assets] += _FITS * (len(assets) == 1 and _is_saving(label, day, predictor))
    least = max(_FITS, max(scores[ids[account]] for account in among) - _LEAD)
    return sorted((a for a in among if scores[ids[a]] >= least), key=lambda a: (-scores[ids[a]], a))
