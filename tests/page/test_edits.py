"""Any query has an outline, and whatever a menu offers makes a query again."""

import random

import pytest
from random_ledgers import TODAY, random_ledger
from random_trees import random_tree

from beancount_rag.query.text_form import to_text
from beancount_rag.query.text_parser import from_text
from fava_ext.editor.outline import outline
from fava_ext.editor.vocabulary import Vocabulary


@pytest.mark.parametrize("seed", range(3))
def test_every_part_can_be_changed_and_removed(seed, books_from):
    rng = random.Random(seed)
    vocabulary = Vocabulary(books_from(random_ledger(rng)), TODAY, ["USD", "EUR"])
    for _ in range(40):
        query = random_tree(rng)
        for part in (part for block in outline(query, vocabulary).walk() for part in block.parts):
            offered = [c.value for c in part.menu(rng.choice(["", "5", "fo"])) if not c.begins]
            for value in rng.sample(offered, min(2, len(offered))):
                changed = part.put(value)
                assert from_text(to_text(changed)) == changed, (to_text(query), part.id)
            if part.is_removable:
                assert to_text(part.put(None)) != to_text(query), part.id
