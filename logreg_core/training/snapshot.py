"""Immutable records of a run, which any thread may read.

A `Snapshot` is a run at one step. A `Recording` is all of it: its checkpoints, and the events that
changed it. Time is counted in ticks. In a tick each model that has not stopped takes a step, so
ticks and steps agree unless a stopped model is resumed.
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
    """A run's weights, costs and progress at one step.

    Each tuple but `changes` has one entry for each model.
    """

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
        """Return one model's weights: one row of θ, or for softmax all its rows end to end."""
        return np.asarray(self.theta.reshape(len(self.steps), -1)[model])

    def path(self, model: int, weights: list[int]) -> Matrix:
        """Return the history of some of a model's weights up to now, as (points, weights)."""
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
    """An event that gives new settings for the steps after its tick."""

    tick: int
    settings: Settings


@dataclass(frozen=True, eq=False)
class Jump:
    """An event that moves some models to the optimum, replacing the step that ends at its tick."""

    tick: int
    theta: Matrix
    models: Mask


Event = SettingsChange | Jump


@dataclass(frozen=True, eq=False)
class Recording:
    """An immutable copy of a timeline, from which any of its steps can be replayed."""

    problem: Problem
    events: tuple[Event, ...]
    checkpoints: tuple[Checkpoint, ...]  # in order, from the start
    present: Checkpoint
    history: History

    @property
    def settings(self) -> Settings:
        """The settings at the start of the run."""
        return self.checkpoints[0].settings

    @property
    def start(self) -> Matrix:
        return self.theta_at(self.checkpoints[0])

    @property
    def has_own_start(self) -> bool:
        """Whether the starting weights were set by hand or kept from before an edit."""
        return not np.array_equal(self.start, starting_weights(self.problem, self.settings))

    @property
    def theta(self) -> Matrix:
        return self.theta_at(self.present)

    @property
    def jumps_next(self) -> bool:
        """Whether the tick after the present one is a jump to the optimum."""
        tick = self.present.tick + 1
        return any(isinstance(event, Jump) and event.tick == tick for event in self.events)

    def theta_at(self, checkpoint: Checkpoint) -> Matrix:
        scores, terms = len(self.problem.classes.positives), 1 + len(self.problem.terms)
        return checkpoint.arrays["theta"].reshape(scores, terms)

    def tick_of(self, step: int) -> int:
        """Return the tick at which the leading model had taken this many steps."""
        earlier = (each for each in reversed(self.checkpoints) if each.arrays["steps"].max() < step)
        last = next(earlier, self.checkpoints[0])
        return last.tick + step - int(last.arrays["steps"].max())
