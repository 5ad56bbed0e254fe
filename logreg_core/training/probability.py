"""From (scores, ...) to probabilities, which are (classes, ...)."""

import numpy as np

from logreg_core.arrays import Matrix
from logreg_core.gradient_descent import sigmoid


def probabilities_from(scores: Matrix, softmax: bool = False) -> Matrix:
    """One-vs-rest divides each class's σ(z) by their sum, as softmax does with each eᶻ."""
    if len(scores) == 1:
        return sigmoid(np.concatenate((-scores, scores)))
    top = scores.max(axis=0)
    # Far below zero σ(z) is eᶻ, so there too a common shift keeps the ratios and avoids 0/0.
    raw = (
        np.exp(scores - top) if softmax else sigmoid(np.where(top < -40, scores - top - 40, scores))
    )
    normalised: Matrix = raw / raw.sum(axis=0)
    return normalised
