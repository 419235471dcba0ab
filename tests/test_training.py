from random import Random

import numpy as np
import torch

from router.paths import LEGAL_ROUTES
from training.corpus.concepts import LANGUAGES, concepts, things
from training.data.ledgers import generate_world
from training.data.questions import samples, split_patterns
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
        labels.add(part, rows, rows[:, 0] * rows[:, 1] > 0)
    assert measure("xor", train_scorer(labels, steps=300), labels)["xor agreement"] > 0.9
