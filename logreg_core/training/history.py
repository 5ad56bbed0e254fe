"""Each model's cost curve and path of weights, in fixed memory however long the run.

Every step up to 512 has a record. After that there are 256 records each time the step count
doubles, which is finer than a pixel on a linear or a log axis. A record also keeps the lowest
and highest cost since the one before, so no spike is lost.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Indices, Matrix, Vector

STEP, COST, LOWEST, HIGHEST, TEST_COST = range(5)
_PER_DOUBLING = 256
_DOUBLINGS = 22  # reaches past the largest step limit, 10⁹

_OCTAVE = np.arange(_PER_DOUBLING, 2 * _PER_DOUBLING)
RECORDED_STEPS = np.concatenate(
    [np.arange(_PER_DOUBLING), *(_OCTAVE << n for n in range(_DOUBLINGS))]
)
_MOST_PATH_CELLS = 4_000_000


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


def curve_outline(curve: CostCurve, columns: Vector) -> tuple[Indices, Vector]:
    """The records and costs to join up, given the pixel column that each record falls in.

    A column needs only its last cost while the curve falls, and also its extremes where it jumps.
    """
    firsts = np.flatnonzero(np.diff(np.floor(columns), prepend=-np.inf))
    lasts = np.append(firsts[1:], len(columns)) - 1
    cost = curve.cost[lasts]
    highest = np.maximum.reduceat(curve.highest, firsts)
    lowest = np.minimum.reduceat(curve.lowest, firsts)
    before = np.append(np.inf, cost[:-1])
    needed = np.column_stack(
        (highest > np.maximum(before, cost), lowest < np.minimum(before, cost), lasts >= 0)
    )
    needed[0, 0] = highest[0] > cost[0]
    return np.repeat(lasts, needed.sum(axis=1)), np.column_stack((highest, lowest, cost))[needed]
