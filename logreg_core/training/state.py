"""The arrays that the training loop updates: the weights, the progress and the cost history.

The history has a record for every step up to 512, and then 256 records each time the step count
doubles, which is finer than a pixel on a linear or a log axis. A record also keeps the lowest
and highest cost since the one before, so no spike is lost.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Indices, Mask, Matrix, Vector

STEP, COST, LOWEST, HIGHEST, TEST_COST = range(5)  # the columns of a record
_PER_DOUBLING = 256
_DOUBLINGS = 22  # reaches past the largest step limit, 10⁹

_FIRST_DOUBLING = np.arange(_PER_DOUBLING, 2 * _PER_DOUBLING)
RECORDED_STEPS = np.concatenate(
    [np.arange(_PER_DOUBLING), *(_FIRST_DOUBLING << n for n in range(_DOUBLINGS))]
)
_MAX_PATH_CELLS = 4_000_000

RUNNING, EPSILON, STEP_LIMIT, OVERFLOW, OPTIMUM = 0, 1, 2, 3, 4  # saved files hold these numbers


class History(NamedTuple):
    """The costs and weights of each model at the steps in `RECORDED_STEPS`.

    A record is written only when its step is reached, so a rewound run keeps its later ones.
    """

    records: NDArray[np.float64]  # (models, records, 5)
    path: NDArray[np.float64]  # (models, records / stride, weights)
    stride: int  # records for each point of the path; 1 unless there are very many weights

    def until(self, step: int) -> "History":
        """Return a view of the history up to and including `step`."""
        count = count_records(step)
        points = -(-count // self.stride)
        return History(self.records[:, :count], self.path[:, :points], self.stride)


def count_records(step: int) -> int:
    """Return the number of records up to and including `step`."""
    return int(RECORDED_STEPS.searchsorted(step, "right"))


def history_for(models: int, weights: int, earlier: History | None = None) -> History:
    """Allocate a history that is long enough for any run, and copy `earlier` into it."""
    stride = -(-models * weights * len(RECORDED_STEPS) // _MAX_PATH_CELLS)
    records = np.zeros((models, len(RECORDED_STEPS), 5))
    path = np.zeros((models, -(-len(RECORDED_STEPS) // stride), weights))
    if earlier:
        records[:, : earlier.records.shape[1]] = earlier.records
        path[:, : earlier.path.shape[1]] = earlier.path
    records[:, :, STEP] = RECORDED_STEPS
    return History(records, path, stride)


@dataclass(frozen=True, eq=False)
class CostCurve:
    """One model's cost at each recorded step, ending at its current step. All are (records,)."""

    steps: Vector
    cost: Vector
    lowest: Vector  # since the record before
    highest: Vector
    test_cost: Vector  # NaN where the run does not follow the test rows


def curve_until(records: Matrix, step: int, cost: float, extremes: Vector) -> CostCurve:
    """Copy one model's records up to `step`. `extremes` is the cost's range since the last one."""
    count = count_records(step)
    if records[count - 1, STEP] == step:
        return CostCurve(*records[:count].T.copy())
    columns = np.empty((5, count + 1))
    columns[:, :-1], columns[:, -1] = records[:count].T, (step, cost, *extremes, np.nan)
    return CostCurve(*columns)


class StepRule(NamedTuple):
    """The learning rate α and the two stopping criteria."""

    alpha: float
    epsilon: float
    max_steps: int


class TrainingState(NamedTuple):
    """The changing state of a run. The first axis is the model."""

    theta: Matrix
    gradient: Matrix
    proposed: Matrix
    cost: Vector
    steps: Indices
    mean_change: Vector  # mean |Δθ| of the last step
    last_rise: Indices  # the last step at which the cost rose, or 0
    halted: Indices  # OVERFLOW, OPTIMUM, or else RUNNING
    cost_range: Matrix  # the lowest and highest cost since the last record
    is_running: Mask
    history: History
    open_record: Indices  # the next record to be written


def stop_reason(state: TrainingState, rule: StepRule, model: int) -> int:
    """Return why a model has stopped, or RUNNING.

    It is not stored, so a higher step limit or a lower epsilon lets the model continue.
    """
    if state.halted[model] != RUNNING:
        return int(state.halted[model])
    if state.mean_change[model] < rule.epsilon:
        return EPSILON
    return STEP_LIMIT if state.steps[model] >= rule.max_steps else RUNNING
