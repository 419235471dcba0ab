"""A choice among accounts from weighted features, fitted to one ledger by Newton's method."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from beancount_rag.index.term_index import Floats

#: The share of examples taken to be mistakes, which must not blunt the fit.
_MISTAKES = 0.03
_STEPS = 6


def chances(features: Floats, allowed: NDArray[np.bool_], weights: Floats) -> Floats:
    """`features` is by example, option and feature."""
    scores = np.where(allowed, features @ weights, -1e4)
    raised = np.exp(scores - scores.max(1, keepdims=True)) * allowed
    shares: Floats = raised / np.maximum(raised.sum(1, keepdims=True), 1e-30)
    return shares


def fitted(
    features: Floats, allowed: NDArray[np.bool_], truth: NDArray[np.int64], start: Floats
) -> Floats:
    """The likeliest weights, held near `start` as if by a few dozen examples."""
    examples, weights = np.arange(len(truth)), start.copy()
    pull = 8 * features[allowed].var(0) + 0.3
    for _ in range(_STEPS):
        shares = chances(features, allowed, weights)
        right = shares[examples, truth]
        trust = right / (right + _MISTAKES / allowed.sum(1))
        centred = features - np.einsum("eo,eof->ef", shares, features)[:, None]
        slope = trust @ centred[examples, truth] - pull * (weights - start)
        flat = centred.reshape(-1, len(start))
        curve = (flat * (trust[:, None] * shares).reshape(-1, 1)).T @ flat + np.diag(pull)
        weights += 0.8 * np.linalg.solve(curve, slope).astype(np.float32)
    return weights
