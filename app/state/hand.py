"""Changes made by hand, to the points or to the weights, with undo and redo."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from logreg_core.analysis.handles import why_no_handles
from logreg_core.arrays import Indices, Matrix
from logreg_core.data.canvas import with_another_class
from logreg_core.data.edits import editable, with_rows_added, with_rows_changed, without_rows
from logreg_core.data.limits import MAX_MAGNITUDE
from logreg_core.data.table import Table
from logreg_core.live.opening import Opening
from logreg_core.live.placing import (
    cells_at,
    new_rows_at,
    why_no_placing,
    why_not_editable,
    why_too_large,
)
from logreg_core.live.scene import prepare_edited
from logreg_core.live.setup import Setup
from logreg_core.live.takes import SavedRun
from logreg_core.messages import InputError

from .lab import Session
from .undo import UndoEntry, UndoHistory

Tool = Literal["boundary", "move", "add", "relabel", "erase"]
_HEAD_START = 60  # as at this step of a run


class EditController(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.tool: Tool | None = None
        self._brush = 0
        self._history = UndoHistory()
        self._in_gesture = self._is_noted = False
        session.table_replaced.connect(self._turn_to_table)

    @property
    def can_undo(self) -> bool:
        return bool(self._history.current.undos)

    @property
    def can_redo(self) -> bool:
        return bool(self._history.current.redos)

    @property
    def brush(self) -> int:
        """The level of the class column that new and relabelled points get."""
        kept = self.session.prepared.problem.classes.kept
        return self._brush if self._brush in kept else kept[0]

    @property
    def why_unavailable(self) -> str:
        """Why the tool does not apply here, or nothing where it does."""
        plane = self.session.prepared.plane
        if self.tool == "boundary":
            return why_no_handles(plane)
        placing = why_no_placing(plane) if self.tool in ("move", "add") else ""
        return why_not_editable(plane.problem) or placing

    def pick(self, tool: Tool | None) -> None:
        self.tool = tool
        self.changed.emit()

    def set_brush(self, level: int) -> None:
        self._brush = level
        self.changed.emit()

    def set_gesture(self, is_pressed: bool) -> None:
        """All the changes of one drag are undone together."""
        was_changed, self._in_gesture, self._is_noted = self._is_noted, is_pressed, False
        self.session.optimum_task.is_waiting = (
            is_pressed  # each would be out of date before it was found
        )
        if not is_pressed and was_changed:
            self.session.setup_changed.emit()
        if not is_pressed and self.session.frame:
            self.session.optimum_task.start_for(self.session.prepared.problem)

    def set_weights(self, theta: Matrix) -> None:
        if not np.abs(theta).max() < MAX_MAGNITUDE:
            self.session.show_error("A weight that large is more than can be computed with.")
            return
        self._note(of_points=False)
        prepared, plays = (
            self.session.prepared,
            self.session.activity == "training" and not self._in_gesture,
        )
        opening = Opening(prepared.problem, prepared.setup.settings, theta, plays=plays)
        by_hand = replace(prepared, setup=replace(prepared.setup, start=theta))
        self.session.show_edit(by_hand, opening, self._in_gesture)

    def move(self, row: int, place: Matrix) -> None:
        cells = cells_at(self.session.prepared.plane, place)
        self._edit(lambda table: with_rows_changed(table, np.array([row]), cells))

    def add(self, places: Matrix) -> None:
        cells = new_rows_at(
            self.session.prepared.plane, places, self.brush, self.session.selection.slice
        )
        self._edit(lambda table: with_rows_added(table, cells))

    def relabel(self, rows: Indices) -> None:
        problem = self.session.prepared.problem
        rows = rows[problem.classes.column.values[rows] != self.brush]
        cells = {problem.task.target: np.array(float(self.brush))}
        if len(rows):
            self._edit(lambda table: with_rows_changed(table, rows, cells))

    def delete(self, rows: Indices) -> None:
        if len(rows):
            self._edit(lambda table: without_rows(table, rows))

    def add_class(self) -> None:
        self._note(of_points=True)
        self._brush = len(self.session.prepared.problem.classes.counts)
        self.session.change(
            lambda setup: replace(
                setup.with_classes(None, None), table=with_another_class(self._editable(setup))
            )
        )

    def undo(self) -> None:
        self._return_to(self._history.current.undos, self._history.current.redos)

    def redo(self) -> None:
        self._return_to(self._history.current.redos, self._history.current.undos)

    def _editable(self, setup: Setup) -> Table:
        table = editable(setup.table, setup.task, setup.settings)
        name = (
            table.name if setup.table.is_edited else self.session.open_tables.name_for_edited(table)
        )
        return replace(table, name=name)

    def _edit(self, edit: Callable[[Table], Table]) -> None:
        prepared = self.session.prepared
        if why := why_not_editable(prepared.problem):
            self.session.show_error(why)
            return
        table = edit(self._editable(prepared.setup))
        if why := why_too_large(table):
            self.session.show_error(why)
            return
        self._note(of_points=True)
        if self.session.notice:  # which may count the rows as they were
            self.session.notify(None)
        self._show_edited(table)

    def _show_edited(self, table: Table) -> None:
        session = self.session
        try:
            prepared = prepare_edited(session.prepared, table)
        except InputError as error:
            session.report_error(error)
            return
        setup, theta = prepared.setup, session.playback.newest_theta
        opening = Opening(
            prepared.problem,
            setup.settings,
            setup.start if theta is None else theta,
            head_start=_HEAD_START,
            plays=session.activity != "paused",
        )
        session.show_edit(prepared, opening, self._in_gesture)

    def _before(self, of_points: bool) -> UndoEntry:
        is_passing = of_points and self.session.activity == "training"
        return UndoEntry(
            SavedRun(self.session.prepared.setup) if is_passing else self.session.saved_run,
            of_points,
        )

    def _note(self, of_points: bool) -> None:
        if not (self._in_gesture and self._is_noted):
            self._history.current.note(self._before(of_points))
            self._is_noted = True
            self.changed.emit()

    def _return_to(self, source: list[UndoEntry], other: list[UndoEntry]) -> None:
        now = self.session.prepared.setup
        while source and not (source[-1].of_points or source[-1].saved_run.setup.trains_like(now)):
            source.pop()  # weights of a model that is no longer there
        if source and not self._in_gesture:
            before = source.pop()
            other.append(self._before(before.of_points))
            self._bring_back(*before)
        self.changed.emit()

    def _bring_back(self, saved_run: SavedRun, of_points: bool) -> None:
        """With its run, unless that would take back a later choice or stop the training."""
        session, then, now = self.session, saved_run.setup, self.session.prepared.setup
        wants_its_run = not of_points or (saved_run.recording and session.activity != "training")
        has_same_width = len(then.table.columns) == len(now.table.columns)
        if wants_its_run and then.trains_like(now):
            seen_as_now = replace(then, axes=now.axes, on_pair=now.on_pair, task=now.task)
            session.restore(SavedRun(seen_as_now, saved_run.recording), is_same_table=True)
        elif then.has_the_columns_of(now):
            self._show_edited(then.table)
        elif has_same_width and then.task.target != now.task.target:
            session.change(lambda setup: replace(setup, table=then.table))
        else:
            session.change(lambda setup: replace(then, settings=setup.settings))

    def _turn_to_table(self, earlier: Table) -> None:
        table = self.session.prepared.setup.table
        self._history.swap(earlier, table, [each.table for each in self.session.open_tables.edited])
        self.pick("add" if table.is_canvas else self.tool)
