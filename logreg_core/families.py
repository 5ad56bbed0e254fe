"""The two model families, and all that differs between them.

Scores z are (scores, ...) and probabilities are (classes, ...). Two classes share one score.
"""

from types import ModuleType

import numpy as np

from logreg_core import gradient_descent
from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.gradient_descent import sigmoid
from logreg_core.textbook import softmax


class Family:
    """Logistic models: one for two classes, or one for each class against the rest."""

    name = "logistic"
    is_joint = False  # all scores are trained as one model, and only their differences matter
    max_curvature = 1 / 4  # the largest second derivative of a row's loss by its score
    numpy_form: ModuleType = gradient_descent
    h_formula = "1/(1 + exp(−z))"
    numerator = "σ(z)"  # of a class's probability, with three or more classes
    log_odds_title, log_odds_note = "score z = θ·x", ""

    def h(self, scores: Matrix) -> Matrix:
        """The hypothesis h for each score, as in the gradient's h − y."""
        return sigmoid(scores)

    def probabilities(self, scores: Matrix) -> Matrix:
        """Each class's probability. One-vs-rest divides each σ(z) by their sum."""
        if len(scores) == 1:
            return sigmoid(np.concatenate((-scores, scores)))
        largest = scores.max(axis=0)
        # Far below zero σ(z) is eᶻ, so a common shift there keeps the ratios and avoids 0/0.
        numerators = sigmoid(np.where(largest < -40, scores - largest - 40, scores))
        return np.asarray(numerators / numerators.sum(axis=0))

    def row_losses(self, scores: Matrix) -> Matrix:
        """−log(probability) for each class, which is a row's loss if that is its label."""
        if len(scores) == 1:
            scores = np.concatenate((-scores, scores))
        return SOFTMAX.row_losses(-np.logaddexp(0, -scores))

    def log_odds(self, scores: Matrix, score: int) -> Vector:
        """The log-odds log(h/(1 − h)) for the score with index `score`."""
        return np.asarray(scores[score])

    def outcome_counts(self, counts: Indices, positive: int) -> Indices:
        """The number of rows in each outcome of one model, given the number in each class."""
        return np.array([counts.sum() - counts[positive], counts[positive]])

    def balanced_weights(self, counts: Indices, positives: tuple[int, ...]) -> Matrix:
        """(models, classes): the weights that make each outcome of a model count equally."""
        m, positive = counts.sum(), np.array(positives)[:, None]
        n_positive = counts[positive]
        outcome_size = np.where(positive == np.arange(len(counts)), n_positive, m - n_positive)
        n_outcomes = np.where(n_positive > 0, 2, 1)
        return np.asarray(m / np.maximum(outcome_size, 1) / n_outcomes)


class Softmax(Family):
    """Softmax (multinomial) regression: one model with a score for each class."""

    name = "softmax"
    is_joint = True
    max_curvature = 1 / 2
    numpy_form = softmax
    h_formula = "exp(z)/Σ exp(z) over the classes"
    numerator = "exp(z)"
    log_odds_title, log_odds_note = "log-odds z", " z is against all other classes."

    def h(self, scores: Matrix) -> Matrix:
        return self.probabilities(scores)

    def probabilities(self, scores: Matrix) -> Matrix:
        numerators = np.exp(scores - scores.max(axis=0))
        return np.asarray(numerators / numerators.sum(axis=0))

    def row_losses(self, scores: Matrix) -> Matrix:
        shifted = scores - scores.max(axis=0)
        return np.asarray(np.log(np.exp(shifted).sum(axis=0)) - shifted)

    def log_odds(self, scores: Matrix, score: int) -> Vector:
        others = np.delete(scores, score, axis=0)
        largest = others.max(axis=0)
        return np.asarray(scores[score] - largest - np.log(np.exp(others - largest).sum(axis=0)))

    def outcome_counts(self, counts: Indices, positive: int) -> Indices:
        return counts

    def balanced_weights(self, counts: Indices, positives: tuple[int, ...]) -> Matrix:
        return np.array([counts.sum() / np.maximum(counts, 1) / np.count_nonzero(counts)])


LOGISTIC, SOFTMAX = Family(), Softmax()
