"""The cost and its gradient, compiled: `cost` and `gradient` of gradient_descent.py in one pass.

The log loss and its gradient, in one pass over the rows.

    z = Xθ                                X is (m, terms), with a column of ones first
    h = σ(z) = 1 / (1 + e⁻ᶻ)
    J = mean of w·(−y·log h − (1 − y)·log(1 − h))         w is the weight of the row's class
    ∇J = Xᵀw(h − y) / m

Each row is worked from its margin t, which is z for a positive row and −z for any other. With
e = exp(−|z|), which cannot overflow,

    loss = max(−t, 0) + log(1 + e)
    |h − y| = e / (1 + e) where t > 0, and 1 / (1 + e) elsewhere

so the cost is finite for every finite score.

The softmax loss. Each class k has a score zₖ = Xθₖ, and

    pₖ = exp(zₖ) / Σ exp(zⱼ)
    J = mean of −w·log p_y                y is the row's class, and w the weight of that class
    ∇ₖJ = Xᵀw(pₖ − [y = k]) / m

Taking the top score off every score changes no p, and keeps the exponentials from overflowing.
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
    theta: Vector,
    share: float,
    gradient: Vector,
    work: Matrix,
) -> float:
    """One block's part of J, where a row's `share` is 1/m. Adds its part of ∇J to `gradient`."""
    z, error, positive = work[0], work[1], loss.positive[model]
    share *= loss.other_weight[model]
    block_scores(x, theta, 1, work)
    cost = _loss_and_errors(z, labels, positive, share, error)
    if loss.positive_weight[model] != loss.other_weight[model]:
        ratio = loss.positive_weight[model] / loss.other_weight[model]
        cost += _weigh_positives(z, labels, positive, share, ratio, error)
    add_block_gradient(x, error, share, gradient)
    return cost


@compiled("contract", "reassoc", helper=True)
def _loss_and_errors(
    z: Vector, labels: Indices, positive: int, share: float, error: Vector
) -> float:
    """The loss of a block whose rows count equally. Leaves h − y in `error`."""
    wrong_side = 0.0
    product = 1.0  # the log of a product is one log a block, not one a row; at most 2¹²⁸
    for row in range(BLOCK):
        is_positive = labels[row] == positive
        margin = z[row] if is_positive else -z[row]
        margin = math.inf if labels[row] == PADDING else margin
        e = exp_of_minus(abs(margin))
        wrong_side += 0.0 if margin > 0 else -margin * share
        product *= 1.0 + e
        miss = (e if margin > 0 else 1.0) / (1.0 + e)
        error[row] = -miss if is_positive else miss
    return wrong_side + math.log(product) * share


@compiled("contract", "reassoc", helper=True, rare=True)
def _weigh_positives(
    z: Vector, labels: Indices, positive: int, share: float, ratio: float, error: Vector
) -> float:
    """Make positive rows count `ratio` times. Returns what that adds to the loss."""
    wrong_side, product = 0.0, 1.0
    for row in range(BLOCK):
        miss = -error[row] if labels[row] == positive else 0.0
        wrong_side += -z[row] * share if miss >= 0.5 else 0.0
        product *= max(miss, 1 - miss)  # which is 1 / (1 + e)
        error[row] -= (ratio - 1) * miss
    return (ratio - 1) * (wrong_side - math.log(product) * share)


def softmax_block(
    loss: SoftmaxLoss,
    model: int,
    x: Matrix,
    labels: Indices,
    theta: Vector,
    share: float,
    gradient: Vector,
    work: Matrix,
) -> float:
    """One block's part of J, where a row's `share` is 1/m. Adds its part of ∇J to `gradient`."""
    block_scores(x, theta, len(loss.class_weights), work)
    cost = _scores_to_errors(work, labels, loss.class_weights, share)
    add_block_gradients(x, work, len(loss.class_weights), gradient)
    return cost


@compiled("contract", "reassoc", helper=True)
def _scores_to_errors(work: Matrix, labels: Indices, weights: Vector, share: float) -> float:
    """One block's part of J. `work` starts with a row of scores for each class, and ends with
    w(pₖ − [y = k])/m in their place. A row's `share` is 1/m."""
    classes = len(weights)
    top, total, row_share = work[classes], work[classes + 1], work[classes + 2]
    for row in range(BLOCK):
        top[row], total[row], row_share[row] = work[0, row], 0.0, 0.0
    for k in range(classes):
        own_share = share * weights[k]
        for row in range(BLOCK):
            top[row] = work[k, row] if work[k, row] > top[row] else top[row]
            row_share[row] += own_share if labels[row] == k else 0.0

    loss, even = 0.0, True
    for k in range(classes):
        even &= weights[k] == 1
        for row in range(BLOCK):
            behind = top[row] - work[k, row]
            loss += behind * row_share[row] if labels[row] == k else 0.0
            work[k, row] = exp_of_minus(behind)
            total[row] += work[k, row]

    if even:
        product = 1.0  # at most 100¹²⁸
        for row in range(BLOCK):
            product *= 1.0 if labels[row] == PADDING else total[row]
        loss += share * math.log(product)
    else:
        for row in range(BLOCK):
            loss += row_share[row] * math.log(total[row])

    for row in range(BLOCK):
        total[row] = row_share[row] / total[row]
    for k in range(classes):
        for row in range(BLOCK):
            work[k, row] = work[k, row] * total[row] - (row_share[row] if labels[row] == k else 0.0)
    return loss


