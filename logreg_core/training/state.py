"""The arrays that the training loop updates: weights, progress and the history of the cost.

Every step up to 512 has a record. After that there are 256 records each time the step count
doubles, which is finer than a pixel on a linear or a log axis. A record also keeps the lowest
and highest cost since the one before, so no spike is lost.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Indices, Mask, Matrix, Vector

STEP, COST, LOWEST, HIGHEST, TEST_COST = range(5)
_PER_DOUBLING = 256
_DOUBLINGS = 22  # reaches past the largest step limit, 10⁹

_OCTAVE = np.arange(_PER_DOUBLING, 2 * _PER_DOUBLING)
RECORDED_STEPS = np.concatenate(
    [np.arange(_PER_DOUBLING), *(_OCTAVE << n for n in range(_DOUBLINGS))]
)
_MOST_PATH_CELLS = 4_000_000

RUNNING, EPSILON, STEP_LIMIT, OVERFLOW, OPTIMUM = 0, 1, 2, 3, 4  # saved files hold these numbers


class History(NamedTuple):
    """A record is written only as it closes, so a run that is rewound keeps its later ones."""

    records: NDArray[np.float64]  # (models, records, 5)
    path: NDArray[np.float64]  # (models, records / stride, weights)
    stride: int  # records for each point of the path; 1 unless there are very many weights

    def until(self, step: int) -> "History":
        closed = records_closed(step)
        points = -(-closed // self.stride)
        return History(self.records[:, :closed], self.path[:, :points], self.stride)


def records_closed(step: int) -> int:
    return int(RECORDED_STEPS.searchsorted(step, "right"))


def history_for(models: int, weights: int, earlier: History | None = None) -> History:
    """With room for any run, and a copy of what is `earlier`."""
    stride = -(-models * weights * len(RECORDED_STEPS) // _MOST_PATH_CELLS)
    records = np.zeros((models, len(RECORDED_STEPS), 5))
    path = np.zeros((models, -(-len(RECORDED_STEPS) // stride), weights))
    if earlier:
        records[:, : earlier.records.shape[1]] = earlier.records
        path[:, : earlier.path.shape[1]] = earlier.path
    records[:, :, STEP] = RECORDED_STEPS
    return History(records, path, stride)


@dataclass(frozen=True, eq=False)
class CostCurve:
    """All (records,). The last entry is the model's current step."""

    steps: Vector
    cost: Vector
    lowest: Vector
    highest: Vector
    test_cost: Vector  # NaN where the run does not follow the test rows


def curve_until(records: Matrix, step: int, cost: float, extremes: Vector) -> CostCurve:
    """A copy of one model's records, ending at `step`. `extremes` are those since the last."""
    closed = records_closed(step)
    if records[closed - 1, STEP] == step:
        return CostCurve(*records[:closed].T.copy())
    kept = np.empty((5, closed + 1))
    kept[:, :-1], kept[:, -1] = records[:closed].T, (step, cost, *extremes, np.nan)
    return CostCurve(*kept)


class StepRule(NamedTuple):
    """How to step and when to stop."""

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
    halted: Indices  # OVERFLOW, OPTIMUM, or else MOVING
    cost_range: Matrix  # the lowest and highest cost since the last record
    is_running: Mask
    history: History
    open_record: Indices


def stop_reason(state: TrainingState, rule: StepRule, model: int) -> int:
    """Worked out afresh each time, so a wider limit or a lower epsilon lets a model go on."""
    if state.halted[model] != RUNNING:
        return int(state.halted[model])
    if state.mean_change[model] < rule.epsilon:
        return EPSILON
    return STEP_LIMIT if state.steps[model] >= rule.max_steps else RUNNING
