"""The window's work as an experiment: saving, opening, and recovering it after a crash."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from logreg_core.data import Table
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import quoted
from logreg_core.project import (
    SUFFIX,
    Experiment,
    KeptModel,
    Lesson,
    ViewState,
    check_output_path,
    describe_saved_data,
    open_experiment,
    reporting_damage,
    save_experiment,
)
from logreg_core.training import Recording

from .editing import why_too_large
from .explain import Explainer
from .lessons import LessonPlayer
from .prepared import PreparedSetup, prepare_saved
from .session import Notice

_SAVING = "saving"  # a job channel
_RECOVERY_MILLISECONDS = 1500


class UnsavedWork(NamedTuple):
    """The work that is lost unless it is saved: edited tables, pins, scenes and kept models."""

    tables: frozenset[Table] = frozenset()
    runs: frozenset[Recording | None] = frozenset()  # those that the user pinned
    lesson: Lesson | None = None
    models: frozenset[KeptModel] = frozenset()
    names: frozenset[tuple[str, ...]] = frozenset()  # of each renamed column and its levels


def unsaved_work_in(experiment: Experiment) -> UnsavedWork:
    """The experiment's edited tables, pins, scenes, kept models and new names."""
    pins = tuple(pin for pin in experiment.pins if not pin.is_automatic)
    edited = frozenset(table for table in replace(experiment, pins=pins).tables if table.is_edited)
    runs = frozenset(pin.saved_run.recording for pin in pins)
    lesson = experiment.lesson if experiment.lesson.scenes else None
    table = experiment.saved_run.setup.table
    own = (each for n, each in enumerate(table.columns) if n != table.count_column)
    names = frozenset(
        (each.name, *each.levels[:100])
        for each in own
        if each.original_name or each.original_levels
    )
    return UnsavedWork(edited, runs, lesson, frozenset(experiment.kept_models), names)


class Document(QObject):
    """Saves and opens the window's experiment, and tracks its path and its unsaved work."""

    path_changed = Signal()  # also after each save
    open_interrupted = Signal(object)  # by new unsaved work; carries a function to retry

    def __init__(
        self, player: LessonPlayer, explainer: Explainer, view_state: Callable[[], ViewState]
    ) -> None:
        super().__init__(player)
        self.session, self._player, self._view_state = player.session, player, view_state
        self._explainer = explainer
        self.path: Path | None = None
        self._saved = UnsavedWork()
        self._tables_in_file: list[Table] = []
        self._stamp: object = None  # the file's, when it was opened or saved
        self.session.table_replaced.connect(self._detach_from_file)

    @property
    def experiment(self) -> Experiment:
        """Everything that saving now would write."""
        session, pins = self.session, self.session.pins
        return Experiment(
            session.saved_run,
            self._view_state(),
            tuple(pins.with_hidden),
            self._player.own,
            tuple(session.open_tables.edited),
            pins.race,
            self._explainer.kept,
        )

    @property
    def unsaved(self) -> list[str]:
        """The names of the kinds of work that are not saved, for a message."""
        now, saved = unsaved_work_in(self.experiment), self._saved
        is_saved = {
            "edited points": now.tables <= saved.tables,
            "pinned runs": now.runs <= saved.runs,
            "kept models": now.models <= saved.models,
            "new names": now.names <= saved.names,
            "scenes": now.lesson in (None, saved.lesson),
        }
        return [what for what in is_saved if not is_saved[what]]

    @property
    def is_saving(self) -> bool:
        return self.session.jobs.progress(_SAVING) is not None

    @property
    def was_changed_elsewhere(self) -> bool:
        """Whether the file has changed on disk since this window opened or saved it."""
        return self.path is not None and _file_stamp(self.path) not in (None, self._stamp)

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """Write the experiment in the background, and call `then` on success."""
        if self.is_saving:
            text = "The last save is still being written. Save again after it."
            self.session.notify(Notice(text))
            return
        experiment = self.experiment

        def work(_: ProgressCallback) -> None:
            check_output_path(path, experiment.tables, replace=True)
            save_experiment(experiment, path)

        def done(_: None) -> None:
            self._set_file(path, experiment)
            self.session.notify(
                Notice(f"Saved {quoted(path.name)}. {describe_saved_data(experiment)}")
            )
            then()

        self.session.jobs.submit(_SAVING, work, done, self.session.report_error)

    def open(self, path: Path, recovered: Callable[[], None] | None = None) -> None:
        """Load an experiment in the background, and show it.

        `recovered` is given for a recovery copy, and is called once that is open. The copy is not
        the user's file, so its contents count as unsaved.
        """
        discarded = unsaved_work_in(self.experiment)

        def done(loaded: tuple[Experiment, PreparedSetup]) -> None:
            if self.unsaved and unsaved_work_in(self.experiment) != discarded:
                # It is read again, since the answer may be to save over this very file.
                self.open_interrupted.emit(lambda: self.open(path, recovered))
                return
            experiment, prepared = loaded
            self.session.show_experiment(experiment, prepared)
            self._explainer.set_kept(experiment.kept_models)
            self._player.resume(experiment.lesson, experiment.view_state)
            self._set_file(None if recovered else path, self.experiment)
            if recovered:
                recovered()

        self.session.opener.load(
            path, partial(_load_experiment, path), done, self.session.report_error
        )

    def _set_file(self, path: Path | None, experiment: Experiment) -> None:
        self.path, self._tables_in_file = path, experiment.tables
        self._stamp = path and _file_stamp(path)
        self._saved = unsaved_work_in(experiment) if path else UnsavedWork()
        self.path_changed.emit()

    def _detach_from_file(self, earlier: Table) -> None:
        """Forget the path when another table is opened, so that Save cannot overwrite the file."""
        self._tables_in_file.append(earlier)
        if self.path and self.session.table not in self._tables_in_file:
            self.path = None
            self.path_changed.emit()
        if self.path is None:
            self._tables_in_file = []


