"""Logistic regression by gradient descent, in plain NumPy. Start reading here.

    X       (m, n)   a row for each example, with a column of ones first
    y       (m,)     the labels, 0 or 1
    theta   (n,)     the weights θ, of which theta[0] is the intercept
    alpha            the learning rate α
    epsilon          the tolerance ε: training stops once a step is smaller than this

On a first reading, skip the optional arguments: `l2` and `l1` are the strengths λ of the penalties,
and `sample_weight` makes some rows count more. The app runs a compiled form of this file, in
`training/kernels`, and the tests hold it to the results of this one.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def add_intercept(features: Array) -> Array:
    """X: the features with a column of ones in front."""
    return np.column_stack((np.ones(len(features)), features))


def sigmoid(z: Array) -> Array:
    """σ(z) = 1 / (1 + e⁻ᶻ), which turns a score into a probability."""
    with np.errstate(over="ignore"):  # where e⁻ᶻ overflows, the result is 0, as it should be
        return 1 / (1 + np.exp(-z))


def predict_proba(theta: Array, X: Array) -> Array:
    """h = σ(Xθ): for each row, the probability that its label is 1."""
    return sigmoid(X @ theta)


def cost(
    theta: Array, X: Array, y: Array, l2: float = 0, l1: float = 0, sample_weight: Array | float = 1
) -> float:
    """J(θ) = the mean of −y·log(h) − (1 − y)·log(1 − h), plus the penalty."""
    z = X @ theta
    # −log(h) is log(1 + e⁻ᶻ). Written so, it stays finite where h rounds to 0 or 1.
    loss = y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z)
    return float(np.mean(sample_weight * loss) + penalty(theta, l2, l1) / len(y))


def gradient(
    theta: Array, X: Array, y: Array, l2: float = 0, sample_weight: Array | float = 1
) -> Array:
    """∇J(θ) = Xᵀ(h − y) / m, plus λθ/m from an L2 penalty."""
    errors = sample_weight * (predict_proba(theta, X) - y)
    return (X.T @ errors + l2 * without_intercept(theta)) / len(y)


def gradient_descent(
    theta: Array, X: Array, y: Array, alpha: float, epsilon: float, max_steps: int
) -> tuple[Array, list[float]]:
    """Repeat θ ← θ − α·∇J until the mean |change| is below ε. Returns θ and each step's cost."""
    costs = [cost(theta, X, y)]
    for _ in range(max_steps):
        step = alpha * gradient(theta, X, y)
        theta = theta - step
        costs.append(cost(theta, X, y))
        if np.mean(np.abs(step)) < epsilon:
            break
    return theta, costs


def one_vs_rest(X: Array, labels: Array, alpha: float, epsilon: float, max_steps: int) -> Array:
    """For labels 0, 1, 2…, one model for each class against the rest. Returns (n, classes)."""
    thetas = []
    for label in range(labels.max() + 1):
        y = (labels == label).astype(float)
        theta, _ = gradient_descent(np.zeros(X.shape[1]), X, y, alpha, epsilon, max_steps)
        thetas.append(theta)
    return np.column_stack(thetas)


def predict(theta: Array, X: Array, threshold: float = 0.5) -> Array:
    """Each row's label: by the threshold for one model, and by the top score for one-vs-rest."""
    if theta.ndim == 1:
        return (predict_proba(theta, X) >= threshold).astype(int)
    return np.argmax(X @ theta, axis=1)


def without_intercept(theta: Array) -> Array:
    """θ with 0 for its intercept, which is never penalised."""
    return np.concatenate((np.zeros_like(theta[:1]), theta[1:]))


def penalty(theta: Array, l2: float, l1: float) -> float:
    """λ₂/2·Σθ² + λ₁·Σ|θ|, over all weights but the intercept."""
    return float(l2 / 2 * np.sum(theta[1:] ** 2) + l1 * np.sum(np.abs(theta[1:])))


def soft_threshold(theta: Array, amount: Array | float) -> Array:
    """Move each weight but the intercept towards 0. With L1, `textbook/optimizers.py` uses it."""
    return theta - np.clip(without_intercept(theta), -amount, amount)
