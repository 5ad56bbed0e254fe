"""All that one .logreg file holds."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from logreg_core.data.table import Table
from logreg_core.lessons import Lesson, Outlook
from logreg_core.live.frame import Race
from logreg_core.live.setup import Setup
from logreg_core.live.takes import Take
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
    take: Take


@dataclass(frozen=True, eq=False)
class Experiment:
    take: Take
    outlook: Outlook = field(default_factory=Outlook)
    pins: tuple[SavedPin, ...] = ()
    lesson: Lesson = field(default_factory=Lesson)
    shelved: tuple[Setup, ...] = ()  # edited tables that are not on show
    race: Race = field(default_factory=dict)  # among the pins, those that run with the take

    @property
    def takes(self) -> list[Take]:
        kept = (each.take for group in (self.pins, self.lesson.scenes) for each in group)
        return [self.take, *kept, *map(Take, self.shelved)]

    @property
    def tables(self) -> list[Table]:
        return list(dict.fromkeys(take.setup.table for take in self.takes))


def is_experiment(source: object) -> bool:
    return isinstance(source, str | PathLike) and Path(source).suffix.lower() == SUFFIX
