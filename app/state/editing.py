"""Edits of the points or of the weights, with undo and redo."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data import (
    MAX_MAGNITUDE,
    Problem,
    Table,
    editable,
    with_another_class,
    with_rows_added,
    with_rows_changed,
    without_rows,
)
from logreg_core.errors import InputError
from logreg_core.model import inputs_of
from logreg_core.plotting import Plane, why_no_handles
from logreg_core.project import SavedRun, Setup

from .prepared import prepare_edited
from .session import Session

Tool = Literal["boundary", "move", "add", "relabel", "erase"]

MAX_ROWS, MAX_EDITABLE_CELLS = 30_000, 2_000_000  # of a table that can be edited
_MIN_UNDOS, _MAX_UNDOS, _MAX_UNDO_CELLS = 10, 200, 25_000_000
_UNDOS_WITH_RUNS = 20  # earlier entries keep only their setup
_HEAD_START = 60  # after an edit, the Auto speed is as it would be at this step


class UndoEntry(NamedTuple):
    """The setup and run as they were before one edit."""

    saved_run: SavedRun
    of_points: bool  # or else of weights


@dataclass
class UndoStacks:
    """The undo and redo entries of one table."""

    undos: list[UndoEntry] = field(default_factory=list)
    redos: list[UndoEntry] = field(default_factory=list)

    def push(self, before: UndoEntry) -> None:
        """Add an undo entry, clear the redos, and trim old entries to limit memory."""
        table = before.saved_run.setup.table
        affordable = _MAX_UNDO_CELLS // (1 + table.n_rows * len(table.columns))
        kept = [*self.undos, before][-min(max(affordable, _MIN_UNDOS), _MAX_UNDOS) :]
        older, newer = kept[:-_UNDOS_WITH_RUNS], kept[-_UNDOS_WITH_RUNS:]
        without_runs = [UndoEntry(SavedRun(run.setup), of_points) for run, of_points in older]
        self.undos, self.redos = without_runs + newer, []


class EditController(QObject):
    """Applies the user's edits of points and weights to the session, with undo and redo."""

    changed = Signal()  # `tool`, `brush`, `can_undo` or `can_redo`

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.tool: Tool | None = None
        self._brush = 0
        self._stacks = UndoStacks()
        self._other_stacks: dict[Table, UndoStacks] = {}  # of the other open tables
        self._is_dragging = self._has_pushed = False
        session.table_replaced.connect(self._switch_table)

    @property
    def can_undo(self) -> bool:
        return bool(self._stacks.undos)

    @property
    def can_redo(self) -> bool:
        return bool(self._stacks.redos)

    @property
    def brush(self) -> int:
        """The level of the class column that new and relabelled points get."""
        kept = self.session.problem.classes.kept
        return self._brush if self._brush in kept else kept[0]

    @property
    def why_unavailable(self) -> str:
        """Why the tool does not apply here, or "" if it does."""
        plane = self.session.plane
        if self.tool == "boundary":
            return why_no_handles(plane)
        placing = why_not_placeable(plane) if self.tool in ("move", "add") else ""
        return why_not_editable(plane.problem) or placing

    def pick(self, tool: Tool | None) -> None:
        """Choose the editing tool, or none."""
        self.tool = tool
        self.changed.emit()

    def set_brush(self, level: int) -> None:
        self._brush = level
        self.changed.emit()

    def set_dragging(self, is_pressed: bool) -> None:
        """Begin or end a drag. All the changes of one drag are undone together."""
        was_changed, self._is_dragging, self._has_pushed = self._has_pushed, is_pressed, False
        self.session.set_dragging(is_pressed, was_changed)

    def set_weights(self, theta: Matrix) -> None:
        """Restart the run from these weights."""
        if not np.abs(theta).max() < MAX_MAGNITUDE:
            self.session.show_error("A weight that large is more than can be computed with.")
            return
        self._push_undo(of_points=False)
        prepared = replace(self.session.prepared, setup=replace(self.session.setup, start=theta))
        playing = self.session.activity == "training" and not self._is_dragging
        self.session.show_edit(prepared, theta, playing, self._is_dragging)

    def move(self, row: int, place: Matrix) -> None:
        """Move a table row to `place`, which is (1, 2) in the plot's coordinates."""
        cells = cells_at(self.session.plane, place)
        self._edit(lambda table: with_rows_changed(table, np.array([row]), cells))

    def add(self, places: Matrix) -> None:
        """Add rows of the brush's class at `places`, (rows, 2) in the plot's coordinates."""
        cells = new_rows_at(self.session.plane, places, self.brush, self.session.selection.slice)
        self._edit(lambda table: with_rows_added(table, cells))

    def relabel(self, rows: Indices) -> None:
        """Give these table rows the brush's class."""
        problem = self.session.problem
        rows = rows[problem.classes.column.values[rows] != self.brush]
        cells = {problem.task.target: np.array(float(self.brush))}
        if len(rows):
            self._edit(lambda table: with_rows_changed(table, rows, cells))

    def delete(self, rows: Indices) -> None:
        if len(rows):
            self._edit(lambda table: without_rows(table, rows))

    def add_class(self) -> None:
        """Add a level to the class column, and make it the brush."""
        self._push_undo(of_points=True)
        self._brush = len(self.session.problem.classes.counts)

        def edit(setup: Setup) -> Setup:
            table = with_another_class(self._editable_table(setup))
            return replace(setup.with_classes(None, None), table=table)

        self.session.change(edit)

    def undo(self) -> None:
        self._undo_or_redo(self._stacks.undos, self._stacks.redos)

    def redo(self) -> None:
        self._undo_or_redo(self._stacks.redos, self._stacks.undos)

    def _editable_table(self, setup: Setup) -> Table:
        table = editable(setup.table, setup.task, setup.settings)
        if setup.table.is_edited:
            return table
        return replace(table, name=self.session.open_tables.name_for_edited(table))

    def _edit(self, edit: Callable[[Table], Table]) -> None:
        prepared = self.session.prepared
        if why := why_not_editable(prepared.problem):
            self.session.show_error(why)
            return
        table = edit(self._editable_table(prepared.setup))
        if why := why_too_large(table):
            self.session.show_error(why)
            return
        self._push_undo(of_points=True)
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
        theta, playing = session.trainer.newest_theta, session.activity != "paused"
        start = prepared.setup.start if theta is None else theta
        session.show_edit(prepared, start, playing, self._is_dragging, _HEAD_START)

    def _undo_entry(self, of_points: bool) -> UndoEntry:
        if of_points and self.session.activity == "training":  # undo will let training go on
            return UndoEntry(SavedRun(self.session.setup), of_points)
        return UndoEntry(self.session.saved_run, of_points)

    def _push_undo(self, of_points: bool) -> None:
        if not (self._is_dragging and self._has_pushed):
            self._stacks.push(self._undo_entry(of_points))
            self._has_pushed = True
            self.changed.emit()

    def _undo_or_redo(self, source: list[UndoEntry], other: list[UndoEntry]) -> None:
        """Restore the newest entry of `source`, and push the current state onto `other`."""
        now = self.session.setup
        while source and not (
            source[-1].of_points or source[-1].saved_run.setup.can_continue_as(now)
        ):
            source.pop()  # weights of a model that is no longer there
        if source and not self._is_dragging:
            before = source.pop()
            other.append(self._undo_entry(before.of_points))
            self._restore(*before)
        self.changed.emit()

    def _restore(self, saved_run: SavedRun, of_points: bool) -> None:
        """Restore an entry, with its run unless that would undo a later choice or stop training."""
        session, saved, now = self.session, saved_run.setup, self.session.setup
        wants_its_run = not of_points or (saved_run.recording and session.activity != "training")
        has_same_width = len(saved.table.columns) == len(now.table.columns)
        if wants_its_run and saved.can_continue_as(now):
            with_current_axes = replace(saved, axes=now.axes, on_pair=now.on_pair, task=now.task)
            session.restore(SavedRun(with_current_axes, saved_run.recording), is_same_table=True)
        elif saved.has_same_columns(now):
            self._show_edited(saved.table)
        elif has_same_width and saved.task.target != now.task.target:
            session.change(lambda setup: replace(setup, table=saved.table))
        else:
            session.change(lambda setup: replace(saved, settings=setup.settings))

    def _switch_table(self, earlier: Table) -> None:
        """Switch to the new table's undo stacks. An edited table keeps its own while it is open."""
        table, stacks = self.session.table, self._other_stacks | {earlier: self._stacks}
        still_open = [each.table for each in self.session.open_tables.edited]
        self._stacks = stacks.get(table, UndoStacks())
        self._other_stacks = {each: stacks[each] for each in stacks if each in still_open}
        self.pick("add" if table.is_canvas else self.tool)


