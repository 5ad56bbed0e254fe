"""All that it takes to bring a run back: its settings as they changed, and states on the way.

Time is counted in ticks. In a tick each model that has not stopped takes a step, so the two
counts agree unless a stopped model is sent on again.
"""

from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.problem import Problem
from logreg_core.settings import Settings
from logreg_core.training.defaults import starting_weights
from logreg_core.training.history import History
from logreg_core.training.snapshot import Change


@dataclass(frozen=True, eq=False)
class Checkpoint:
    numbers: Vector  # θ, each model's steps, and then the rest of the run's memory
    settings: Settings
    changes: tuple[Change, ...]


@dataclass(frozen=True, eq=False)
class Retune:
    """New settings, for the steps after this tick."""

    tick: int
    settings: Settings


@dataclass(frozen=True, eq=False)
class Jump:
    """A move to the optimum, in place of the step that ends at this tick."""

    tick: int
    theta: Matrix
    models: Mask


Event = Retune | Jump


@dataclass(frozen=True, eq=False)
class Moment:
    tick: int
    events_taken: int
    checkpoint: Checkpoint


@dataclass(frozen=True, eq=False)
class Recording:
    problem: Problem
    events: tuple[Event, ...]
    moments: tuple[Moment, ...]  # in order, from the start
    present: Moment
    history: History

    @property
    def settings(self) -> Settings:
        """At the start."""
        return self.moments[0].checkpoint.settings

    @property
    def start(self) -> Matrix:
        return self.theta_at(self.moments[0])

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

    def theta_at(self, moment: Moment) -> Matrix:
        scores, terms = len(self.problem.classes.positives), 1 + len(self.problem.terms)
        return moment.checkpoint.numbers[: scores * terms].reshape(scores, terms)

    def steps_at(self, moment: Moment) -> Vector:
        return moment.checkpoint.numbers[self.start.size :][: self.problem.models]

    def tick_of(self, step: int) -> int:
        """When the model that is furthest on had taken this many steps."""
        behind = (each for each in reversed(self.moments) if self.steps_at(each).max() < step)
        last = next(behind, self.moments[0])
        return last.tick + step - int(self.steps_at(last).max())
