"""The cost curve of each model, with the changes of settings along the way."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QCheckBox

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.formatting import short_number, shortened
from logreg_core.plotting import CostScale, StepScale, curve_outline
from logreg_core.training import Change, CostCurve, Snapshot

from ..state.pins import name_among
from ..state.session import Session
from ..view import PlotView
from ..widgets.basic import label
from ..widgets.canvas import PlotCanvas
from ..widgets.drawing import LabelPlacer, colour_of, draw_line, draw_markers, faded, ghost_colour
from ..widgets.figure import model_entries
from ..widgets.layouts import column, hidden_when_presenting, row
from ..widgets.theme import theme

_SYMBOLS = {"alpha": "α", "epsilon": "ε", "jump": "jump"}
_ROOM_FOR_VALUES = 74
_MOST_LABELLED = 8

_MOST_GHOST_CURVES = 6


class GhostCurve(NamedTuple):
    curve: CostCurve
    colour: QColor
    name: str


class ChangeMarker(NamedTuple):
    """The step from which a changed setting applies, on one model's curve or on all that go on."""

    change: Change
    step: int
    model: int | None


def change_markers(run: Snapshot) -> list[ChangeMarker]:
    """The latest first. A model that had stopped meets a change at its own, earlier, step."""
    markers = []
    for change in reversed(run.changes):
        steps = {n: at for n, at in enumerate(change.steps) if _applies(change, run, n)}
        distinct = set(steps.values()) or {max(change.steps)}
        step = max(distinct)
        bystanders = (now for n, now in enumerate(run.steps) if n not in steps)
        if len(distinct) == 1 and all(now <= step for now in bystanders):
            markers.append(ChangeMarker(change, step, None))
        else:
            markers += [ChangeMarker(change, at, n) for n, at in steps.items()]
    return markers


def _applies(change: Change, run: Snapshot, model: int) -> bool:
    has_moved = run.steps[model] > change.steps[model]
    if change.setting == "jump":
        return has_moved and run.stopped[model] == "optimum"
    return has_moved or not run.stopped[model]


