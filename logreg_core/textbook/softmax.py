"""Softmax regression in plain NumPy. Exported scripts use these for the two-class functions.

theta   (n, classes)   a column of weights for each class
y       (m, classes)   1 in the column of each row's class, and 0 elsewhere
"""

import numpy as np

from logreg_core.gradient_descent import Array, penalty, without_intercept


def predict_log_proba(theta: Array, X: Array) -> Array:
    """log(eᶻ / Σ eᶻ) for each row and class, where z = Xθ."""
    z = X @ theta
    return z - np.logaddexp.reduce(z, axis=1, keepdims=True)


def predict_proba(theta: Array, X: Array) -> Array:
    """h = eᶻ / Σ eᶻ: each row's probability of each class."""
    return np.exp(predict_log_proba(theta, X))


def cost(
    theta: Array, X: Array, y: Array, l2: float = 0, l1: float = 0, sample_weight: Array | float = 1
) -> float:
    """J(θ) = the mean of −log(the probability of the row's own class), plus the penalty."""
    loss = -np.sum(y * predict_log_proba(theta, X), axis=1)
    return float(np.mean(sample_weight * loss) + penalty(theta, l2, l1) / len(y))


def gradient(
    theta: Array, X: Array, y: Array, l2: float = 0, sample_weight: Array | float = 1
) -> Array:
    """∇J(θ) = Xᵀ(h − y) / m, plus λθ/m from an L2 penalty."""
    errors = np.reshape(sample_weight, (-1, 1)) * (predict_proba(theta, X) - y)
    return (X.T @ errors + l2 * without_intercept(theta)) / len(y)


def hessian_and_gradient(theta: Array, X: Array, y: Array, w: Array) -> tuple[Array, Array]:
    """The Hessian and gradient of the summed loss, with the classes' weights end to end."""
    h, classes = predict_proba(theta, X), range(y.shape[1])
    one_minus_h = h @ (1 - np.eye(len(classes)))  # subtracting would round it to 0 for a large z
    blocks = [
        [X.T * (w * h[:, a] * (one_minus_h[:, a] if a == b else -h[:, b])) @ X for b in classes]
        for a in classes
    ]
    errors = w[:, None] * np.where(y, -one_minus_h, h)
    return np.block(blocks), (errors.T @ X).ravel()