class Recovery(QObject):
    """Keeps a copy of unsaved work on disk, and finds the copies left by a crash."""

    def __init__(self, document: Document, folder: Path) -> None:
        super().__init__(document)
        self._document, self._session = document, document.session
        self._copy = folder / f"{secrets.token_hex(8)}{SUFFIX}"
        self._locks = {self._copy: _lock_of(self._copy)}
        self._copied: UnsavedWork | None = None
        self._has_warned = False
        self._timer = QTimer(self, interval=_RECOVERY_MILLISECONDS)
        self._timer.timeout.connect(self.autosave)
        self._timer.start()

    def claim_orphaned_copy(self) -> Path | None:
        """Lock and return the newest copy whose window is no longer running, if there is one."""
        with suppress(OSError):
            copies = self._copy.parent.glob(f"*{SUFFIX}")
            for copy in sorted(copies, key=lambda each: -each.stat().st_mtime):
                if copy not in self._locks and (lock := _lock_of(copy)).tryLock(0):
                    self._locks[copy] = lock
                    return copy
        return None

    def restore(self, copy: Path) -> None:
        """Open a claimed copy, and make it this window's own recovery copy."""

        def take_over() -> None:
            with suppress(OSError):
                self._locks[self._copy].tryLock(0)
                copy.replace(self._copy)

        self._document.open(copy, recovered=take_over)

    def discard(self, copy: Path) -> None:
        with suppress(OSError):
            for each in (copy, *copy.parent.glob(f".{copy.name}.*")):  # with any half-written draft
                each.unlink(missing_ok=True)

    def autosave(self) -> None:
        """Rewrite the copy if the unsaved work has changed, or delete it if there is none."""
        if self._session.jobs.progress(self) is not None:
            return
        document = self._document
        experiment = _recovery_copy_of(document.experiment) if document.unsaved else None
        if experiment is None:
            if self._copied:
                self.discard(self._copy)
            self._copied = None
            return
        if (work := unsaved_work_in(experiment)) != self._copied:
            self._copied = work
            try:
                self._copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                self._warn(InputError(f"The folder for it cannot be made: {error.strerror}."))
                return
            self._locks[self._copy].tryLock(0)
            self._session.jobs.submit(
                self, lambda _: save_experiment(experiment, self._copy), lambda _: None, self._warn
            )

    def close(self) -> None:
        """Delete the copy and release the locks. Call this after the jobs have stopped."""
        self._timer.stop()
        self.discard(self._copy)
        for lock in self._locks.values():
            lock.unlock()

    def _warn(self, error: InputError) -> None:
        if not self._has_warned:
            self._has_warned = True
            text = f"No copy can be kept against a crash, so save often. {error}"
            self._session.notify(Notice(text))


def _file_stamp(path: Path) -> tuple[int, int] | None:
    """The file's modification time and size, or None if they cannot be read."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _load_experiment(path: Path, on_progress: ProgressCallback) -> tuple[Experiment, PreparedSetup]:
    experiment = open_experiment(path, on_progress)
    with reporting_damage(path):
        # Each run is tried now, so that a bad one is refused with its file and not met later.
        _ = [each.state for each in experiment.saved_runs if each.recording]
        on_progress(0.9)
        return experiment, prepare_saved(experiment.saved_run)


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # it is stale only once its process has gone
    return lock


def _recovery_copy_of(experiment: Experiment) -> Experiment | None:
    """The part to copy: edited tables, scenes, and the runs pinned on tables that are not huge."""
    pinned = (pin for pin in experiment.pins if not pin.is_automatic)
    pins = tuple(pin for pin in pinned if not why_too_large(pin.saved_run.setup.table))
    models = tuple(each for each in experiment.kept_models if not why_too_large(each.setup.table))
    kept, table = (
        replace(experiment, pins=pins, race={}, kept_models=models),
        experiment.saved_run.setup.table,
    )
    others = kept.saved_runs[1:]
    if table.is_edited or any(each.setup.table is table for each in others):
        return kept
    # The table on show may be huge, and is in its own file.
    return replace(kept, saved_run=others[0], view_state=ViewState()) if others else None
