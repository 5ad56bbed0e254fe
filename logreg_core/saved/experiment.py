"""All that one .logreg file holds."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from logreg_core.data.table import Table
from logreg_core.lessons import Lesson, ViewState
from logreg_core.live.frame import Race
from logreg_core.live.setup import Setup
from logreg_core.live.takes import SavedRun
from logreg_core.training.history import COST, HIGHEST, LOWEST, STEP, TEST_COST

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


@dataclass(frozen=True, eq=False)
class SavedPin:
    name: str
    colour: int
    verdicts: tuple[str, ...]
    from_race: bool
    saved_run: SavedRun


@dataclass(frozen=True, eq=False)
class Experiment:
    saved_run: SavedRun
    view_state: ViewState = field(default_factory=ViewState)
    pins: tuple[SavedPin, ...] = ()
    lesson: Lesson = field(default_factory=Lesson)
    other_tables: tuple[Setup, ...] = ()  # edited tables that are not on show
    race: Race = field(default_factory=dict)  # among the pins, those that run with the take

    @property
    def saved_runs(self) -> list[SavedRun]:
        kept = (each.saved_run for group in (self.pins, self.lesson.scenes) for each in group)
        return [self.saved_run, *kept, *map(SavedRun, self.other_tables)]

    @property
    def tables(self) -> list[Table]:
        return list(dict.fromkeys(saved_run.setup.table for saved_run in self.saved_runs))


def is_experiment(source: object) -> bool:
    return isinstance(source, str | PathLike) and Path(source).suffix.lower() == SUFFIX
