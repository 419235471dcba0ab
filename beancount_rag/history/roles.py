"""What each account is for, judged by its name and by what it contains."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from string import digits

import numpy as np
from beancount.core.account import leaf, parent, parents
from numpy.typing import ArrayLike, NDArray

from beancount_rag.index.names import Names
from beancount_rag.index.phrase import Phrase
from beancount_rag.index.term_index import Floats, TermIndex
from beancount_rag.index.text_index import TextIndex, Understand, account_text
from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.ledger.legs import Coded, run_starts
from beancount_rag.models.meanings import SORTS, Taxonomy
from beancount_rag.recent import Recent
from beancount_rag.text.thesaurus import slots_of
from beancount_rag.text.words import readable, terms

_ROLE_CONCEPTS = {
    "assets": {
        "cash": ("money",),
        "investments": ("investments",),
        "receivable": ("receivable",),
        "other": ("property", "vehicle", "security-deposit", "prepaid", "escrow", "vacation-days"),
    },
    "liabilities": {
        "payable": ("payable",),
        "other": ("credit-card", "loans", "taxes-owed", "funds-held"),
    },
}
#: The features that are also given as their mean over an account's siblings, and as their best.
_IN_CONTEXT = ("reworded", "contents reworded", "same", "inside", "tuned", "leaf plain")


class AccountProfiles:
    """What each account's name and entries say that it is for."""

    def __init__(
        self,
        books: Books,
        names: Names,
        index: TextIndex,
        understand: Understand,
        taxonomy: Taxonomy,
    ) -> None:
        self._books, self._names, self._index, self._taxonomy = books, names, index, taxonomy
        accounts = books.accounts
        nodes = sorted({node for a in accounts for node in parents(a) if ":" in node})
        row_of = {node: row for row, node in enumerate(nodes)}
        self._own = np.array([row_of[account] for account in accounts], np.int64)
        self._lineage = np.zeros((len(accounts), len(nodes)), np.float32)
        for row, account in enumerate(accounts):
            self._lineage[row, [row_of[p] for p in parents(account) if ":" in p]] = 1
        self._paths = understand([account_text(node) for node in nodes])
        self._leaves = understand([readable(leaf(node) or "") for node in nodes])
        self._leaf_words = TermIndex([leaf(account) or "" for account in accounts], names=True)
        parts = [(leaf(node) or "").rstrip(digits) for node in nodes]
        self._part_words = TermIndex(parts, names=True)
        self._part_things = np.array([max(len(slots_of(part)), 1) for part in parts], np.float32)
        self._family = Coded.of([parent(account) or "" for account in accounts]).codes
        # "Interest" under Income is another category than under Expenses.
        self._of_root = np.stack([taxonomy.of_root(books.root(node)) for node in nodes])
        self._concepts = self._within_root(self._paths.concepts)
        self._leaf_concepts = self._within_root(self._leaves.concepts)
        roots = np.array([books.root(account) for account in accounts])
        self._same_root = roots[:, None] == roots
        row_of = {account: row for row, account in enumerate(accounts)}
        owners = index.passages.accounts
        self._owners = np.array([row_of[name] for name in owners.names])[owners.codes]
        self._weights = np.sqrt(index.passages.sizes, dtype=np.float32)
        self._weight = np.maximum(np.bincount(self._owners, self._weights, len(accounts)), 1)
        self._features: Recent[dict[str, ArrayLike]] = Recent(16)
        self._sizes = np.log1p([len(books.legs_in.get(account, ())) for account in accounts])
        self._leaf_sizes = [min(len(terms(leaf(account) or "")), 3) for account in accounts]
        self._contents = self._mean_of_passages()

    def _within_root(self, concepts: Floats) -> Floats:
        allowed = concepts * self._of_root
        shares: Floats = allowed / (allowed.sum(1, keepdims=True) + 0.03)
        return shares

    def _mean_of_passages(self) -> Floats:
        """Each account's categories, as its payees and narrations suggest them."""
        index, owners = self._index, self._owners
        sums = np.zeros((len(self._own), len(self._taxonomy.ids)), np.float32)
        for column in index.payees, index.narrations:
            texts = owners[column.present] * len(index.texts) + column.rows[column.present]
            pairs, counts = np.unique(texts, return_counts=True)
            accounts, rows = np.divmod(pairs, len(index.texts))
            starts = run_starts(accounts)
            for own in map(slice, starts, [*starts[1:], None]):
                weights = counts[own].astype(np.float32)
                sums[accounts[own][0]] += weights @ index.meanings.concepts[rows[own]]
        sums *= self._of_root[self._own]
        shares: Floats = sums / (sums.sum(1, keepdims=True) + 0.3)
        return shares

    def _on_average(self, by_passage: Floats) -> Floats:
        """For each account, the mean over what it contains."""
        sums = np.bincount(self._owners, self._weights * by_passage, len(self._own))
        return np.asarray(sums / self._weight, np.float32)

    def features(self, phrase: Phrase) -> dict[str, ArrayLike]:
        """For each account, the evidence that the phrase takes it in."""
        return self._features.get(phrase.text, lambda: self._worked_out(phrase))

    def _parts_explained(self, phrase: Phrase) -> Floats:
        """By node, the share of its last part that the phrase says, in any words."""
        reworded = self._part_words.reworded(phrase.text).sum(0) / self._part_things
        explained: Floats = np.maximum(self._part_words.cover(phrase.terms).text, reworded)
        return explained.clip(max=1)

    def _worked_out(self, phrase: Phrase) -> dict[str, ArrayLike]:
        meaning, taxonomy, own = phrase.meaning, self._taxonomy, self._own
        # Per node, what the phrase would mean if it were about that node's root.
        meant = self._within_root(meaning.concepts)
        within, around = meant @ taxonomy.inside.T, meant @ taxonomy.inside - meant

        def chance(related: Floats, concepts: Floats = self._concepts) -> Floats:
            summed: Floats = (concepts * related).sum(1)
            return summed

        def inherited(by_node: Floats) -> Floats:
            best: Floats = (self._lineage * by_node).max(1)
            return best

        words = self._names.accounts.index.cover(phrase.terms)
        leaf_words = self._leaf_words.cover(phrase.terms)
        reworded = self._names.accounts.index.reworded(phrase.text)
        leaf_reworded = self._leaf_words.reworded(phrase.text)
        index = self._index
        told = index.words.reworded(phrase.text)
        likeness = index.likeness(meaning)
        relative = {
            "reworded": reworded.mean(0),
            "leaf reworded": leaf_reworded.mean(0),
            "contents reworded": self._on_average(told.mean(0)),
            "contents alike": self._on_average(likeness),
            "same": inherited(chance(meant)),
            "inside": chance(within)[own],
            "leaf same": inherited(chance(meant, self._leaf_concepts)),
            "overlap": inherited(np.sqrt(self._concepts * meant).sum(1)),
            "contents inside": chance(within[own], self._contents),
            "tuned": inherited(self._paths.tuned @ meaning.tuned),
            "plain": inherited(self._paths.plain @ meaning.plain),
            "leaf tuned": inherited(self._leaves.tuned @ meaning.tuned),
            "leaf plain": inherited(self._leaves.plain @ meaning.plain),
            "words": words.phrase,
            "part explained": inherited(self._parts_explained(phrase)),
        }
        features: dict[str, ArrayLike] = {
            "parent inside": inherited(chance(within)),
            "near": inherited(chance(meant @ taxonomy.near)),
            "sibling": chance(meant @ taxonomy.siblings)[own],
            "has children": (self._lineage.sum(0) > 1)[own],
            "broader": chance(around)[own],
            "own tuned": (self._paths.tuned @ meaning.tuned)[own],
            "own sureness": self._concepts.max(1)[own],
            "contents same": chance(meant[own], self._contents),
            "contents known": self._contents.sum(1),
            "root fits": (self._of_root @ meaning.concepts)[own],
            "leaf words": leaf_words.phrase,
            "leaf explained": leaf_words.text,
            "all words": words.phrase >= 0.85,
            "all reworded": reworded.min(0),
            "last reworded": reworded[-1],
            "contents all reworded": self._on_average(told.min(0)),
            "leaf size": self._leaf_sizes,
            "size": self._sizes,
        }
        for name, values in relative.items():
            features |= {
                name: values,
                f"{name} behind the best": (values * self._same_root).max(1) - values,
            }
        families = np.bincount(self._family)
        for name in _IN_CONTEXT:
            among_siblings = np.bincount(self._family, relative[name]) / families
            features |= {
                f"{name} among siblings": among_siblings[self._family],
                f"{name} at best": relative[name].max(),
            }
        features["siblings"] = np.log(families)[self._family]
        return features | phrase.features()

    def with_whole_parents(self, chosen: NDArray[np.bool_], phrase: Phrase) -> NDArray[np.bool_]:
        """The chosen accounts, plus all children of a parent that fits the phrase best."""
        meaning = phrase.meaning
        closeness = self._leaves.tuned @ meaning.tuned + self._leaves.plain @ meaning.plain
        members, taken = self._lineage.sum(0), chosen @ self._lineage
        for node in np.flatnonzero((taken < members) & (taken >= np.maximum(2, members / 2))):
            below = self._lineage[:, node] > 0
            if closeness[node] >= closeness[self._own[below & chosen]].max() - 0.1:
                chosen = chosen | below
        return chosen

    def _by_whole_name(self, row: int) -> Floats:
        """The upper parts speak too: "Receivable:Acme", "Vanguard:Cash"."""
        concepts: Floats = self._lineage[row] @ self._concepts + self._concepts[self._own[row]] / 2
        return concepts

    def of_kind(self, *concepts: str) -> frozenset[str]:
        """The accounts of these categories, by a name's last part or else by all of it."""
        leaves, paths = self._leaf_concepts[self._own], self._concepts[self._own]
        wanted, same_kind = self._taxonomy.within(*concepts), self._taxonomy.siblings
        is_telling = (leaves @ same_kind).max(1) > 0.7
        chances = np.where(is_telling, leaves @ wanted, paths @ wanted)
        return frozenset(self._books.accounts[row] for row in np.flatnonzero(chances > 0.5))

    @cached_property
    def parties(self) -> frozenset[str]:
        """The accounts that each stand for one donor, client or member, beside others that do."""
        families = defaultdict(list)
        for row, account in enumerate(self._books.accounts):
            families[account.rpartition(":")[0]].append(row)
        naming = 1 - self._leaves.sorts[self._own][
            :, [*map(SORTS.index, ("category", "item"))]
        ].sum(1)
        return frozenset(
            self._books.accounts[row]
            for rows in families.values()
            if rows[1:] and naming[rows].mean() > 0.5
            for row in rows
        )

    @cached_property
    def loans(self) -> frozenset[str]:
        """Liabilities that are named like a loan or a tax, and not used like a card."""
        books, kinds = self._books, self._taxonomy.within("loans", "taxes-owed")
        expenses = books.columns.account.among(books.under("expenses"))

        def pays_for_much(account: str) -> bool:
            beside = books.columns.sharing_a_transaction(books.columns.account.among({account}))
            return len(books.columns.account.at(np.flatnonzero(beside & expenses)).used()) > 2

        return frozenset(
            account
            for row, account in enumerate(books.accounts)
            if kinds[self._by_whole_name(row).argmax()] and not pays_for_much(account)
        )

    @cached_property
    def _guessed_roles(self) -> dict[str, str]:
        books, roles = self._books, {}
        with_lots = books.columns.account.at(np.flatnonzero(books.columns.has_cost)).used()
        for row, account in enumerate(books.accounts):
            if books.root(account) not in BALANCE_ROOTS:
                continue
            concepts, options = self._by_whole_name(row), _ROLE_CONCEPTS[books.root(account)]
            roles[account] = max(
                options, key=lambda r: concepts @ self._taxonomy.within(*options[r])
            )
            if books.root(account) == "assets" and account in with_lots:
                roles[account] = "investments"
            elif (
                roles[account] == "cash"
                and account in books.legs_in
                and not self._holds_money(account)
            ):
                roles[account] = "other"
        return roles

    def _holds_money(self, account: str) -> bool:
        return any(map(self._books.is_money, self._books.legs_in[account].currencies.used()))

    def roles(self, declared: Mapping[str, str]) -> dict[str, str]:
        """Each account's role: what the owner declared, and failing that what its name suggests."""

        def role_of(account: str) -> str:
            said = (declared[node] for node in parents(account) if node in declared)
            return next(said, self._guessed_roles.get(account, "other"))

        return {a: role for a in self._books.accounts if (role := role_of(a)) != "other"}
