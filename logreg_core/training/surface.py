"""One model's cost at many weights at once."""

import numpy as np

from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.blocks import Blocks
from logreg_core.training.compiling import compiled
from logreg_core.training.meter import Meter
from logreg_core.training.objective import Objective, Sums, measure, total


def costs_at(objective: Objective, rows: Blocks, thetas: Matrix) -> Vector:
    """`thetas` is (places, weights)."""
    meter, costs = Meter(objective, rows, threads=1), np.empty(len(thetas))
    _measure_each(objective, rows, thetas, np.ones(1, bool), meter.sums, meter.work[0], costs)
    return costs


@compiled()
def _measure_each(
    objective: Objective,
    rows: Blocks,
    thetas: Matrix,
    wanted: Mask,
    sums: Sums,
    work: Matrix,
    costs: Vector,
) -> None:
    first = len(sums) * 0  # a literal 0 would make Numba compile `measure` a second time
    for n in range(len(thetas)):
        measure(objective, rows, thetas[n : n + 1], wanted, sums, first, len(sums), work)
        costs[n] = total(objective, sums, first, thetas[n], sums[0, 0])
