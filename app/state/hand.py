"""Changes made by hand, to the points or to the weights, with undo and redo."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from app.state.lab import Lab
from logreg_core.analysis.handles import why_no_handles
from logreg_core.arrays import Indices, Matrix
from logreg_core.data.canvas import with_another_class
from logreg_core.data.edits import editable, with_rows_added, with_rows_changed, without_rows
from logreg_core.data.table import Table
from logreg_core.live.opening import Opening
from logreg_core.live.placing import cells_at, new_rows_at, why_no_placing, why_not_editable
from logreg_core.live.scene import restage
from logreg_core.live.setup import Setup
from logreg_core.live.takes import Take
from logreg_core.messages import InputError

Tool = Literal["boundary", "move", "add", "relabel", "erase"]
_MOST_UNDOS, _MOST_UNDO_CELLS = 200, 25_000_000
_UNDOS_WITH_RUNS = 20  # earlier ones keep only their setup
_GLIDING_PACE = 60  # as at this step of a run


class _Before(NamedTuple):
    take: Take
    of_points: bool  # or else of weights


class Hand(QObject):
    changed = Signal()

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.lab = lab
        self.tool: Tool | None = None
        self._brush = 0
        self._undos: list[_Before] = []
        self._redos: list[_Before] = []
        self._put_away: dict[Table, tuple[list[_Before], list[_Before]]] = {}
        self._in_gesture = self._is_noted = False
        lab.table_replaced.connect(self._turn_to_table)

    @property
    def can_undo(self) -> bool:
        return bool(self._undos)

    @property
    def can_redo(self) -> bool:
        return bool(self._redos)

    @property
    def brush(self) -> int:
        """The level of the class column that new and relabelled points get."""
        kept = self.lab.scene.problem.classes.kept
        return self._brush if self._brush in kept else kept[0]

    @property
    def obstacle(self) -> str:
        """Why the tool does not apply here, or nothing where it does."""
        plane = self.lab.scene.plane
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

    def set_gesture(self, held: bool) -> None:
        """All the changes of one drag are undone together."""
        was_changed, self._in_gesture, self._is_noted = self._is_noted, held, False
        self.lab.answers.is_waiting = held  # each would be out of date before it was found
        if not held and was_changed:
            self.lab.scene_changed.emit()
        if not held and self.lab.frame:
            self.lab.answers.work_out(self.lab.scene.problem)

    def set_weights(self, theta: Matrix) -> None:
        if not np.abs(theta).max() < 1e100:
            self.lab.decline("A weight that large is more than can be computed with.")
            return
        self._note(of_points=False)
        scene, plays = self.lab.scene, self.lab.activity == "training" and not self._in_gesture
        opening = Opening(scene.problem, scene.setup.settings, theta, plays=plays)
        by_hand = replace(scene, setup=replace(scene.setup, start=theta))
        self.lab.glide(by_hand, opening, self._in_gesture)

    def move(self, row: int, place: Matrix) -> None:
        cells = cells_at(self.lab.scene.plane, place)
        self._edit(lambda table: with_rows_changed(table, np.array([row]), cells))

    def add(self, places: Matrix) -> None:
        cells = new_rows_at(self.lab.scene.plane, places, self.brush, self.lab.focus.slice)
        self._edit(lambda table: with_rows_added(table, cells))

    def relabel(self, rows: Indices) -> None:
        problem = self.lab.scene.problem
        rows = rows[problem.classes.column.values[rows] != self.brush]
        cells = {problem.task.target: np.array(float(self.brush))}
        if len(rows):
            self._edit(lambda table: with_rows_changed(table, rows, cells))

    def delete(self, rows: Indices) -> None:
        if len(rows):
            self._edit(lambda table: without_rows(table, rows))

    def add_class(self) -> None:
        self._note(of_points=True)
        self._brush = len(self.lab.scene.problem.classes.counts)
        self.lab.change(
            lambda setup: replace(
                setup.with_classes(None, None), table=with_another_class(self._editable(setup))
            )
        )

    def undo(self) -> None:
        self._return_to(self._undos, self._redos)

    def redo(self) -> None:
        self._return_to(self._redos, self._undos)

    def _editable(self, setup: Setup) -> Table:
        table = editable(setup.table, setup.task, setup.settings)
        name = table.name if setup.table.is_edited else self.lab.shelf.name_for_edited(table)
        return replace(table, name=name)

    def _edit(self, edit: Callable[[Table], Table]) -> None:
        scene = self.lab.scene
        if why := why_not_editable(scene.problem):
            self.lab.decline(why)
            return
        self._note(of_points=True)
        if self.lab.notice:  # which may count the rows as they were
            self.lab.tell(None)
        self._glide_to(edit(self._editable(scene.setup)))

    def _glide_to(self, table: Table) -> None:
        lab = self.lab
        try:
            scene = restage(lab.scene, table)
        except InputError as error:
            lab.refuse(error)
            return
        setup, theta = scene.setup, lab.playback.newest_theta
        opening = Opening(
            scene.problem,
            setup.settings,
            setup.start if theta is None else theta,
            head_start=_GLIDING_PACE,
            plays=lab.activity != "paused",
        )
        lab.glide(scene, opening, self._in_gesture)

    def _before(self, of_points: bool) -> _Before:
        is_passing = of_points and self.lab.activity == "training"
        return _Before(Take(self.lab.scene.setup) if is_passing else self.lab.take, of_points)

    def _note(self, of_points: bool) -> None:
        if not (self._in_gesture and self._is_noted):
            table = self.lab.scene.setup.table
            affordable = _MOST_UNDO_CELLS // (1 + table.rows * len(table.columns))
            self._undos.append(self._before(of_points))
            del self._undos[: -min(max(affordable, 10), _MOST_UNDOS)], self._redos[:]
            for n, (take, kind) in enumerate(self._undos[:-_UNDOS_WITH_RUNS]):
                self._undos[n] = _Before(Take(take.setup), kind)
            self._is_noted = True
            self.changed.emit()

    def _return_to(self, source: list[_Before], other: list[_Before]) -> None:
        """The earlier run comes back too, unless that would undo a later choice of settings."""
        lab, now = self.lab, self.lab.scene.setup

        def fits(then: Setup) -> bool:
            return then.trained_task == now.trained_task and not then.settings.needs_new_run(
                now.settings
            )

        while source and not (source[-1].of_points or fits(source[-1].take.setup)):
            source.pop()  # weights of a model that is no longer there
        if source and not self._in_gesture:
            take, of_points = source.pop()
            then = (
                replace(take.setup, axes=now.axes, on_pair=now.on_pair, task=now.task)
                if fits(take.setup)
                else take.setup
            )
            other.append(self._before(of_points))
            if fits(then) and (not of_points or (take.recording and lab.activity != "training")):
                lab.restore(Take(then, take.recording), is_same_table=True)
            elif then.has_the_columns_of(now):
                self._glide_to(then.table)
            elif then.task.target != now.task.target and len(then.table.columns) == len(
                now.table.columns
            ):
                lab.change(lambda setup: replace(setup, table=then.table))
            else:
                lab.change(lambda setup: replace(then, settings=setup.settings))
        self.changed.emit()

    def _turn_to_table(self, earlier: Table) -> None:
        """An edited table that is put away keeps what can be undone in it."""
        table = self.lab.scene.setup.table
        self._put_away[earlier] = self._undos, self._redos
        self._undos, self._redos = self._put_away.get(table, ([], []))
        shelved = {each.table for each in self.lab.shelf.edited}
        self._put_away = {key: each for key, each in self._put_away.items() if key in shelved}
        self.pick("add" if table.is_canvas else self.tool)
