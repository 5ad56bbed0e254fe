"""Runs that are kept."""

from dataclasses import dataclass

from logreg_core.analysis.verdict import verdict_of
from logreg_core.data.problem import Problem
from logreg_core.live.frame import RunState
from logreg_core.live.setup import Setup
from logreg_core.training.optimum import Optimum
from logreg_core.training.recording import Recording

MOST_PINS = 12


@dataclass(frozen=True, eq=False)
class SavedRun:
    """What was chosen, and the run that came of it."""

    setup: Setup
    recording: Recording | None = None


@dataclass(frozen=True, eq=False)
class Pin:
    name: str
    colour: int
    setup: Setup
    progress: RunState
    verdicts: tuple[str, ...]
    is_automatic: bool = False  # a rival or the previous run, which the user did not pin

    @property
    def problem(self) -> Problem:
        return self.progress.snapshot.problem

    @property
    def saved_run(self) -> SavedRun:
        return SavedRun(self.setup, self.progress.recording)


def verdicts_of(progress: RunState, optimum: Optimum | None) -> tuple[str, ...]:
    run = progress.snapshot
    return tuple(
        verdict_of(run, progress.evaluation, optimum, n).name for n in range(len(run.steps))
    )
