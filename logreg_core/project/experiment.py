"""The contents of a .logreg file, and the constants of its format."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from logreg_core.data.problem import Problem
from logreg_core.data.table import Table
from logreg_core.model.metrics import Evaluation
from logreg_core.project.lessons import Lesson, ViewState
from logreg_core.project.setup import Race, SavedRun, Setup, saved_run_of
from logreg_core.training.snapshot import Snapshot
from logreg_core.training.state import COST, HIGHEST, LOWEST, OPTIMUM, STEP, TEST_COST

MAX_PINS, MAX_KEPT_MODELS = 12, 6

SUFFIX = ".logreg"
FORMAT, VERSION = "logreg-lab experiment", 2
MAX_BYTES, MAX_INDEX_BYTES = 4 * 10**9, 50 * 10**6
INDEX = "experiment.json"
RECORD_COLUMNS = {
    "step": STEP,
    "cost": COST,
    "lowest": LOWEST,
    "highest": HIGHEST,
    "test_cost": TEST_COST,
}

Json = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Pin:
    """A run that is kept for comparison."""

    name: str
    colour: int
    saved_run: SavedRun
    verdicts: tuple[str, ...]
    is_automatic: bool = False  # a run of a race or the previous run, which the user did not pin

    @property
    def is_current(self) -> bool:
        """Whether this stands for the current run, which has no colour of its own."""
        return self.colour < 0

    @property
    def snapshot(self) -> Snapshot:
        return self.saved_run.state.snapshot

    @property
    def evaluation(self) -> Evaluation:
        return self.saved_run.state.evaluation

    @property
    def problem(self) -> Problem:
        return self.snapshot.problem


@dataclass(frozen=True, eq=False)
class KeptModel:
    """A model of Explain that is kept for comparison. It is fitted again when it is shown."""

    name: str
    setup: Setup


@dataclass(frozen=True, eq=False)
class Experiment:
    """The contents of a .logreg file: the current run, the view state, pins and a lesson."""

    saved_run: SavedRun
    view_state: ViewState = field(default_factory=ViewState)
    pins: tuple[Pin, ...] = ()
    lesson: Lesson = field(default_factory=Lesson)
    other_tables: tuple[Setup, ...] = ()  # edited tables other than the current one
    race: Race = field(default_factory=dict)  # the pins that train alongside the current run
    kept_models: tuple[KeptModel, ...] = ()

    @property
    def shown_run(self) -> SavedRun:
        """The model that was on show. In Data, that is Learn's run if it has been trained."""
        setup, recording = self.saved_run.setup, self.saved_run.recording
        is_same_model = not (setup.on_pair or setup.settings.test_share or setup.explain.firth)
        is_solved = recording and recording.present.arrays["halted"].tolist() == [OPTIMUM]
        is_trained = recording is not None and recording.present.tick > 0
        is_explained = {"explain": True, "data": not is_trained}.get(self.view_state.workspace)
        if not is_explained or (is_same_model and is_solved):
            return self.saved_run
        return saved_run_of(setup.analysis().fit, setup.explain)

    @property
    def saved_runs(self) -> list[SavedRun]:
        """The current run, then those of the pins, the scenes, other tables and kept models."""
        kept = (each.saved_run for group in (self.pins, self.lesson.scenes) for each in group)
        setups = *self.other_tables, *(each.setup for each in self.kept_models)
        return [self.saved_run, *kept, *map(SavedRun, setups)]

    @property
    def tables(self) -> list[Table]:
        """The distinct tables that the saved runs use."""
        return list(dict.fromkeys(saved_run.setup.table for saved_run in self.saved_runs))


def is_experiment(source: object) -> bool:
    """Whether `source` is a path that ends in .logreg."""
    return isinstance(source, str | PathLike) and Path(source).suffix.lower() == SUFFIX
