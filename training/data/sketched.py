"""The sketches' questions, as samples like those that patterns give."""

from __future__ import annotations

from functools import cache
from typing import Literal

from beancount_rag.index.names import Names
from training.corpus.concepts import HERE
from training.corpus.patterns import Pattern
from training.corpus.sketch_files import read_sketch
from training.data.ledgers import Ledger
from training.data.questions import Sample


@cache
def sketched(purpose: Literal["towers", "judges"]) -> list[list[Sample]]:
    """One list for each ledger. No tower is trained on the judges' sketches."""
    listed = []
    for sketch in map(read_sketch, sorted(HERE.glob(f"sketches/{purpose}/*.txt"))):
        ledger = Ledger(sketch.books, Names(sketch.books))
        listed.append(
            [
                Sample(q.text, Pattern(q.text, "", q.labels), ledger, q.pieces)
                for q in sketch.questions
            ]
        )
    return listed
