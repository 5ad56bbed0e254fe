"""Edits of the points or of the weights, with undo and redo."""

import math
from collections.abc import Callable, Collection, Mapping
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

_FEWEST, _MOST, _MOST_CELLS = 10, 200, 25_000_000
_WITH_RUNS = 20  # earlier entries keep only their setup

Tool = Literal["boundary", "move", "add", "relabel", "erase"]
_HEAD_START = 60  # as at this step of a run

MOST_ROWS, MOST_CELLS = 30_000, 2_000_000


class UndoEntry(NamedTuple):
    saved_run: SavedRun
    of_points: bool  # or else of weights


@dataclass
class UndoStacks:
    undos: list[UndoEntry] = field(default_factory=list)
    redos: list[UndoEntry] = field(default_factory=list)

    def note(self, before: UndoEntry) -> None:
        table = before.saved_run.setup.table
        affordable = _MOST_CELLS // (1 + table.n_rows * len(table.columns))
        kept = [*self.undos, before][-min(max(affordable, _FEWEST), _MOST) :]
        early = [
            UndoEntry(SavedRun(saved_run.setup), of_points)
            for saved_run, of_points in kept[:-_WITH_RUNS]
        ]
        self.undos, self.redos = early + kept[-_WITH_RUNS:], []


class UndoHistory:
    def __init__(self) -> None:
        self.current = UndoStacks()
        self._put_away: dict[Table, UndoStacks] = {}

    def swap(self, put_away: Table, taken_out: Table, other_tables: Collection[Table]) -> None:
        """A table keeps its stacks for as long as it is on the shelf."""
        known = self._put_away | {put_away: self.current}
        self.current = known.get(taken_out, UndoStacks())
        self._put_away = {table: stacks for table, stacks in known.items() if table in other_tables}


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
        kept = self.session.problem.classes.kept
        return self._brush if self._brush in kept else kept[0]

    @property
    def why_unavailable(self) -> str:
        """Why the tool does not apply here, or nothing where it does."""
        plane = self.session.plane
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
        self.session.set_dragging(is_pressed, was_changed)

    def set_weights(self, theta: Matrix) -> None:
        if not np.abs(theta).max() < MAX_MAGNITUDE:
            self.session.show_error("A weight that large is more than can be computed with.")
            return
        self._note(of_points=False)
        prepared = replace(self.session.prepared, setup=replace(self.session.setup, start=theta))
        playing = self.session.activity == "training" and not self._in_gesture
        self.session.show_edit(prepared, theta, playing, self._in_gesture)

    def move(self, row: int, place: Matrix) -> None:
        cells = cells_at(self.session.plane, place)
        self._edit(lambda table: with_rows_changed(table, np.array([row]), cells))

    def add(self, places: Matrix) -> None:
        cells = new_rows_at(self.session.plane, places, self.brush, self.session.selection.slice)
        self._edit(lambda table: with_rows_added(table, cells))

    def relabel(self, rows: Indices) -> None:
        problem = self.session.problem
        rows = rows[problem.classes.column.values[rows] != self.brush]
        cells = {problem.task.target: np.array(float(self.brush))}
        if len(rows):
            self._edit(lambda table: with_rows_changed(table, rows, cells))

    def delete(self, rows: Indices) -> None:
        if len(rows):
            self._edit(lambda table: without_rows(table, rows))

    def add_class(self) -> None:
        self._note(of_points=True)
        self._brush = len(self.session.problem.classes.counts)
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
        theta, playing = session.trainer.newest_theta, session.activity != "paused"
        start = prepared.setup.start if theta is None else theta
        session.show_edit(prepared, start, playing, self._in_gesture, _HEAD_START)

    def _before(self, of_points: bool) -> UndoEntry:
        is_passing = of_points and self.session.activity == "training"
        return UndoEntry(
            SavedRun(self.session.setup) if is_passing else self.session.saved_run, of_points
        )

    def _note(self, of_points: bool) -> None:
        if not (self._in_gesture and self._is_noted):
            self._history.current.note(self._before(of_points))
            self._is_noted = True
            self.changed.emit()

    def _return_to(self, source: list[UndoEntry], other: list[UndoEntry]) -> None:
        now = self.session.setup
        while source and not (source[-1].of_points or source[-1].saved_run.setup.trains_like(now)):
            source.pop()  # weights of a model that is no longer there
        if source and not self._in_gesture:
            before = source.pop()
            other.append(self._before(before.of_points))
            self._bring_back(*before)
        self.changed.emit()

    def _bring_back(self, saved_run: SavedRun, of_points: bool) -> None:
        """With its run, unless that would take back a later choice or stop the training."""
        session, then, now = self.session, saved_run.setup, self.session.setup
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
        table = self.session.table
        self._history.swap(earlier, table, [each.table for each in self.session.open_tables.edited])
        self.pick("add" if table.is_canvas else self.tool)


def why_too_large(table: Table) -> str:
    if table.n_rows > MOST_ROWS or table.n_rows * len(table.columns) > MOST_CELLS:
        return (
            f"Points can be edited in tables of up to {MOST_ROWS:,} rows and {MOST_CELLS:,} cells."
        )
    return ""


def why_not_editable(problem: Problem) -> str:
    if problem.task.cut is not None:
        return "These classes are cut from a number, so the points cannot be edited."
    return why_too_large(problem.table)


def why_no_placing(plane: Plane) -> str:
    if any(axis.column.formula for axis in plane.axes):
        return "An added feature follows from others. Plot those to place a point."
    return ""


def cells_at(plane: Plane, places: Matrix) -> dict[int, Vector]:
    """`places` is (rows, xy). Numbers get no more digits than the plot can tell apart."""
    return {
        axis.feature: axis.values_at(at).round(3 - math.floor(math.log10(np.ptp(axis.span))))
        for axis, at in zip(plane.axes, places.T, strict=True)
        if axis.feature is not None
    }


def new_rows_at(
    plane: Plane, places: Matrix, level: int, slice_values: Mapping[int, float]
) -> dict[int, Vector]:
    """They lie in the slice on show: features off the axes are held, or else typical."""
    problem = plane.problem
    others = {each.feature: each.central for each in inputs_of(problem, plane.off_axis)}
    others |= {feature: slice_values[feature] for feature in others.keys() & slice_values.keys()}
    others[problem.task.target] = level
    alike = {feature: np.full(len(places), value, float) for feature, value in others.items()}
    return alike | cells_at(plane, places)
