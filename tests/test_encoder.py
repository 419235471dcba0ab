"""The encoder gives the vectors that sentence-transformers gives for the same model."""

from pathlib import Path
from random import Random

import numpy as np
import pytest

TEXTS = [
    "How much did I spend eating out last quarter?",
    "上个月买菜花了多少钱",
    "هزینهٔ اجاره در سال ۱۴۰۳",
    "Crème brûlée chez Zoé, 12,50 €",
    "Rent",
    "",
    "a narration far longer than the model reads " * 40,
]


@pytest.fixture(scope="module", params=["torch", "ONNX Runtime"])
def embed(request):
    from beancount_rag.models.loading import Models, load_encoder

    models = Models(load_encoder())
    network = (models.for_many_texts("cpu") if request.param == "torch" else models).network

    def plain(texts):
        (batch,) = models.encoder.batches(texts)
        return network(batch)[np.argsort(batch.rows), :384]

    return plain


@pytest.fixture(scope="module")
def expected():
    from sentence_transformers import SentenceTransformer

    from beancount_rag.models.hub import ENCODER

    reference = SentenceTransformer(ENCODER.name, device="cpu", revision=ENCODER.revision)
    return reference.encode(TEXTS, normalize_embeddings=True)


def test_a_batch_gets_the_reference_vectors(embed, expected):
    np.testing.assert_allclose(embed(TEXTS), expected, atol=1e-5)


def test_a_text_alone_gets_the_reference_vector(embed, expected):
    np.testing.assert_allclose([embed([text])[0] for text in TEXTS], expected, atol=1e-5)


def test_exported_graphs_hold_no_weights_or_paths_and_match_the_shipped_ones(tmp_path):
    from beancount_rag.models.embedding import on_cpu
    from beancount_rag.models.loading import WEIGHTS, Models, load_encoder
    from training.encoder_graphs import write_graphs

    write_graphs(tmp_path)
    for graph in map(Path.read_bytes, tmp_path.iterdir()):
        assert len(graph) < 100_000
        assert b".py" not in graph
    models = Models(load_encoder())
    weights, (batch,) = models.embedding_weights(), models.encoder.batches(TEXTS[:5])
    for int8 in (False, True):
        new, shipped = (on_cpu(one, weights, int8=int8)(batch) for one in (tmp_path, WEIGHTS))
        np.testing.assert_allclose(new, shipped, atol=1e-5)


def test_the_tokens_are_those_of_the_whole_vocabulary():
    from tokenizers import Tokenizer

    from beancount_rag.models.hub import ENCODER
    from beancount_rag.models.pieces import Pieces

    file = ENCODER.folder() / "tokenizer.json"
    whole, ours = Tokenizer.from_file(str(file)), Pieces(file)
    whole.no_padding()
    random = Random(1)
    letters = "".join(TEXTS[:5]) + "\u200c\u0301\t\n\u00a0ﬁ①Ａ😀𓀀𓀁▁½" * 3
    starts = (random.randrange(len(letters)) for _ in range(300))
    made = [letters[i : i + 9] + "".join(random.choices(letters, k=8)) for i in starts]
    # Pieces from all over the vocabulary, and so of every script.
    some = [*map(whole.id_to_token, range(4, whole.get_vocab_size() - 1, 50))]
    texts = [*TEXTS, *made, *(" ".join(some[i : i + 20]) for i in range(0, len(some), 20))]
    expected = [(one.ids, one.offsets) for one in map(whole.encode, texts)]
    assert ours.encode(texts) == expected
    assert [ours.encode([text])[0] for text in texts] == expected
