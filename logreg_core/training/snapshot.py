"""A run at one moment. Nothing in it changes afterwards, so any thread may read it."""

from dataclasses import dataclass
from typing import Literal

from logreg_core.arrays import Matrix
from logreg_core.data.problem import Problem
from logreg_core.training.defaults import Rule
from logreg_core.training.history import CostCurve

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
    rule: Rule
    optimizer: str
    threshold: float
    theta: Matrix  # (scores, 1 + terms), as trained
    gradient: Matrix
    steps: tuple[int, ...]
    stopped: tuple[Stopped | None, ...]
    last_rise: tuple[int, ...]  # the last step at which the cost rose, or 0
    curves: tuple[CostCurve, ...]
    changes: tuple[Change, ...]

    @property
    def step(self) -> int:
        return max(self.steps)

    @property
    def costs(self) -> tuple[float, ...]:
        return tuple(float(curve.cost[-1]) for curve in self.curves)
