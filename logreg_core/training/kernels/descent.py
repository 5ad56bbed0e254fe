"""The training loop, compiled. One step has three parts:

    propose      θ' from θ and ∇J(θ), by the run's optimizer
    accumulate   J(θ') and ∇J(θ'), in one pass over the rows
    accept       θ = θ', unless the numbers overflowed

`descend` repeats them without the GIL.
"""

import math

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.blocks import Blocks
from logreg_core.optimizers import OPTIMIZERS
from logreg_core.optimizers.base import Stepper
from logreg_core.training.kernels.compiling import allow_in_kernels, by_type, compiled
from logreg_core.training.kernels.loss import accumulate, add_block, total_cost
from logreg_core.training.objective import Objective, Sums
from logreg_core.training.state import (
    COST,
    HIGHEST,
    LOWEST,
    OVERFLOW,
    RUNNING,
    STEP,
    TEST_COST,
    StepRule,
    TrainingState,
    stop_reason,
)

_RISE_TOLERANCE = 1e-9

next_weights = by_type({each.stepper: each.stepper.step for each in OPTIMIZERS.values()})
allow_in_kernels(stop_reason)


@compiled()
def propose(state: TrainingState, rule: StepRule, stepper: Stepper, l1: Vector) -> bool:
    """Write the next weights θ' of each model that is still running, and return whether any is."""
    is_any_running = False
    for model in range(len(state.theta)):
        state.is_running[model] = stop_reason(state, rule, model) == RUNNING
        if state.is_running[model]:
            is_any_running = True
            theta, gradient = state.theta[model], state.gradient[model]
            next_weights(stepper, model, theta, gradient, rule.alpha, l1, state.proposed[model])
    return is_any_running


@compiled(rare=True)
def loss_on(
    objective: Objective, model: int, rows: Blocks, theta: Vector, scratch: Vector, work: Matrix
) -> float:
    """Return one model's loss on `rows`, without the penalty, or NaN when there are no rows.

    `scratch` receives the gradient, which is not used.
    """
    loss = 0.0 if rows.n_rows else math.nan
    for block in range(len(rows.x)):
        x, labels, counts = rows.x[block], rows.labels[block], rows.counts[block]
        scale = 1 / rows.n_cases
        loss += add_block(objective.loss, model, x, labels, counts, theta, scale, scratch, work)
    return loss


@compiled()
def accept(
    state: TrainingState, objective: Objective, sums: Sums, test: Blocks, work: Matrix
) -> None:
    """Move to θ' and record its cost. A model that overflows keeps its last finite weights."""
    for model in range(len(state.theta)):
        if not state.is_running[model]:
            continue
        theta, proposed = state.theta[model], state.proposed[model]
        gradient = sums[0, model]  # scratch space, until the cost is known to be finite
        cost = total_cost(objective, sums, model, proposed, gradient)
        if not math.isfinite(cost):
            state.halted[model] = OVERFLOW
            continue

        change = 0.0
        for n in range(len(theta)):
            change += abs(proposed[n] - theta[n])
            theta[n], state.gradient[model, n] = proposed[n], gradient[n]
        state.mean_change[model] = change / len(theta)
        state.steps[model] += 1
        if cost > state.cost[model] + _RISE_TOLERANCE:
            state.last_rise[model] = state.steps[model]
        state.cost[model] = cost

        extremes, history, at = state.cost_range[model], state.history, state.open_record[model]
        extremes[0], extremes[1] = min(extremes[0], cost), max(extremes[1], cost)
        record = history.records[model, at]
        if state.steps[model] == record[STEP]:
            record[COST], record[LOWEST], record[HIGHEST] = cost, extremes[0], extremes[1]
            record[TEST_COST] = loss_on(objective, model, test, theta, sums[0, model], work)
            extremes[0], extremes[1] = math.inf, -math.inf
            state.open_record[model] += 1
            if at % history.stride == 0:
                for n in range(len(theta)):
                    history.path[model, at // history.stride, n] = theta[n]


@compiled()
def descend(
    state: TrainingState,
    rule: StepRule,
    stepper: Stepper,
    objective: Objective,
    train: Blocks,
    test: Blocks,
    steps: int,
    sums: Sums,
    work: Matrix,
) -> None:
    """Take up to `steps` steps of the optimizer, on one thread."""
    first = len(sums) * 0  # a literal 0 would make Numba compile `accumulate` a second time
    for _ in range(steps):
        if not propose(state, rule, stepper, objective.l1):
            return
        accumulate(objective, train, state.proposed, state.is_running, sums, first, len(sums), work)
        accept(state, objective, sums, test, work)
