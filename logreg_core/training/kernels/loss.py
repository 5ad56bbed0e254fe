"""The cost and its gradient in one pass: `cost` and `gradient` of gradient_descent.py, compiled.

X is (m, terms), with a column of ones first, and w is a row's number of cases times the weight
of its class. `counts` is empty where each row is one case. The log loss is

    z = Xθ
    h = σ(z) = 1 / (1 + e⁻ᶻ)
    J = mean of w·(−y·log h − (1 − y)·log(1 − h))
    ∇J = Xᵀw(h − y) / m

It is computed from each row's margin t, which is z for a positive row and −z for any other. With
e = exp(−|z|), which cannot overflow, the cost is finite for every finite score:

    loss = max(−t, 0) + log(1 + e)        the first part is called `hinge` below
    |h − y| = e / (1 + e) where t > 0, and 1 / (1 + e) elsewhere

For the softmax loss, each class k has a score zₖ = Xθₖ, and y is the row's class:

    pₖ = exp(zₖ) / Σ exp(zⱼ)
    J = mean of −w·log p_y
    ∇ₖJ = Xᵀw(pₖ − [y = k]) / m

Subtracting the top score from every score changes no p, and prevents overflow.
"""

import math

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.data.blocks import BLOCK, PADDING, Blocks
from logreg_core.optimizers.base import batch_gradient
from logreg_core.training.kernels.arithmetic import (
    add_block_gradient,
    add_block_gradients,
    block_scores,
    exp_of_minus,
)
from logreg_core.training.kernels.compiling import allow_in_kernels, by_type, compiled
from logreg_core.training.objective import BatchBuffers, LogLoss, Objective, SoftmaxLoss, Sums


def log_loss_block(
    loss: LogLoss,
    model: int,
    x: Matrix,
    labels: Indices,
    counts: Vector,
    theta: Vector,
    scale: float,
    gradient: Vector,
    work: Matrix,
) -> float:
    """Return one block's part of the log loss, and add its part of ∇J. `scale` is 1/m."""
    z, error, positive = work[0], work[1], loss.positive[model]
    scale *= loss.other_weight[model]
    block_scores(x, theta, 1, work)
    cost = _loss_and_errors(z, labels, positive, scale, error)
    ratio = loss.positive_weight[model] / loss.other_weight[model]
    if len(counts):
        cost = _weight_rows(z, labels, counts, positive, scale, ratio, error)
    elif ratio != 1:
        cost += _weight_positives(z, labels, positive, scale, ratio, error)
    add_block_gradient(x, error, scale, gradient)
    return cost


@compiled("contract", "reassoc", helper=True)
def _loss_and_errors(
    z: Vector, labels: Indices, positive: int, scale: float, error: Vector
) -> float:
    """Return `scale` times the summed log loss of a block, and write h − y to `error`."""
    hinge = 0.0
    product = 1.0  # the log of a product is one log a block, not one a row; at most 2¹²⁸
    for row in range(BLOCK):
        is_positive = labels[row] == positive
        margin = z[row] if is_positive else -z[row]
        margin = math.inf if labels[row] == PADDING else margin
        e = exp_of_minus(abs(margin))
        hinge += 0.0 if margin > 0 else -margin * scale
        product *= 1.0 + e
        abs_error = (e if margin > 0 else 1.0) / (1.0 + e)
        error[row] = -abs_error if is_positive else abs_error
    return hinge + math.log(product) * scale


@compiled("contract", "reassoc", helper=True, rare=True)
def _weight_positives(
    z: Vector, labels: Indices, positive: int, scale: float, ratio: float, error: Vector
) -> float:
    """Multiply the errors of positive rows by `ratio`, and return what that adds to the loss."""
    hinge, product = 0.0, 1.0
    for row in range(BLOCK):
        abs_error = -error[row] if labels[row] == positive else 0.0
        hinge += -z[row] * scale if abs_error >= 0.5 else 0.0
        product *= max(abs_error, 1 - abs_error)  # which is 1 / (1 + e)
        error[row] -= (ratio - 1) * abs_error
    return (ratio - 1) * (hinge - math.log(product) * scale)


@compiled("contract", helper=True, rare=True)
def _weight_rows(
    z: Vector,
    labels: Indices,
    counts: Vector,
    positive: int,
    scale: float,
    ratio: float,
    error: Vector,
) -> float:
    """Multiply each error by its count, and by `ratio` if positive. Return the loss so weighted."""
    cost = 0.0
    for row in range(BLOCK):
        is_positive = labels[row] == positive
        margin = z[row] if is_positive else -z[row]
        weight = counts[row] * (ratio if is_positive else 1.0)
        if weight > 0:
            cost += weight * scale * (max(-margin, 0.0) + math.log1p(exp_of_minus(abs(margin))))
        error[row] *= weight
    return cost


def softmax_block(
    loss: SoftmaxLoss,
    model: int,
    x: Matrix,
    labels: Indices,
    counts: Vector,
    theta: Vector,
    scale: float,
    gradient: Vector,
    work: Matrix,
) -> float:
    """Return one block's part of the softmax loss, and add its part of ∇J. `scale` is 1/m."""
    block_scores(x, theta, len(loss.class_weights), work)
    cost = _scores_to_errors(work, labels, counts, loss.class_weights, scale)
    add_block_gradients(x, work, len(loss.class_weights), gradient)
    return cost


