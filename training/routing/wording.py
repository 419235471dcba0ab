"""Training the router's n-gram model, straight from the patterns: it needs no ledger."""

from __future__ import annotations

import re
from collections.abc import Sequence
from random import Random

import torch
from torch.nn.functional import cross_entropy

from beancount_rag.ask.link.route_wording import blank, grams
from beancount_rag.ask.link.routes import route_of
from beancount_rag.text.normalise import normalise
from beancount_rag.text.words import WORD
from router.model import Wording, choices_of
from router.query import Condition
from training.corpus.patterns import CHOICE, MARK, Pattern

#: Where the filling of a slot is usually found, if not among the accounts.
_SOURCES = {
    **dict.fromkeys(("payee", "payer", "person"), "payees"),
    **dict.fromkeys(("tag", "place"), "tags"),
    "item": "transactions",
    "commodity": "commodities",
    "ref": "links",
}
#: As `Word.masked` has them. The first two are often left out.
_MASKS = {
    **dict.fromkeys(("when", "asof"), ("2020", "2020", "")),
    **dict.fromkeys(("over", "amount"), ("$50",)),
    "period": ("2020",),
    "earlier": ("before",),
}
#: The share of words that an outline leaves out, as people do and as a wrong tag does.
DROPPED = 0.1
BATCH = 128

#: The buckets of a question's n-grams, with its source and target.
Outline = tuple[list[int], list[int]]


def outline(pattern: Pattern, random: Random) -> Outline:
    """One way to put the pattern, as the router would see it once the reader has tagged it."""
    text = CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), pattern.text)
    words, given, position = list[str](), [], 0

    def add(plain: str) -> None:
        found = re.findall(WORD, normalise(plain).lower())
        words.extend(word for word in found if random.random() > DROPPED)

    for mark in MARK.finditer(text):
        add(text[position : mark.start()])
        position, slot = mark.end(), mark["slot"]
        own = slot if slot in ("n", "currency", "field") else "topic"
        role = mark["slot_role"] or mark["role"] or own
        words.append(random.choice(_MASKS[slot]) if slot in _MASKS else blank(role))
        if role == "topic" and slot not in _MASKS:
            source = _SOURCES.get(slot, "accounts" if slot or mark["concept"] else "transactions")
            given.append(Condition(source, frozenset()))
    add(text[position:])
    route = route_of(pattern.labels["kind"], pattern.labels["group"], tuple(given))
    return grams(filter(None, words)), choices_of(route)[:2]


def fit_wording(wording: Wording, outlines: Sequence[Outline], rate: float) -> None:
    """One pass, in the order given."""
    optimiser = torch.optim.SparseAdam(wording.requires_grad_().parameters(), rate)
    for start in range(0, len(outlines), BATCH):
        optimiser.param_groups[0]["lr"] = rate * (1 - start / len(outlines))
        buckets, wanted = zip(*outlines[start : start + BATCH], strict=True)
        logs = wording(buckets).transpose(1, 2)
        cross_entropy(logs, torch.tensor(wanted), label_smoothing=0.02).backward()
        optimiser.step()
        optimiser.zero_grad()
    wording.requires_grad_(False)


def train_wording(wording: Wording, patterns: Sequence[Pattern], random: Random) -> None:
    fit_wording(wording, [outline(pattern, random) for pattern in patterns], 0.1)
