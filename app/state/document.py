"""The window's work as an experiment: saving it, opening one, and what has not been saved."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from logreg_core.data.table import Table
from logreg_core.lessons import Lesson, Outlook
from logreg_core.live.opening import progress_at
from logreg_core.live.scene import Scene, scene_of
from logreg_core.live.takes import Pin
from logreg_core.messages import quoted
from logreg_core.saved.experiment import Experiment, SavedPin
from logreg_core.saved.reopening import blaming_the_file, open_experiment
from logreg_core.saved.saving import save_experiment, what_is_saved
from logreg_core.saved.writing import check_target
from logreg_core.training.recording import Recording

from ..background import Report
from .course import Course
from .notice import Notice

_SAVING = "saving"


class Handwork(NamedTuple):
    """What nothing but a saved file could bring back."""

    tables: frozenset[Table] = frozenset()
    runs: frozenset[Recording | None] = frozenset()  # those that the user pinned
    lesson: Lesson | None = None


def handwork_in(experiment: Experiment) -> Handwork:
    pins = tuple(pin for pin in experiment.pins if not pin.from_race)
    edited = frozenset(table for table in replace(experiment, pins=pins).tables if table.is_edited)
    runs = frozenset(pin.take.recording for pin in pins)
    return Handwork(edited, runs, experiment.lesson if experiment.lesson.scenes else None)


class Document(QObject):
    filed = Signal()  # opened or saved, as `path`
    interrupted = Signal(object)  # an opening, by new unsaved work; with a function to try again

    def __init__(self, course: Course, outlook: Callable[[], Outlook]) -> None:
        super().__init__(course)
        self.lab, self._course, self._outlook = course.lab, course, outlook
        self.path: Path | None = None
        self._saved = Handwork()
        self._tables: list[Table] = []  # those in the file
        self._stamp: object = None
        self.lab.table_replaced.connect(self._leave_the_file)

    @property
    def experiment(self) -> Experiment:
        lab = self.lab
        pins = (
            SavedPin(p.name, p.colour, p.verdicts, p.is_automatic, p.take)
            for p in lab.pins.with_hidden
        )
        shelved = tuple(lab.shelf.edited)
        return Experiment(
            lab.take, self._outlook(), tuple(pins), self._course.own, shelved, lab.pins.race
        )

    @property
    def unsaved(self) -> list[str]:
        """In words."""
        now, saved = handwork_in(self.experiment), self._saved
        is_saved = {
            "edited points": now.tables <= saved.tables,
            "pinned runs": now.runs <= saved.runs,
            "scenes": now.lesson in (None, saved.lesson),
        }
        return [what for what in is_saved if not is_saved[what]]

    @property
    def is_saving(self) -> bool:
        return self.lab.background.progress(_SAVING) is not None

    @property
    def was_changed_elsewhere(self) -> bool:
        return self.path is not None and _stamp_of(self.path) not in (None, self._stamp)

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        if self.is_saving:
            self.lab.tell(Notice("The last save is still being written. Save again after it."))
            return
        experiment = self.experiment

        def work(_: Report) -> None:
            check_target(path, experiment.tables, replace=True)
            save_experiment(experiment, path)

        def done(_: None) -> None:
            self._belong_to(path, experiment)
            self.lab.tell(Notice(f"Saved {quoted(path.name)}. {what_is_saved(experiment)}"))
            then()

        self.lab.background.submit(_SAVING, work, done, self.lab.refuse)

    def open(self, path: Path, recovered: Callable[[], None] | None = None) -> None:
        """A copy that is `recovered` is no file of the user's, so its contents count as unsaved."""
        discarded = handwork_in(self.experiment)

        def done(loaded: tuple[Experiment, Scene, list[Pin]]) -> None:
            if self.unsaved and handwork_in(self.experiment) != discarded:
                # It is read again, since the answer may be to save over this very file.
                self.interrupted.emit(lambda: self.open(path, recovered))
                return
            experiment, scene, pins = loaded
            self.lab.show_take(experiment.take, scene)
            self.lab.shelf.setups = list(experiment.shelved)
            self.lab.pins.resume(pins, experiment.race, experiment.take.recording)
            self._course.adopt(experiment.lesson)
            self.lab.scene_changed.emit()
            self._course.outlook_wanted.emit(experiment.outlook)
            self._belong_to(None if recovered else path, self.experiment)
            if recovered:
                recovered()

        self.lab.load(path, lambda report: _loaded(path, report), done, self.lab.refuse)

    def _belong_to(self, path: Path | None, experiment: Experiment) -> None:
        self.path, self._tables, self._stamp = path, experiment.tables, path and _stamp_of(path)
        self._saved = handwork_in(experiment) if path else Handwork()
        self.filed.emit()

    def _leave_the_file(self, earlier: Table) -> None:
        """With other data on show, Save asks for a name, and does not put it in the old file."""
        self._tables.append(earlier)
        if self.path and self.lab.scene.setup.table not in self._tables:
            self.path = None
            self.filed.emit()
        if self.path is None:
            self._tables = []


def _stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _loaded(path: Path, report: Report) -> tuple[Experiment, Scene, list[Pin]]:
    experiment = open_experiment(path, report)
    with blaming_the_file(path):
        # Each run is tried now, so that a bad one is refused with its file and not met later.
        runs = {take: progress_at(take) for take in experiment.takes if take.recording}
        pins = [
            Pin(
                each.name,
                each.colour,
                each.take.setup,
                runs[each.take],
                each.verdicts,
                each.from_race,
            )
            for each in experiment.pins
        ]
        report(0.9)
        return experiment, scene_of(experiment.take), pins
