"""Gradient descent, compiled. One step has three parts:

    propose    θ' = θ − α·∇J(θ)
    measure    J(θ') and ∇J(θ'), in one pass over the rows
    accept     θ = θ', unless the numbers overflowed

`descend` repeats them without the GIL. Rows are measured in fixed chunks whose sums are added
in order, so the result is the same bit for bit however many threads share the chunks.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.data.blocks import Blocks
from logreg_core.training.compiling import compiled
from logreg_core.training.defaults import Rule
from logreg_core.training.history import COST, HIGHEST, LOWEST, STEP, TEST_COST, Records
from logreg_core.training.log_loss import add_block_gradient, block_loss

BLOCKS_PER_CHUNK = 32
MOVING, EPSILON, STEP_LIMIT, OVERFLOW = range(4)


class Descent(NamedTuple):
    """The changing state of a run. The first axis is the model, unless it says otherwise."""

    positive: Indices  # the label that each model tells from the rest
    theta: Matrix
    gradient: Matrix
    proposed: Matrix
    steps: Indices
    change: Vector  # mean |Δθ| of the last step
    overflowed: Mask
    moving: Mask
    chunk_cost: Matrix  # (chunks, models)
    chunk_gradient: NDArray[np.float64]  # (chunks, models, terms)
    records: Records
    open_record: Indices


@compiled()
def stop_reason(state: Descent, rule: Rule, model: int) -> int:
    """Worked out afresh each time, so a wider limit or a lower epsilon lets a model go on."""
    if state.overflowed[model]:
        return OVERFLOW
    if state.change[model] < rule.epsilon:
        return EPSILON
    return STEP_LIMIT if state.steps[model] >= rule.max_steps else MOVING


@compiled()
def propose(state: Descent, rule: Rule) -> bool:
    """θ' = θ − α·∇J for each model that has not stopped. False when all have."""
    any_moving = False
    for model in range(len(state.theta)):
        state.moving[model] = stop_reason(state, rule, model) == MOVING
        if state.moving[model]:
            any_moving = True
            for term in range(state.theta.shape[1]):
                step = rule.alpha * state.gradient[model, term]
                state.proposed[model, term] = state.theta[model, term] - step
    return any_moving


@compiled()
def measure(state: Descent, train: Blocks, first: int, last: int, error: Vector) -> None:
    """The parts of J(θ') and ∇J(θ') that come from chunks `first` to `last` − 1."""
    share = 1.0 / train.rows
    for chunk in range(first, last):
        for model in range(len(state.theta)):
            state.chunk_cost[chunk, model] = 0.0
            for term in range(state.theta.shape[1]):
                state.chunk_gradient[chunk, model, term] = 0.0
        start = chunk * BLOCKS_PER_CHUNK
        for block in range(start, min(start + BLOCKS_PER_CHUNK, len(train.x))):
            x, labels = train.x[block], train.labels[block]
            for model in range(len(state.theta)):
                if state.moving[model]:
                    state.chunk_cost[chunk, model] += block_loss(
                        x, labels, state.positive[model], state.proposed[model], share, error
                    )
                    add_block_gradient(x, error, share, state.chunk_gradient[chunk, model])


@compiled()
def cost_on(rows: Blocks, positive: int, theta: Vector, error: Vector) -> float:
    """J(θ) alone, or NaN when there are no rows."""
    cost = 0.0 if rows.rows else math.nan
    for block in range(len(rows.x)):
        cost += block_loss(rows.x[block], rows.labels[block], positive, theta, 1 / rows.rows, error)
    return cost


@compiled()
def accept(state: Descent, test: Blocks, error: Vector) -> None:
    """Move to θ' and record its cost. A model that overflows keeps its last finite weights."""
    chunks, terms = len(state.chunk_cost), state.theta.shape[1]
    for model in range(len(state.theta)):
        if not state.moving[model]:
            continue
        cost = change = 0.0
        for chunk in range(chunks):
            cost += state.chunk_cost[chunk, model]
        for term in range(terms):
            change += abs(state.proposed[model, term] - state.theta[model, term])
        if not (math.isfinite(cost) and math.isfinite(change)):
            state.overflowed[model] = True
            continue

        for term in range(terms):
            slope = 0.0
            for chunk in range(chunks):
                slope += state.chunk_gradient[chunk, model, term]
            state.gradient[model, term] = slope
            state.theta[model, term] = state.proposed[model, term]
        state.change[model] = change / terms
        state.steps[model] += 1

        record = state.records[model, state.open_record[model]]
        record[COST] = cost
        record[LOWEST] = min(record[LOWEST], cost)
        record[HIGHEST] = max(record[HIGHEST], cost)
        if state.steps[model] == record[STEP]:
            record[TEST_COST] = cost_on(test, state.positive[model], state.theta[model], error)
            state.open_record[model] += 1


@compiled()
def descend(
    state: Descent, rule: Rule, train: Blocks, test: Blocks, steps: int, error: Vector
) -> None:
    """Take up to `steps` steps on one thread."""
    for _ in range(steps):
        if not propose(state, rule):
            return
        measure(state, train, 0, len(state.chunk_cost), error)
        accept(state, test, error)