@compiled("contract", "reassoc", helper=True)
def _scores_to_errors(
    work: Matrix, labels: Indices, counts: Vector, weights: Vector, scale: float
) -> float:
    """Return one block's part of the softmax loss, and turn its scores into errors.

    `work[k]` holds the scores zₖ on entry, and w(pₖ − [y = k])/m on return. `scale` is 1/m.
    """
    classes = len(weights)
    top, total, row_scale = work[classes], work[classes + 1], work[classes + 2]
    for row in range(BLOCK):
        top[row], total[row], row_scale[row] = work[0, row], 0.0, 0.0
    for k in range(classes):
        class_scale = scale * weights[k]
        for row in range(BLOCK):
            top[row] = work[k, row] if work[k, row] > top[row] else top[row]
            row_scale[row] += class_scale if labels[row] == k else 0.0

    for row in range(len(counts)):
        row_scale[row] *= counts[row]
    loss, is_unweighted = 0.0, len(counts) == 0
    for k in range(classes):
        is_unweighted &= weights[k] == 1
        for row in range(BLOCK):
            gap = top[row] - work[k, row]
            loss += gap * row_scale[row] if labels[row] == k else 0.0
            work[k, row] = exp_of_minus(gap)
            total[row] += work[k, row]

    if is_unweighted:
        product = 1.0  # at most 100¹²⁸
        for row in range(BLOCK):
            product *= 1.0 if labels[row] == PADDING else total[row]
        loss += scale * math.log(product)
    else:
        for row in range(BLOCK):
            loss += row_scale[row] * math.log(total[row])

    for row in range(BLOCK):
        total[row] = row_scale[row] / total[row]
    for k in range(classes):
        for row in range(BLOCK):
            work[k, row] = work[k, row] * total[row] - (row_scale[row] if labels[row] == k else 0.0)
    return loss


add_block = by_type({LogLoss: log_loss_block, SoftmaxLoss: softmax_block})


@compiled()
def accumulate(
    objective: Objective,
    rows: Blocks,
    theta: Matrix,
    active: Mask,
    sums: Sums,
    first: int,
    last: int,
    work: Matrix,
) -> None:
    """Write the loss and gradient of chunks `first` to `last` − 1 to `sums`, for active models."""
    scale, per_chunk = 1.0 / rows.n_cases, (len(rows.x) + len(sums) - 1) // len(sums)
    loss = objective.loss
    for chunk in range(first, last):
        for model in range(len(theta)):
            for n in range(sums.shape[2]):
                sums[chunk, model, n] = 0.0
        for block in range(chunk * per_chunk, min((chunk + 1) * per_chunk, len(rows.x))):
            x, labels, counts = rows.x[block], rows.labels[block], rows.counts[block]
            for model in range(len(theta)):
                if active[model]:
                    out = sums[chunk, model]
                    cost = add_block(loss, model, x, labels, counts, theta[model], scale, out, work)
                    out[-1] += cost


@compiled()
def total_cost(
    objective: Objective, sums: Sums, model: int, theta: Vector, gradient: Vector
) -> float:
    """Return J, the sum of the chunks and the penalties, and write ∇J without its L1 part."""
    cost = 0.0
    for n in range(len(theta)):
        derivative = objective.l2[n] * theta[n]
        cost += derivative * theta[n] / 2 + objective.l1[n] * abs(theta[n])
        for chunk in range(len(sums)):
            derivative += sums[chunk, model, n]
        gradient[n] = derivative
    for chunk in range(len(sums)):
        cost += sums[chunk, model, len(theta)]
    return cost


@compiled()
def cost_at_each(
    objective: Objective,
    blocks: Blocks,
    thetas: Matrix,
    active: Mask,
    sums: Sums,
    work: Matrix,
    costs: Vector,
) -> None:
    """Write one model's cost J at each row of `thetas`, (points, weights), to `costs`."""
    first = len(sums) * 0  # a literal 0 would make Numba compile `accumulate` a second time
    for n in range(len(thetas)):
        accumulate(objective, blocks, thetas[n : n + 1], active, sums, first, len(sums), work)
        costs[n] = total_cost(objective, sums, first, thetas[n], sums[0, 0])


def _batch_gradient(
    batch: BatchBuffers,
    model: int,
    order: Indices,
    first: int,
    last: int,
    theta: Vector,
    out: Vector,
) -> None:
    """The compiled body of `batch_gradient`, which gathers the batch one block at a time."""
    for n in range(len(theta)):
        out[n] = batch.objective.l2[n] * theta[n]
    for at in range(first, last, BLOCK):
        for slot in range(BLOCK):
            batch.labels[slot] = PADDING
        for slot in range(len(batch.counts)):
            batch.counts[slot] = 0.0
        for slot in range(min(BLOCK, last - at)):
            block, row = divmod(order[(at + slot) % len(order)], BLOCK)
            batch.labels[slot] = batch.blocks.labels[block, row]
            if len(batch.counts):
                batch.counts[slot] = batch.blocks.counts[block, row]
            for term in range(len(batch.x)):
                batch.x[term, slot] = batch.blocks.x[block, term, row]
        scale = batch.blocks.n_rows / batch.blocks.n_cases / (last - first)
        loss = batch.objective.loss
        add_block(loss, model, batch.x, batch.labels, batch.counts, theta, scale, out, batch.work)


allow_in_kernels(batch_gradient, _batch_gradient)
