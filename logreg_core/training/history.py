"""The cost curve of each model, in a fixed amount of memory however long the run.

Every step up to 512 has a record. After that there are 256 records each time the step count
doubles, which is finer than a pixel on a linear or a log axis. A record also keeps the lowest
and highest cost since the one before, so no spike is lost.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Indices, Vector

STEP, COST, LOWEST, HIGHEST, TEST_COST = range(5)
_PER_DOUBLING = 256
_DOUBLINGS = 22  # reaches past the largest step limit, 10⁹

Records = NDArray[np.float64]  # (models, records, 5)


def empty_records(models: int) -> Records:
    """Records that so far hold only the step at which each one closes."""
    octave = np.arange(_PER_DOUBLING, 2 * _PER_DOUBLING)
    steps = np.concatenate([np.arange(_PER_DOUBLING), *(octave << n for n in range(_DOUBLINGS))])
    records = np.empty((models, len(steps), 5))
    records[:] = 0, np.nan, np.inf, -np.inf, np.nan
    records[:, :, STEP] = steps
    return records


@dataclass(frozen=True, eq=False)
class CostCurve:
    """All (records,). The last entry is the model's current step."""

    steps: Vector
    cost: Vector
    lowest: Vector
    highest: Vector
    test_cost: Vector  # NaN where the run does not follow the test rows


def curve_until(records: NDArray[np.float64], open_record: int, step: int) -> CostCurve:
    """A copy of one model's records, ending at `step`."""
    ends_on_record = records[open_record - 1, STEP] == step
    kept = records[: open_record + (not ends_on_record)].T.copy()
    kept[STEP, -1] = step
    return CostCurve(*kept)


def outline(curve: CostCurve, columns: Vector) -> tuple[Indices, Vector]:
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
