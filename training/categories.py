"""Teaches a scorer to choose among an entry's shortlisted accounts, or to say "none of them"."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import torch
from beancount.core import data
from torch import Tensor
from torch.nn.functional import cross_entropy, pad

from beancount_rag.history.accounts.features import SHORTLIST
from beancount_rag.history.accounts.prediction import AccountPredictor
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.index.text_index import TextIndex
from beancount_rag.models.loading import Models
from beancount_rag.models.meanings import Meanings, Vectors
from beancount_rag.models.scorer import matrix
from beancount_rag.propose.draft import SURE
from training.data.habits import CURRENCY, bank_text, generate_history
from training.loop import fit
from training.scorer_network import MEMBERS, ScorerNetwork
from training.scorers import PARTS


@dataclass(frozen=True)
class Cases:
    """Entries with their shortlists and right answers."""

    #: The features' names, in the order of the last axis of `rows`.
    names: tuple[str, ...]
    #: By entry, shortlisted account and feature.
    rows: Tensor
    #: The right account's place in the shortlist, or its length if it is not there.
    answers: Tensor


def _query(entry: data.Transaction, random: Random) -> PartialEntry:
    """The entry as an importer would hand it over, or as its owner would tell of it."""
    wallet, roll = entry.postings[-1], random.random()
    assert wallet.units is not None
    assert wallet.units.number is not None
    number, payee, narration = wallet.units.number, entry.payee or "", entry.narration or ""
    whole = PartialEntry(
        entry.date, payee, narration, wallet.account, number, CURRENCY, entry.tags, number < 0
    )
    if roll < 0.55:
        return whole if roll < 0.3 else replace(whole, tags=frozenset())
    bare = replace(whole, payee="", tags=frozenset())
    if roll < 0.75:
        name = payee or narration
        return replace(bare, narration=name if name.isupper() else bank_text(name, random))
    told = replace(
        bare,
        account=random.choice([None, None, wallet.account]),
        number=random.choice([number, number, number, None]),
        outgoing=random.choice([number < 0, number < 0, None]),
    )
    if roll < 0.88 and narration:
        return replace(told, anonymous=bool(payee))
    return replace(
        told, payee=payee, narration=random.choice([narration, ""]) if payee else narration
    )


def cases_of(
    seed: int, models: Models, embed: Callable[[Sequence[str]], Vectors], limit: int | None = None
) -> Cases:
    """The cases of one generated ledger: the entries that its owner booked next."""

    def understand(texts: Sequence[str]) -> Meanings:
        return models.linker.meanings(embed(texts))

    books, later = generate_history(seed)
    later = later[:limit]
    predictor = AccountPredictor(books, TextIndex(books, understand), understand, models.taxonomy)
    random = Random(seed)
    queries = [_query(entry, random) for entry in later]
    names, rows, answers = tuple[str, ...](), [], []
    for entry, query, meanings in zip(later, queries, predictor.meanings(queries), strict=True):
        evidence = predictor.evidence(query, meanings)
        if len(evidence.accounts) == SHORTLIST:
            right = predictor.chart.ids[entry.postings[0].account]
            names = names or tuple(evidence.features)
            rows.append(matrix(evidence.features, names))
            answers.append([*evidence.accounts, right].index(right))
    return Cases(names, torch.from_numpy(np.array(rows, np.float32)), torch.tensor(answers))


def labelled(
    seeds: Sequence[int], models: Models, embed: Callable[[Sequence[str]], Vectors]
) -> dict[str, Cases]:
    """The cases of these ledgers, by part of the data."""
    parts: dict[str, list[Cases]] = {part: [] for part in PARTS}
    for index, seed in enumerate(seeds):
        if len((cases := cases_of(seed, models, embed)).answers):
            parts[PARTS[index % len(PARTS)]].append(cases)
    return {
        part: Cases(
            some[0].names, torch.cat([c.rows for c in some]), torch.cat([c.answers for c in some])
        )
        for part, some in parts.items()
    }


def _logits(scorer: ScorerNetwork, rows: Tensor) -> Tensor:
    """By entry, member and choice. The last is "none of these", whose logit is always 0."""
    logits: Tensor = scorer(rows.flatten(0, 1))[..., 0]
    return pad(logits.unflatten(0, (-1, SHORTLIST)).transpose(1, 2), (0, 1))


def train_categories(cases: dict[str, Cases], steps: int) -> ScorerNetwork:
    """A scorer, trained and then calibrated."""
    rows, answers = cases["train"].rows, cases["train"].answers
    scorer = ScorerNetwork(cases["train"].names, 1)
    scorer.mean.copy_(rows.mean((0, 1)))
    scorer.spread.copy_(rows.std((0, 1)).clamp(min=0.2))

    def loss_of(_: int) -> Tensor:
        batch = torch.randint(len(rows), (128,))
        noisy = rows[batch] + 0.2 * scorer.spread * torch.randn(len(batch), *rows.shape[1:])
        wanted = answers[batch, None].expand(-1, MEMBERS)
        return cross_entropy(_logits(scorer, noisy).transpose(1, 2), wanted)

    fit(scorer, range(steps), loss_of, 3e-4)
    with torch.no_grad():
        logits = _logits(scorer, cases["calibrate"].rows).mean(1)
    temperatures = torch.linspace(0.7, 2, 27)
    losses = [cross_entropy(logits / t, cases["calibrate"].answers) for t in temperatures]
    scorer.temperature.copy_(temperatures[torch.stack(losses).argmin()])
    return scorer


@torch.no_grad()
def measure_categories(scorer: ScorerNetwork, cases: Cases) -> dict[str, float]:
    """The shares of cases that are shortlisted, right, accepted, and right if accepted."""
    chances = (_logits(scorer, cases.rows).mean(1) / scorer.temperature).softmax(1)
    chance, said = chances[:, :-1].max(1)
    right, accepted = (said == cases.answers).float(), chance >= SURE
    shares = {
        "shortlisted": (cases.answers < SHORTLIST).float(),
        "right": right,
        "accepted": accepted.float(),
        "right when accepted": right[accepted],
    }
    return {name: round(float(share.mean()), 3) for name, share in shares.items()}
