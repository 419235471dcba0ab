"""For each account, the evidence that a new entry belongs there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from beancount_rag.history.chart import Chart
from beancount_rag.history.merchants import FIRST_WORD, SAME
from beancount_rag.history.precedents.similarity import (
    Likeness,
    PartialEntry,
    SimilaritySearch,
    Weights,
)
from beancount_rag.history.precedents.table import Ids, Precedents
from beancount_rag.index.term_index import Floats
from beancount_rag.index.text_index import TextIndex
from beancount_rag.models.meanings import Meanings
from beancount_rag.text.name_words import name_words, search_terms

#: Only this many accounts are weighed against each other.
SHORTLIST = 12
#: More precedents than about this many add nothing, however large the ledger.
_PLENTY = 30


@dataclass(frozen=True)
class Evidence:
    """What the scorer is given for one entry."""

    likeness: Likeness
    #: The account that each precedent speaks for.
    labels: Ids
    #: The shortlisted accounts, and each feature's value for them.
    accounts: Ids
    features: dict[str, ArrayLike]


class _Votes:
    """Precedents vote for the accounts that they were booked to."""

    def __init__(self, labels: Ids, accounts: int, hidden: Ids) -> None:
        self._labels, self._accounts, self._counts = labels, accounts, np.ones(len(labels))
        self._counts[hidden] = 0
        #: The number of precedents in each account, the hidden ones too.
        self.everyones = np.bincount(labels, minlength=accounts)
        self.features: dict[str, ArrayLike] = {}

    def mass(self, weights: ArrayLike) -> Weights:
        each = np.asarray(weights, float) * self._counts
        return np.bincount(self._labels, each, self._accounts).astype(np.float64)

    def share(self, weights: ArrayLike, doubt: float = 0.05) -> Weights:
        mass = self.mass(weights)
        return mass / (float(mass.sum()) + doubt)

    def vote(self, name: str, weights: Weights) -> Weights:
        mass = self.mass(weights)
        self.features |= {
            f"{name} share": (share := self.share(weights)),
            f"{name} for": np.log1p(mass.clip(0, _PLENTY)) / 2,
            f"{name} against": np.log1p((mass.sum() - mass).clip(0, _PLENTY)) / 2,
        }
        return share

    def best(self, weights: Weights) -> Weights:
        best, some = np.zeros(self._accounts), np.flatnonzero(weights * self._counts)
        np.maximum.at(best, self._labels[some], weights[some])
        return best


class FeatureBuilder:
    """Works out each account's features from precedents, habits and meaning."""

    def __init__(
        self, chart: Chart, precedents: Precedents, index: TextIndex, posted_to: Container[str]
    ) -> None:
        self._chart, self._precedents = chart, precedents
        self.search = SimilaritySearch(precedents, index)
        count = len(precedents.all)
        sides = precedents.sides(precedents.all[-1].entry.date.year if count else 2000)
        own = np.where(chart.is_flow[sides[:, 1]], sides[:, 1], sides[:, 0])
        self._is_first = np.zeros(count, bool)
        self._is_first[[rows[0] for rows in precedents.by_key.values()]] = True
        self._tagged = defaultdict(list)
        for row, precedent in enumerate(precedents.all):
            for tag in precedent.entry.tags or ():
                self._tagged[tag].append(row)
        self._posted_to = np.array([account in posted_to for account in chart.accounts])
        self._own, self._index = own, index
        inside, taxonomy = chart.taxonomy.inside, chart.taxonomy
        self._inside, self._broader = chart.concepts @ inside.T, chart.concepts @ inside
        self._related = chart.concepts @ (taxonomy.near + taxonomy.siblings / 2).clip(0, 1).T
        self._categories = self._categories_of(np.arange(count))

    def _categories_of(self, precedents: Ids) -> Floats:
        """By account, the categories that these precedents' distinct texts suggest, summed."""
        index, sums = self._index, np.zeros_like(self._chart.concepts)
        own, passages = self._own[precedents], self.search.passages[precedents]
        for column in index.payees, index.narrations:
            pairs = np.stack([own, column.rows[passages]], 1)[column.present[passages]]
            accounts, rows = np.unique(pairs, axis=0).T
            np.add.at(sums, accounts, index.meanings.concepts[rows])
        sums *= self._chart.of_root
        return sums

    def _contents(self, hidden: Ids | None) -> Floats:
        """Each account's share of each category. A misfiled entry must not vouch for itself."""
        sums = self._categories
        if hidden is not None:
            sums = (sums - self._categories_of(hidden)).clip(0)
        shares: Floats = sums / (sums.sum(1, keepdims=True) + 0.3)
        return shares

    def _labels(self, query: PartialEntry) -> tuple[Ids, NDArray[np.bool_], NDArray[np.bool_]]:
        """Each precedent's other side, whether it has the known one, and whether it runs alike."""
        chart, (debit, credit) = self._chart, self._precedents.sides(query.day.year).T
        known = chart.ids.get(query.account or "", -1)
        one_flow = chart.is_flow[debit] != chart.is_flow[credit]
        is_debit = np.where(one_flow, chart.is_flow[debit], query.outgoing is not False)
        is_debit = (is_debit | (credit == known)) & (debit != known)
        alike = np.ones_like(is_debit) if query.outgoing is None else is_debit == query.outgoing
        return np.where(is_debit, debit, credit), (debit == known) | (credit == known), alike

    def evidence(
        self,
        query: PartialEntry,
        meanings: Meanings,
        usable: NDArray[np.bool_],
        hidden: Ids | None = None,
        wanted: Sequence[int] = (),
    ) -> Evidence:
        """The `hidden` precedents have no say, and the `wanted` accounts are on the shortlist."""
        likeness = self.search.likeness(query, meanings)
        likeness = likeness if hidden is None else likeness.without(hidden)
        labels, shares_side, alike = self._labels(query)
        votes = _Votes(labels, len(usable), np.zeros(0, np.int64) if hidden is None else hidden)
        # A refund goes where the purchase went, but the employer's pay is no precedent for a bill.
        way = np.where(alike, 1, np.where(self._chart.roots[labels] == "expenses", 0.3, 0.05))
        ages = self._precedents.ages(query.day.toordinal())
        rough = self._by_precedent(votes, query, likeness, way, ages, shares_side)
        rough += self._by_habit(votes, query, likeness, alike, ages, shares_side)
        rough += self._by_meaning(votes, query, meanings, self._contents(hidden))
        accounts = np.argsort(-rough * usable, kind="stable")[:SHORTLIST]
        accounts = np.array([*dict.fromkeys([*accounts[usable[accounts]].tolist(), *wanted])], int)
        name = name_words(query.payee or query.narration)
        features = votes.features | {
            "rough": rough / 4,
            "rough behind the best": ((rough * usable).max() - rough).clip(0, 4) / 2,
            "match": likeness.match.score,
            "same name": likeness.match.score == SAME,
            "name explained": (likeness.match.end - likeness.match.start) / max(len(name), 1),
            "anonymous": query.anonymous,
            "has note": bool(query.texts[1]),
            "has side": query.account is not None,
            "has amount": query.number is not None,
            "flow": self._chart.is_flow,
            "runs against its root": {
                True: self._chart.roots == "income",
                False: self._chart.roots == "expenses",
                None: False,
            }[query.outgoing],
        }
        shortlisted: dict[str, ArrayLike] = {
            key: np.broadcast_to(values, usable.shape)[accounts] for key, values in features.items()
        }
        return Evidence(likeness, labels, accounts, shortlisted)

    def _by_precedent(
        self,
        votes: _Votes,
        query: PartialEntry,
        likeness: Likeness,
        way: Weights,
        ages: Weights,
        shares_side: NDArray[np.bool_],
    ) -> Weights:
        merchant = (likeness.merchant > FIRST_WORD) * way
        latest = np.zeros(len(merchant))
        rows = np.flatnonzero(merchant)
        order = rows[np.lexsort((-rows, ages[rows]))]
        latest[order] = 0.65 ** np.arange(len(order))
        fading = way * (0.3 + 0.7 * 0.5 ** (ages / 365))
        rough = 2 * votes.vote("merchant", merchant * fading)
        rough += votes.vote("latest", merchant * latest)
        votes.vote("same side", merchant * fading * shares_side)
        votes.vote("same amount", merchant * fading * likeness.amount**30)
        votes.features["like amount"] = votes.share(merchant * fading * likeness.amount)
        rough += votes.vote("same note", merchant * fading * likeness.narration_words**3)
        rough += votes.vote("words", fading * likeness.words**4)
        rough += votes.vote("note words", fading * likeness.narration_words**4)
        for name, values in {
            "words": likeness.words,
            "note words": likeness.narration_words,
            "name meaning": likeness.name_meaning,
            "note meaning": likeness.note_meaning,
        }.items():
            best = votes.best(values * (way > 0.1))
            votes.features |= {f"best {name}": best, f"best {name} behind": best.max() - best}
            rough += best**2 / 2
        wanted = sorted(search_terms(query.payee) | search_terms(query.narration))[:20]
        telling = [votes.share(self.search.words.having(word) * way, 1) for word in wanted]
        votes.features["telling word"] = np.max([0 * rough, *telling], 0)
        votes.features["telling words"] = np.sum([0 * rough, *telling], 0) / max(len(wanted), 1)
        tagged = np.zeros(len(way))
        tagged[[row for tag in query.tags for row in self._tagged.get(tag, ())]] = 1
        votes.features["tag"] = votes.share(tagged, 1)
        return rough

    def _by_habit(
        self,
        votes: _Votes,
        query: PartialEntry,
        likeness: Likeness,
        alike: NDArray[np.bool_],
        ages: Weights,
        shares_side: NDArray[np.bool_],
    ) -> Weights:
        usual = alike * (0.1 + 0.5 ** (ages / 180)) * np.where(shares_side, 1, 0.15)
        uses, share = votes.mass(1), votes.share(usual)
        posted_to = self._posted_to & ~((uses == 0) & (votes.everyones > 0))
        newcomers = votes.share(usual * self._is_first)
        fit = votes.mass(likeness.amount**0.4) / (uses + 0.5)
        votes.features |= {
            "usual": np.sqrt(share),
            "newcomers": np.sqrt(newcomers),
            "takes newcomers": votes.mass(self._is_first) / (uses + 1),
            "newcomers of this size": votes.share(usual * self._is_first * likeness.amount**0.5),
            "unused": ~posted_to,
            # Such as a payslip's deductions, which are never what an entry is about.
            "only beside others": posted_to & (uses == 0),
            "lately": votes.best(0.5 ** (ages / 90)),
            "size fits": fit,
            "with this side": votes.mass(shares_side) / (uses + 0.5),
            "runs alike": (votes.mass(alike) + 0.25) / (uses + 0.5),
        }
        rough: Weights = (np.sqrt(share) + np.sqrt(newcomers)) * (0.3 + fit) / 2
        return rough

    def _by_meaning(
        self, votes: _Votes, query: PartialEntry, meanings: Meanings, contents: Floats
    ) -> Weights:
        chart = self._chart
        rough = np.zeros(len(chart.accounts))
        for row, (name, text) in enumerate(zip(("name", "note"), query.texts, strict=True)):
            meaning, given = meanings[row], float(bool(text))
            meant = given * chart.within_root(meaning.concepts)
            fits = chart.of_root @ meaning.concepts
            by_name = chart.leaves.tuned @ meaning.tuned + chart.leaves.plain @ meaning.plain
            by_path = chart.paths.tuned @ meaning.tuned + chart.paths.plain @ meaning.plain
            wanted = sorted(search_terms(text))[:20]
            signs = {
                "same": (meant * chart.concepts).sum(1),
                "inside": (meant * self._inside).sum(1),
                "contents": np.sqrt(meant * contents).sum(1),
                "close": given * np.maximum(by_name, by_path) / 2,
                "spelt": chart.leaf_words.cover(wanted).text,
            }
            for sign, values in signs.items():
                behind = (values * (fits > 0.1)).max() - values
                votes.features |= {f"{name} {sign}": values, f"{name} {sign} behind": behind}
                rough += values * 0.45 * (0.2 + fits)
            votes.features |= {
                f"{name} related": (meant * self._related).sum(1),
                f"{name} broader": (meant * self._broader).sum(1),
                f"{name} in path": chart.path_words.cover(wanted).phrase,
                f"{name} root fits": given * fits,
                f"{name} sureness": given * meaning.concepts.max(),
            }
        return rough
