"""A run at one moment. Nothing in it changes afterwards, so any thread may read it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.problem import Problem
from logreg_core.settings import Settings
from logreg_core.training.defaults import StepRule
from logreg_core.training.history import CostCurve, History

Stopped = Literal["epsilon", "step_limit", "overflow", "optimum"]


@dataclass(frozen=True)
class Change:
    """A setting that changed during the run, and the step each model was at."""

    setting: str
    value: float | None  # None for a jump to the optimum
    steps: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Each tuple but `changes` has one entry for each model."""

    problem: Problem
    rule: StepRule
    settings: Settings
    theta: Matrix  # (scores, 1 + terms), as trained
    gradient: Matrix
    steps: tuple[int, ...]
    stopped: tuple[Stopped | None, ...]
    last_rise: tuple[int, ...]  # the last step at which the cost rose, or 0
    curves: tuple[CostCurve, ...]
    changes: tuple[Change, ...]
    history: History

    @property
    def step(self) -> int:
        return max(self.steps)

    @property
    def costs(self) -> tuple[float, ...]:
        return tuple(float(curve.cost[-1]) for curve in self.curves)

    def weights_of(self, model: int) -> Vector:
        """One row of θ, or for softmax all its rows end to end."""
        weights: Vector = self.theta.reshape(len(self.steps), -1)[model]
        return weights

    def path(self, model: int, weights: list[int]) -> Matrix:
        """(points, weights): where some of a model's weights have been, ending where they are."""
        earlier = self.history.until(self.steps[model]).path[model][:, weights]
        return np.vstack((earlier, self.weights_of(model)[weights]))
