"""The labelled sentences."""

from __future__ import annotations

from pathlib import Path

from training.tagging.markup import Scheme

FOLDER = Path(__file__).parent.parent / "corpus" / "sentences"
SCHEME = Scheme(
    classes=(
        *("noted", "spent", "received", "refund", "moved", "withdrew", "deposited"),
        *("invoiced", "billed", "lent", "borrowed", "collected", "repaid", "bought", "sold"),
        *("nothing", "question", "other"),
    ),
    tags=(
        *("who", "what", "when", "from", "to", "amount", "count", "each", "plus", "minus", "part"),
        *("label", "total", "rate", "asset", "ways", "debtor", "owed", "mine"),
        *("mark", "note", "aside", "cannot"),
    ),
    untagged=("question", "other"),
    negative=("nothing",),
)
