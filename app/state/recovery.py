"""A copy of unsaved work, which a clean exit deletes and a crash leaves behind."""

import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from logreg_core.lessons import ViewState
from logreg_core.live.placing import why_too_large
from logreg_core.messages import InputError
from logreg_core.saved.experiment import SUFFIX, Experiment
from logreg_core.saved.saving import save_experiment

from .document import Document, UnsavedWork, unsaved_work_in
from .notice import Notice

_EVERY_MILLISECONDS = 1500


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # it is stale only once its process has gone
    return lock


class Recovery(QObject):
    def __init__(self, document: Document, folder: Path) -> None:
        super().__init__(document)
        self._document, self._session = document, document.session
        self._copy = folder / f"{secrets.token_hex(8)}{SUFFIX}"
        self._locks = {self._copy: _lock_of(self._copy)}
        self._copied: UnsavedWork | None = None
        self._has_warned = False
        self._timer = QTimer(self, interval=_EVERY_MILLISECONDS)
        self._timer.timeout.connect(self.keep_up)
        self._timer.start()

    def claim_one_left_behind(self) -> Path | None:
        """By a window that is no longer running."""
        with suppress(OSError):
            for copy in sorted(
                self._copy.parent.glob(f"*{SUFFIX}"), key=lambda p: -p.stat().st_mtime
            ):
                if copy not in self._locks and (lock := _lock_of(copy)).tryLock(0):
                    self._locks[copy] = lock
                    return copy
        return None

    def restore(self, copy: Path) -> None:
        def take_over() -> None:
            with suppress(OSError):
                self._locks[self._copy].tryLock(0)
                copy.replace(self._copy)

        self._document.open(copy, recovered=take_over)

    def discard(self, copy: Path) -> None:
        with suppress(OSError):
            for each in (copy, *copy.parent.glob(f".{copy.name}.*")):  # with any half-written draft
                each.unlink(missing_ok=True)

    def keep_up(self) -> None:
        if self._session.jobs.progress(self) is not None:
            return
        at_risk = _at_risk(self._document.experiment) if self._document.unsaved else None
        if at_risk is None:
            if self._copied:
                self.discard(self._copy)
            self._copied = None
            return
        if (work := unsaved_work_in(at_risk)) != self._copied:
            self._copied = work
            try:
                self._copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                self._warn(InputError(f"The folder for it cannot be made: {error.strerror}."))
                return
            self._locks[self._copy].tryLock(0)
            self._session.jobs.submit(
                self, lambda _: save_experiment(at_risk, self._copy), lambda _: None, self._warn
            )

    def close(self) -> None:
        """Once the workers have stopped."""
        self._timer.stop()
        self.discard(self._copy)
        for lock in self._locks.values():
            lock.unlock()

    def _warn(self, error: InputError) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._session.notify(
                Notice(f"No copy can be kept against a crash, so save often. {error}")
            )


def _at_risk(experiment: Experiment) -> Experiment | None:
    """The part to copy: edited tables, scenes, and the runs pinned on tables that are not huge."""
    pins = tuple(
        pin
        for pin in experiment.pins
        if not (pin.from_race or why_too_large(pin.saved_run.setup.table))
    )
    kept, table = replace(experiment, pins=pins, race={}), experiment.saved_run.setup.table
    others = kept.saved_runs[1:]
    if table.is_edited or any(each.setup.table is table for each in others):
        return kept
    # The table on show may be huge, and is in its own file.
    return replace(kept, saved_run=others[0], view_state=ViewState()) if others else None