class CostPlot(PlotCanvas):
    scrubbed = Signal(int)  # to this step

    def __init__(self) -> None:
        super().__init__({"bottom": pg.AxisItem("bottom"), "left": pg.AxisItem("left")})
        self.box.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.snapshot: Snapshot | None = None
        self.furthest: Snapshot | None = None  # longer than `snapshot` when that is rewound
        self.ghosts: Sequence[GhostCurve] = ()
        self.singled_out: int | None = None  # the one model that has ghosts
        self.own_name = ""  # among rivals that have theirs
        self.with_test = False
        self._is_scrubbing = False
        self.floors: Sequence[float | None] = ()  # the lowest cost of each model
        self._steps = StepScale.reaching(0, log=True)
        self._costs = CostScale.holding(0.1, 0.7, log=False)
        self._grid: tuple[list[float], list[float]] = ([], [])
        self._backdrop = self.add_layer(self._draw_grid)
        self._curves = self.add_layer(self._draw_curves)
        self.box.sigResized.connect(self._set_axes)

    def show_run(
        self,
        snapshot: Snapshot | None,
        furthest: Snapshot | None,
        log_steps: bool,
        log_cost: bool,
        test: bool,
    ) -> None:
        self.snapshot, self.furthest, self.with_test = snapshot, furthest, test
        extremes, last = [0.1, 0.7], 0.0
        if furthest:
            curves = furthest.curves
            last = max(furthest.step, *(ghost.curve.steps[-1] for ghost in self.ghosts), 0)
            extremes = [each for c in curves for each in (c.lowest.min(), c.highest.max())]
            for curve, *_ in self.ghosts:  # one that shoots off may leave the plot
                extremes += [
                    curve.lowest.min(),
                    min(curve.highest.max(), np.inf if log_cost else 2 * curve.cost[0]),
                ]
            extremes += [floor for floor in self.floors if floor]
            if not furthest.step:  # so that the axis holds still while weights are tried by hand
                extremes.append(0.7)
            if test:
                extremes += [
                    each for c in curves for each in (c.test_cost.min(), c.test_cost.max())
                ]
        scales = (
            StepScale.reaching(int(last), log_steps),
            CostScale.holding(np.nanmin(extremes), np.nanmax(extremes), log_cost),
        )
        if scales != (self._steps, self._costs):
            self._steps, self._costs = scales
            self._set_axes()
        self._curves.update()
        self.update_readout()

    def point_at(self, pointer: QPointF | None) -> None:
        super().point_at(pointer)
        self._curves.update()

    def read_out(self, pointer: QPointF) -> list[str]:
        if self.furthest is None:
            return []
        step = self._step_near(pointer, self.furthest)
        lines = [f"step {step:,.0f}"]
        named = zip(self.furthest.problem.model_titles, self.furthest.curves, strict=True)
        for name, curve in list(named)[:_MOST_LABELLED]:
            at = min(int(np.searchsorted(curve.steps, step)), len(curve.steps) - 1)
            test = f", test {curve.test_cost[at]:.4g}" if self.with_test else ""
            ended = " (stopped earlier)" if curve.steps[-1] < step else ""
            lines.append(f"{shortened(name, 20)}: {curve.cost[at]:.4g}{test}{ended}")
        if any(self.floors):
            lines.append("Dotted: the lowest cost possible")
        return lines

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._is_scrubbing = event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self._is_scrubbing:
            self.scrubbed.emit(self._steps.step_at(self.to_place(self.pixel_of(event))[0]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._is_scrubbing = False

    def pixels_of(self, steps: Vector, costs: Vector) -> Matrix:
        return self.to_pixels(self._steps.place(steps), self._costs.place(costs))

    def _step_near(self, pointer: QPointF, snapshot: Snapshot) -> float:
        steps = snapshot.curves[int(np.argmax(snapshot.steps))].steps
        return float(steps[np.abs(self._steps.place(steps) - self.to_place(pointer)[0]).argmin()])

    def _set_axes(self) -> None:
        width, height = max(self.box.width(), 2 * _ROOM_FOR_VALUES), max(self.box.height(), 50)
        across = self._steps.ticks((width - _ROOM_FOR_VALUES) / 40)
        up = self._costs.ticks(height / 22)
        self.axes["bottom"].setTicks([across])
        self.axes["left"].setTicks([up])
        self._grid = [at for at, _ in across], [at for at, _ in up]
        right = self._steps.span[1] * width / (width - _ROOM_FOR_VALUES)
        bottom, top = self._costs.span
        margin = 10 * (top - bottom) / height
        self.box.setRange(
            xRange=(-6 * right / width, right), yRange=(bottom - margin, top + margin), padding=0
        )
        self._backdrop.update()

    def _draw_grid(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QColor(theme().grid))
        across, up = map(np.array, self._grid)
        for x in self.to_pixels(across, across)[:, 0]:
            painter.drawLine(QLineF(x, 0, x, self.box.height()))
        for y in self.to_pixels(up, up)[:, 1]:
            painter.drawLine(QLineF(0, y, self.box.width(), y))

    def _draw_curves(self, painter: QPainter) -> None:
        snapshot, furthest = self.snapshot, self.furthest
        if snapshot is None or furthest is None:
            return
        levels = snapshot.problem.model_levels
        self._draw_floors(painter, levels)
        for ghost in self.ghosts:
            draw_line(painter, self._outline(ghost.curve, 3)[1], faded(ghost.colour, 0.8), 1.3)
        self._draw_changes(painter, furthest, levels)
        pixels_per_point = 3 if len(levels) <= _MOST_LABELLED else 12
        if furthest is not snapshot:
            for curve, level in zip(furthest.curves, levels, strict=True):
                draw_line(
                    painter,
                    self._outline(curve, pixels_per_point)[1],
                    faded(colour_of(level), 0.35),
                    1,
                )
            self._draw_upright(painter, snapshot.step, QPen(QColor(theme().accent), 1.5))
        for model, (curve, level) in enumerate(zip(snapshot.curves, levels, strict=True)):
            opacity = 1 if self.singled_out in (None, model) else 0.2
            self._draw_curve(painter, curve, faded(colour_of(level), opacity), pixels_per_point)
        self._draw_ends(painter, snapshot, levels)
        if self.pointer is not None:
            self._draw_upright(
                painter, self._step_near(self.pointer, furthest), QPen(QColor(theme().muted))
            )

    def _draw_upright(self, painter: QPainter, step: float, pen: QPen) -> None:
        x = self.pixels_of(np.array(step, float), np.array(1.0))[0]
        painter.setPen(pen)
        painter.drawLine(QLineF(x, 0, x, self.box.height()))

    def _draw_floors(self, painter: QPainter, levels: list[int]) -> None:
        for floor, level in zip(self.floors, levels, strict=False):
            if floor:  # a separable model has none
                right, y = self.pixels_of(np.array(self._steps.last), np.array(floor))
                painter.setPen(QPen(colour_of(level), 1, Qt.PenStyle.DotLine))
                painter.drawLine(QLineF(0, y, right, y))

    def _outline(self, curve: CostCurve, pixels_per_point: int) -> tuple[Indices, Matrix]:
        columns = self.pixels_of(curve.steps, curve.cost)[:, 0] / pixels_per_point
        records, costs = curve_outline(curve, columns)
        return records, self.pixels_of(curve.steps[records], costs)

    def _draw_curve(
        self, painter: QPainter, curve: CostCurve, colour: QColor, pixels_per_point: int
    ) -> None:
        records, points = self._outline(curve, pixels_per_point)
        draw_line(painter, points, colour, 2)
        if self.with_test:
            points = self.pixels_of(curve.steps[records], curve.test_cost[records])
            points = points[np.isfinite(points[:, 1])]
            painter.setPen(QPen(colour, theme().boldness ** 2, Qt.PenStyle.DashLine))
            painter.drawPolyline(QPolygonF([QPointF(*point) for point in points.tolist()]))

    def _draw_ends(self, painter: QPainter, snapshot: Snapshot, levels: list[int]) -> None:
        ends = self.pixels_of(np.array(snapshot.steps, float), np.array(snapshot.costs))
        for end, level in zip(ends, levels, strict=True):
            draw_markers(painter, end[None], level)
        tags: list[tuple[str, Matrix, QColor | str]] = [
            (self.own_name or f"{cost:.3g}".replace("e-0", "e-"), end + (7, 0), theme().text)
            for model, (cost, end) in enumerate(zip(snapshot.costs, ends, strict=True))
            if len(levels) <= _MOST_LABELLED and self.singled_out in (None, model)
        ]
        tags += [
            (name, self.pixels_of(curve.steps[-1], curve.cost[-1]) + (7, 0), colour)
            for curve, colour, name in self.ghosts
            if name
        ]
        LabelPlacer(painter, self.box.rect()).write_all(tags)

    def _draw_changes(self, painter: QPainter, snapshot: Snapshot, levels: list[int]) -> None:
        """Dragging a slider makes many changes. Where they crowd, the latest is the one marked."""
        metrics = painter.fontMetrics()
        marked: dict[str, list[float]] = {setting: [] for setting in _SYMBOLS}
        for change, step, model in change_markers(snapshot):
            x = float(self.pixels_of(np.array(step, float), np.array(1.0))[0])
            gap = min((abs(each - x) for each in marked[change.setting]), default=np.inf)
            if gap < 4:
                continue
            marked[change.setting].append(x)
            colour = QColor(theme().muted) if model is None else colour_of(levels[model])
            self._draw_upright(painter, step, QPen(colour, 1, Qt.PenStyle.DotLine))
            value = "" if change.value is None else f" = {short_number(change.value)}"
            text = _SYMBOLS[change.setting] + value
            width = metrics.horizontalAdvance(text)
            if gap > width + 6:
                top = metrics.height() * (1 + list(_SYMBOLS).index(change.setting)) - 4
                painter.drawText(QPointF(min(x + 3, self.box.width() - width), top), text)


class CostView(PlotView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = CostPlot()
        self.plot.setAccessibleName("Cost plot")
        self.log_steps = self._switch("log steps", "Give the early steps more room")
        self.log_cost = self._switch("log cost", "Give small costs more room")
        self.test = self._switch("test", "Also draw the cost on the test rows, dashed")
        self.log_steps.setChecked(True)
        switches = self.log_steps, self.log_cost, self.test
        header = row(
            label("Cost", "heading"),
            None,
            hidden_when_presenting(row(*switches, spacing=12)),
            margins=(8, 0, 4, 0),
        )
        self.setLayout(
            column(
                header,
                self.plot,
                hidden_when_presenting(row(self.caption, margins=(8, 0, 0, 0))),
                margins=(4, 8, 8, 5),
                spacing=2,
                tall=1,
            )
        )
        self.caption.setObjectName("fine")
        self.plot.scrubbed.connect(session.trainer.seek_step)

    def show_setup(self) -> None:
        self.plot.set_titles("", "")
        self.legend.entries = model_entries(self.session.problem)  # for an exported picture
        self.test.setEnabled(self.session.problem.test.n_rows > 0)

    def show_frame(self) -> None:
        frame, optimum = self.session.frame, self.session.optimum_task.drawn_optimum
        self.plot.floors = (
            optimum.costs if optimum and frame and not frame.main.evaluation.model.is_blank else ()
        )
        self._show_ghosts()
        race, is_single = self.session.pins.race, self.session.problem.n_models == 1
        self.plot.own_name = (
            name_among(race, frame.main.snapshot) if race and frame and is_single else ""
        )
        self.plot.show_run(
            frame.main.snapshot if frame else None,
            frame.main.furthest if frame else None,
            self.log_steps.isChecked(),
            self.log_cost.isChecked(),
            self.test.isChecked() and self.test.isEnabled(),
        )

    def _show_ghosts(self) -> None:
        problem, focused = self.session.problem, self.session.selection.model
        pins = self.session.pins.ghosts(lambda alike: alike.cost)
        is_crowded = problem.n_models > 1 and len(pins) * problem.n_models > _MOST_GHOST_CURVES
        self.plot.singled_out = focused if is_crowded else None
        self.plot.ghosts = [
            GhostCurve(pin.snapshot.curves[n], ghost_colour(pin.colour), pin.name * (n == focused))
            for pin in pins
            for n in ([focused] if is_crowded else range(problem.n_models))
        ]
        if is_crowded:
            whose = shortened(problem.model_titles[focused], 20)
            self.explain(f"The cost at each step. Ghosts are of {whose}.")
        else:
            dashed = ", dashed on test rows" * (self.test.isChecked() and self.test.isEnabled())
            self.explain(f"The cost at each step{dashed}.", "Drag to rewind.")

    def _switch(self, text: str, tip: str) -> QCheckBox:
        return self.switch(text, f"Cost plot: {text}", tip)