add_block = by_type({LogLoss: log_loss_block, SoftmaxLoss: softmax_block})


@compiled()
def accumulate(
    objective: Objective,
    rows: Blocks,
    theta: Matrix,
    wanted: Mask,
    sums: Sums,
    first: int,
    last: int,
    work: Matrix,
) -> None:
    """Fill in chunks `first` to `last` − 1 of `sums`, for the `wanted` models."""
    share, per_chunk = 1.0 / rows.n_rows, (len(rows.x) + len(sums) - 1) // len(sums)
    for chunk in range(first, last):
        for model in range(len(theta)):
            for n in range(sums.shape[2]):
                sums[chunk, model, n] = 0.0
        for block in range(chunk * per_chunk, min((chunk + 1) * per_chunk, len(rows.x))):
            x, labels = rows.x[block], rows.labels[block]
            for model in range(len(theta)):
                if wanted[model]:
                    own = sums[chunk, model]
                    cost = add_block(
                        objective.loss, model, x, labels, theta[model], share, own, work
                    )
                    own[-1] += cost


@compiled()
def total_cost(
    objective: Objective, sums: Sums, model: int, theta: Vector, gradient: Vector
) -> float:
    """J from measured sums. `gradient` becomes ∇J, without the L1 part."""
    cost = 0.0
    for n in range(len(theta)):
        slope = objective.l2[n] * theta[n]
        cost += slope * theta[n] / 2 + objective.l1[n] * abs(theta[n])
        for chunk in range(len(sums)):
            slope += sums[chunk, model, n]
        gradient[n] = slope
    for chunk in range(len(sums)):
        cost += sums[chunk, model, len(theta)]
    return cost


@compiled()
def cost_at_each(
    objective: Objective,
    blocks: Blocks,
    thetas: Matrix,
    wanted: Mask,
    sums: Sums,
    work: Matrix,
    costs: Vector,
) -> None:
    first = len(sums) * 0  # a literal 0 would make Numba compile `accumulate` a second time
    for n in range(len(thetas)):
        accumulate(objective, blocks, thetas[n : n + 1], wanted, sums, first, len(sums), work)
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
    for n in range(len(theta)):
        out[n] = batch.objective.l2[n] * theta[n]
    for at in range(first, last, BLOCK):
        for slot in range(BLOCK):
            batch.labels[slot] = PADDING
        for slot in range(min(BLOCK, last - at)):
            block, row = divmod(order[(at + slot) % len(order)], BLOCK)
            batch.labels[slot] = batch.blocks.labels[block, row]
            for term in range(len(batch.x)):
                batch.x[term, slot] = batch.blocks.x[block, term, row]
        share = 1.0 / (last - first)
        add_block(batch.objective.loss, model, batch.x, batch.labels, theta, share, out, batch.work)


allow_in_kernels(batch_gradient, _batch_gradient)
