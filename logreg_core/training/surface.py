"""One model's cost at many weights at once."""

import numpy as np

from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.blocks import Blocks
from logreg_core.training.compiling import compiled
from logreg_core.training.meter import LossEvaluator
from logreg_core.training.objective import Objective, Sums, accumulate, total_cost


def costs_at(objective: Objective, blocks: Blocks, thetas: Matrix) -> Vector:
    """`thetas` is (places, weights)."""
    evaluator, costs = LossEvaluator(objective, blocks, threads=1), np.empty(len(thetas))
    cost_at_each(
        objective, blocks, thetas, np.ones(1, bool), evaluator.sums, evaluator.work[0], costs
    )
    return costs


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
