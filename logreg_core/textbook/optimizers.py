"""Each optimizer in plain NumPy, with the notation of `gradient_descent.py`.

Each takes one step for each learning rate in `alphas`, and returns the last θ. `w` holds the
sample weights, and `l2` and `l1` are the strengths λ of the penalties.
"""

from collections.abc import Iterable

import numpy as np

from logreg_core.gradient_descent import (
    Array,
    cost,
    gradient,
    sigmoid,
    soft_threshold,
    without_intercept,
)


def batch(
    theta: Array, X: Array, y: Array, w: Array, l2: float, l1: float, alphas: Iterable[float]
) -> Array:
    """Gradient descent: θ ← θ − α·∇J, with the gradient over all the rows."""
    for alpha in alphas:
        theta = soft_threshold(theta - alpha * gradient(theta, X, y, l2, w), alpha * l1 / len(y))
    return theta


def minibatch(
    theta: Array,
    X: Array,
    y: Array,
    w: Array,
    l2: float,
    l1: float,
    alphas: Iterable[float],
    shuffles: Array,  # (a few, m): permutations of the rows
    batches: int,  # in each epoch
    shift: int,  # the rows that a shuffle is rotated by when it is used again
) -> Array:
    """Mini-batch descent. One step is an epoch: an update for each batch of the shuffled rows."""
    m = len(y)
    for epoch, alpha in enumerate(alphas):
        # The shuffles are used in turn, and start at another row each time they come round.
        turn, which = divmod(epoch, len(shuffles))
        order = np.roll(shuffles[which], -turn * shift)
        for rows in np.split(order, m * np.arange(1, batches) // batches):
            g = gradient(theta, X[rows], y[rows], l2 * len(rows) / m, w[rows])
            theta = soft_threshold(theta - alpha * g, alpha * l1 / m)
    return theta


def momentum(
    theta: Array, X: Array, y: Array, w: Array, l2: float, l1: float, alphas: Iterable[float]
) -> Array:
    """Momentum: θ ← θ − α·∇J + 0.9·(the step before)."""
    velocity = np.zeros_like(theta)
    for alpha in alphas:
        new = theta - alpha * gradient(theta, X, y, l2, w) + 0.9 * velocity
        new = soft_threshold(new, alpha * l1 / len(y))
        theta, velocity = new, new - theta
    return theta


def adam(
    theta: Array, X: Array, y: Array, w: Array, l2: float, l1: float, alphas: Iterable[float]
) -> Array:
    """Adam: θ ← θ − α·m̂/(√v̂ + 10⁻⁸), where m̂ and v̂ are running means of ∇J and its square."""
    mean, square = np.zeros_like(theta), np.zeros_like(theta)
    for t, alpha in enumerate(alphas, start=1):
        g = gradient(theta, X, y, l2, w)
        mean, square = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g**2
        m_hat, v_hat = mean / (1 - 0.9**t), square / (1 - 0.999**t)
        rate = alpha / (np.sqrt(v_hat) + 1e-8)
        theta = soft_threshold(theta - rate * m_hat, rate * l1 / len(y))
    return theta


def newton(
    theta: Array,
    X: Array,
    y: Array,
    w: Array,
    l2: float,
    l1: float,
    alphas: Iterable[float],
    projection: Array | None = None,
) -> Array:
    """Newton's method: θ ← θ − α·H⁻¹∇J, with the step halved for as long as it raises the cost."""
    for alpha in alphas:
        step = alpha * newton_direction(theta, X, y, w, l2, projection)
        while cost(theta + step, X, y, l2, l1, w) > cost(theta, X, y, l2, l1, w) + 1e-13:
            step /= 2
        theta = theta + step
    return theta


def newton_direction(
    theta: Array, X: Array, y: Array, w: Array, l2: float, projection: Array | None
) -> Array:
    """−H⁻¹∇J, with H scaled to a unit diagonal. `projection` is given for collinear terms."""
    H, g = hessian_and_gradient(theta, X, y, w)
    is_penalised = without_intercept(np.ones_like(theta)).T.ravel()
    H, g = H + l2 * np.diag(is_penalised), g + l2 * is_penalised * theta.T.ravel()
    scale = np.sqrt(np.maximum(H.diagonal() / len(y), 1e-20) * len(y))
    ridge = 1e-13 * np.eye(len(H))  # H can be singular
    direction = -np.linalg.solve(H / np.outer(scale, scale) + ridge, g / scale) / scale
    direction = direction.reshape(theta.T.shape)
    # The parts of the step that change no probability would otherwise be mostly rounding.
    if projection is not None:
        direction = direction @ projection
    if theta.ndim == 2:  # adding the same to every class changes only softmax's L2 penalty
        direction -= direction.mean(axis=0) + (l2 > 0) * without_intercept(theta).mean(axis=1)
    return direction.T


def hessian_and_gradient(theta: Array, X: Array, y: Array, w: Array) -> tuple[Array, Array]:
    """Xᵀ·diag(h·(1 − h))·X and Xᵀ(h − y), summed over the rows and without the penalty."""
    z = X @ theta
    h, one_minus_h = sigmoid(z), sigmoid(-z)  # subtracting would round it to 0 for a large z
    return X.T * (w * h * one_minus_h) @ X, X.T @ (w * np.where(y, -one_minus_h, h))
