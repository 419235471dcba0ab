"""The encoder gives the vectors that sentence-transformers gives for the same model."""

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
    from beancount_rag.models import load_encoder, shared_models
    from router.encoder import States

    encoder = load_encoder() if request.param == "torch" else shared_models(None).encoder
    return lambda texts: encoder.sentences(States.of(encoder.frozen(texts))).numpy()


@pytest.fixture(scope="module")
def expected():
    from sentence_transformers import SentenceTransformer

    from beancount_rag.hub import ENCODER

    return SentenceTransformer(ENCODER.name, device="cpu").encode(TEXTS, normalize_embeddings=True)


def test_a_batch_gets_the_reference_vectors(embed, expected):
    np.testing.assert_allclose(embed(TEXTS), expected, atol=1e-5)


def test_a_text_alone_gets_the_reference_vector(embed, expected):
    np.testing.assert_allclose([embed([text])[0] for text in TEXTS], expected, atol=1e-5)
