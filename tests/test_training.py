from random import Random

import numpy as np
import pytest
import torch
from training.corpus.sketch_files import read_sketch
from training.data.ledgers import generate_world
from training.data.questions import samples, split_patterns

from router.paths import LEGAL_ROUTES
from training.corpus.concepts import LANGUAGES, concepts, things
from training.data.vocabulary import Vocabulary
from training.scorers import Labels, measure, train_scorer


def generated(seed):
    worlds = [generate_world(seed + index, novel=True) for index in range(3)]
    vocabulary = Vocabulary(Random(seed), novel=True)
    return list(samples(split_patterns(held_out=True), worlds, 300, vocabulary))


def test_the_corpus_covers_every_category_in_every_language():
    assert all(set(concept.phrases) == set(LANGUAGES) for concept in concepts().values())
    assert all(len(names) >= len(LANGUAGES) for _, names in things())


def test_generated_questions_are_seeded_and_their_labels_line_up():
    questions = generated(7)
    assert [q.text for q in questions] == [q.text for q in generated(7)]
    pieces = [
        (q.text[piece.start : piece.end], piece.text) for q in questions for piece in q.pieces
    ]
    assert len(pieces) > 300
    assert all(cut == text for cut, text in pieces)
    assert {question.route for question in questions} <= set(LEGAL_ROUTES)


def test_a_scorer_learns_what_no_single_feature_tells():
    torch.manual_seed(0)
    random, labels = np.random.default_rng(0), Labels()
    for part in ("train", "calibrate", "test"):
        rows = random.normal(size=(600, 2)).astype(np.float32)
        labels.add(part, {"x": rows[:, 0], "y": rows[:, 1]}, rows[:, 0] * rows[:, 1] > 0)
    assert measure("xor", train_scorer(labels, steps=300), labels)["xor agreement"] > 0.9


SKETCH = """currency GBP
## entries
3 | Expenses:Food:Shop | Assets:Bank | 20 | Aldi; ALDI 221; Lidl | shop
2024-06-08 | Expenses:Home | Assets:Bank | 429 | | Washing machine | @washer
## questions
total | [food=Expenses:Food / ~Lidl] apart from [not:aldi=~Aldi]
last | when did we get the [washer=@washer]
"""


def test_a_sketch_says_what_its_words_mean(tmp_path):
    file = tmp_path / "flat.txt"
    file.write_text(SKETCH)
    sketch = read_sketch(file)
    (food, aldi), (washer,) = (question.pieces for question in sketch.questions)
    assert sketch.questions[0].text[aldi.start : aldi.end] == "aldi"
    assert (food.truth.keys, food.others[0].keys) == ({"Expenses:Food:Shop"}, {"Lidl"})
    assert (aldi.role, aldi.truth.keys) == ("not", {"Aldi", "ALDI 221"})
    assert [sketch.books.transactions[i].narration for i in washer.truth.keys] == [
        "Washing machine"
    ]

    file.write_text(SKETCH.replace("=@washer", "=@dryer"))
    with pytest.raises(ValueError, match="the ledger lacks @dryer"):
        read_sketch(file)