def why_too_large(table: Table) -> str:
    """The message for a table that is too large to edit, or "" for any other."""
    if table.n_rows > MAX_ROWS or table.n_rows * len(table.columns) > MAX_EDITABLE_CELLS:
        limit = f"{MAX_ROWS:,} rows and {MAX_EDITABLE_CELLS:,} cells"
        return f"Points can be edited in tables of up to {limit}."
    return ""


def why_not_editable(problem: Problem) -> str:
    """Why the problem's points cannot be edited, or "" if they can."""
    if problem.task.cut is not None:
        return "These classes are cut from a number, so the points cannot be edited."
    if problem.task.where or problem.task.test_where:
        return "Points cannot be edited while a condition chooses the rows. Clear it in Data."
    return why_too_large(problem.table)


def why_not_placeable(plane: Plane) -> str:
    """Why points cannot be added or moved on this plane, or "" if they can."""
    if any(axis.column.formula for axis in plane.axes):
        return "An added feature follows from others. Plot those to place a point."
    return ""


def cells_at(plane: Plane, places: Matrix) -> dict[int, Vector]:
    """Each axis feature's values at `places`, (rows, 2), rounded to the plot's resolution."""
    return {
        axis.feature: axis.values_at(at).round(3 - math.floor(math.log10(np.ptp(axis.span))))
        for axis, at in zip(plane.axes, places.T, strict=True)
        if axis.feature is not None
    }


def new_rows_at(
    plane: Plane, places: Matrix, level: int, slice_values: Mapping[int, float]
) -> dict[int, Vector]:
    """The cells, by column, of new rows of class `level` at `places`.

    Features that are off the axes take their value in the slice, or else a typical value.
    """
    problem = plane.problem
    others = {each.feature: each.central for each in inputs_of(problem, plane.off_axis)}
    others |= {feature: slice_values[feature] for feature in others.keys() & slice_values.keys()}
    others[problem.task.target] = level
    constant = {feature: np.full(len(places), value, float) for feature, value in others.items()}
    return constant | cells_at(plane, places)
