"""Immutable records of a run, which any thread may read: one step of it, or all of it.

All that it takes to bring a run back: its settings as they changed, and states on the way.

Time is counted in ticks. In a tick each model that has not stopped takes a step, so the two
counts agree unless a stopped model is sent on again.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from logreg_core.arrays import Mask, Matrix, NamedArrays, Vector
from logreg_core.data.problem import Problem
from logreg_core.settings import Settings
from logreg_core.training.defaults import starting_weights
from logreg_core.training.state import CostCurve, History, StepRule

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


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """All that a run's next step depends on, at one tick."""

    tick: int
    events_taken: int
    settings: Settings
    changes: tuple[Change, ...]
    arrays: NamedArrays  # the weights, each model's progress and the optimizer's state

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self.arrays.values())


@dataclass(frozen=True, eq=False)
class SettingsChange:
    """New settings, for the steps after this tick."""

    tick: int
    settings: Settings


@dataclass(frozen=True, eq=False)
class Jump:
    """A move to the optimum, in place of the step that ends at this tick."""

    tick: int
    theta: Matrix
    models: Mask


Event = SettingsChange | Jump


@dataclass(frozen=True, eq=False)
class Recording:
    problem: Problem
    events: tuple[Event, ...]
    checkpoints: tuple[Checkpoint, ...]  # in order, from the start
    present: Checkpoint
    history: History

    @property
    def settings(self) -> Settings:
        """At the start."""
        return self.checkpoints[0].settings

    @property
    def start(self) -> Matrix:
        return self.theta_at(self.checkpoints[0])

    @property
    def has_own_start(self) -> bool:
        """Set by hand, or carried over an edit."""
        return not np.array_equal(self.start, starting_weights(self.problem, self.settings))

    @property
    def theta(self) -> Matrix:
        return self.theta_at(self.present)

    @property
    def jumps_next(self) -> bool:
        tick = self.present.tick + 1
        return any(isinstance(event, Jump) and event.tick == tick for event in self.events)

    def theta_at(self, checkpoint: Checkpoint) -> Matrix:
        scores, terms = len(self.problem.classes.positives), 1 + len(self.problem.terms)
        return checkpoint.arrays["theta"].reshape(scores, terms)

    def tick_of(self, step: int) -> int:
        """When the model that is furthest on had taken this many steps."""
        behind = (each for each in reversed(self.checkpoints) if each.arrays["steps"].max() < step)
        last = next(behind, self.checkpoints[0])
        return last.tick + step - int(last.arrays["steps"].max())
