"""The cost curve of each model, with the changes of settings along the way."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.formatting import plain_number, short_number, shortened
from logreg_core.plotting import CostScale, StepScale, downsample_curve
from logreg_core.training import Change, CostCurve, Snapshot

from ..state.pins import name_among
from ..state.session import Session
from ..view import PlotView
from ..widgets.basic import button, label
from ..widgets.canvas import PlotCanvas
from ..widgets.drawing import LabelPlacer, colour_of, draw_line, draw_markers, faded, run_colour
from ..widgets.figure import model_entries
from ..widgets.keys import with_keys
from ..widgets.layouts import column, hidden_when_presenting, row
from ..widgets.theme import theme

_SYMBOLS = {"alpha": "α", "epsilon": "ε", "jump": "jump"}
_SWITCHES = {
    "log-steps": "Logarithmic step axis",
    "log-cost": "Logarithmic cost axis",
    "test-cost": "Cost on the test rows",
}
_ROOM_FOR_VALUES = 82  # pixels to the right of the curves
_MAX_LABELLED = 8
_MAX_COMPARED_CURVES = 6


class ComparedCurve(NamedTuple):
    """The cost curve of a pinned or racing run, with its colour and label."""

    curve: CostCurve
    colour: QColor
    name: str


class ChangeMarker(NamedTuple):
    """The step from which a changed setting applies, to one model or (None) to all."""

    change: Change
    step: int
    model: int | None


def change_markers(run: Snapshot) -> list[ChangeMarker]:
    """Where to mark each change of settings on the cost plot, the latest first.

    A model that had already stopped meets a change at its own, earlier, step.
    """
    markers = []
    for change in reversed(run.changes):
        steps = {n: at for n, at in enumerate(change.steps) if _applies(change, run, n)}
        distinct = set(steps.values()) or {max(change.steps)}
        step = max(distinct)
        unaffected = (now for n, now in enumerate(run.steps) if n not in steps)
        if len(distinct) == 1 and all(now <= step for now in unaffected):
            markers.append(ChangeMarker(change, step, None))
        else:
            markers += [ChangeMarker(change, at, n) for n, at in steps.items()]
    return markers


def _applies(change: Change, run: Snapshot, model: int) -> bool:
    """Whether a change of settings has affected this model, or still can."""
    has_moved = run.steps[model] > change.steps[model]
    if change.setting == "jump":
        return has_moved and run.stopped[model] == "optimum"
    return has_moved or not run.stopped[model]


class CostPlot(PlotCanvas):
    """A plot of each model's cost against the step, which rewinds the run when dragged."""

    scrubbed = Signal(int)  # the user has dragged to this step

    def __init__(self) -> None:
        super().__init__({"bottom": pg.AxisItem("bottom"), "left": pg.AxisItem("left")})
        self.box.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.snapshot: Snapshot | None = None
        self.furthest: Snapshot | None = None  # longer than `snapshot` when that is rewound
        self.compared: Sequence[ComparedCurve] = ()
        self.highlighted_model: int | None = None  # the one model for which other runs are drawn
        self.run_name = ""  # written in place of the final cost during a race
        self.shows_test = False
        self._is_scrubbing = False
        self.optimal_costs: Sequence[float | None] = ()  # each model's cost at the optimum
        self._step_scale = StepScale.covering(0, log=True)
        self._cost_scale = CostScale.covering(0.1, 0.7, log=False)
        self._grid: tuple[list[float], list[float]] = ([], [])
        self._grid_layer = self.add_layer(self._draw_grid)
        self._curve_layer = self.add_layer(self._draw_curves)
        self.box.sigResized.connect(self._set_axes)

    def show_run(
        self, snapshot: Snapshot | None, furthest: Snapshot | None, log_steps: bool, log_cost: bool
    ) -> None:
        """Draw the run up to `snapshot`, and faintly on to `furthest` when it is rewound."""
        self.snapshot, self.furthest = snapshot, furthest
        costs, last = [0.1, 0.7], 0.0
        if furthest:
            costs = self._costs_to_fit(furthest, log_cost)
            last = max(furthest.step, *(other.curve.steps[-1] for other in self.compared), 0)
        scales = (
            StepScale.covering(int(last), log_steps),
            CostScale.covering(np.nanmin(costs), np.nanmax(costs), log_cost),
        )
        if scales != (self._step_scale, self._cost_scale):
            self._step_scale, self._cost_scale = scales
            self._set_axes()
        self._curve_layer.update()
        self.update_readout()

    def point_at(self, pointer: QPointF | None) -> None:
        super().point_at(pointer)
        self._curve_layer.update()

    def readout_lines(self, pointer: QPointF) -> list[str]:
        if self.furthest is None:
            return []
        step = self._step_near(pointer, self.furthest)
        lines = [f"step {step:,.0f}"]
        named = zip(self.furthest.problem.model_titles, self.furthest.curves, strict=True)
        for name, curve in list(named)[:_MAX_LABELLED]:
            at = min(int(np.searchsorted(curve.steps, step)), len(curve.steps) - 1)
            test = f", test {curve.test_cost[at]:.4g}" if self.shows_test else ""
            ended = " (stopped earlier)" if curve.steps[-1] < step else ""
            lines.append(f"{shortened(name, 20)}: {plain_number(curve.cost[at])}{test}{ended}")
        if any(self.optimal_costs):
            lines.append("Dotted: the lowest cost possible")
        return [*lines, "Drag to rewind"]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._is_scrubbing = event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self._is_scrubbing:
            self.scrubbed.emit(self._step_scale.step_at(self.to_data(self.pixel_of(event))[0]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._is_scrubbing = False

    def pixels_of(self, steps: Vector, costs: Vector) -> Matrix:
        return self.to_pixels(self._step_scale.place(steps), self._cost_scale.place(costs))

    def _costs_to_fit(self, run: Snapshot, log_cost: bool) -> list[float]:
        """The costs that the vertical axis must include."""
        costs = [floor for floor in self.optimal_costs if floor]
        for curve in run.curves:
            costs += [curve.lowest.min(), curve.highest.max()]
            if self.shows_test:
                costs += [curve.test_cost.min(), curve.test_cost.max()]
        for curve, *_ in self.compared:  # one that diverges may leave the plot
            limit = np.inf if log_cost else 2 * curve.cost[0]
            costs += [curve.lowest.min(), min(curve.highest.max(), limit)]
        if not run.step:  # so that the axis holds still while weights are tried by hand
            costs.append(0.7)
        return costs

    def _x_of(self, step: float) -> float:
        return float(self.pixels_of(np.array(step, float), np.array(1.0))[0])

    def _step_near(self, pointer: QPointF, snapshot: Snapshot) -> float:
        steps = snapshot.curves[int(np.argmax(snapshot.steps))].steps
        distances = np.abs(self._step_scale.place(steps) - self.to_data(pointer)[0])
        return float(steps[distances.argmin()])

    def _set_axes(self) -> None:
        width, height = max(self.box.width(), 2 * _ROOM_FOR_VALUES), max(self.box.height(), 50)
        across = self._step_scale.ticks((width - _ROOM_FOR_VALUES) / 40)
        up = self._cost_scale.ticks(height / 22)
        self.axes["bottom"].setTicks([across])
        self.axes["left"].setTicks([up])
        self._grid = [at for at, _ in across], [at for at, _ in up]
        right = self._step_scale.span[1] * width / (width - _ROOM_FOR_VALUES)
        bottom, top = self._cost_scale.span
        margin = 10 * (top - bottom) / height
        x, y = (-6 * right / width, right), (bottom - margin, top + margin)
        self.box.setRange(xRange=x, yRange=y, padding=0)
        self._grid_layer.update()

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
        labels = LabelPlacer(painter, self.box.rect())
        for other in self.compared:
            points = self._outline(other.curve, 3)[1]
            draw_line(painter, points, other.colour, 1.7)
            labels.avoid_line(points)
        self._draw_changes(painter, furthest, levels)
        pixels_per_point = 3 if len(levels) <= _MAX_LABELLED else 12
        if furthest is not snapshot:
            for curve, level in zip(furthest.curves, levels, strict=True):
                _, points = self._outline(curve, pixels_per_point)
                draw_line(painter, points, faded(colour_of(level), 0.35), 1)
            self._draw_vertical_line(painter, snapshot.step, QPen(QColor(theme().accent), 1.5))
        for model, (curve, level) in enumerate(zip(snapshot.curves, levels, strict=True)):
            opacity = 1 if self.highlighted_model in (None, model) else 0.2
            colour = faded(colour_of(level), opacity)
            labels.avoid_line(self._draw_curve(painter, curve, colour, pixels_per_point))
        self._draw_ends(painter, labels, snapshot, levels)
        if self.pointer is not None:
            step = self._step_near(self.pointer, furthest)
            self._draw_vertical_line(painter, step, QPen(QColor(theme().muted)))

    def _draw_vertical_line(self, painter: QPainter, step: float, pen: QPen) -> None:
        x = self._x_of(step)
        painter.setPen(pen)
        painter.drawLine(QLineF(x, 0, x, self.box.height()))

    def _draw_floors(self, painter: QPainter, levels: list[int]) -> None:
        for floor, level in zip(self.optimal_costs, levels, strict=False):
            if floor:  # a separable model has none
                right, y = self.pixels_of(np.array(self._step_scale.last), np.array(floor))
                painter.setPen(QPen(colour_of(level), 1, Qt.PenStyle.DotLine))
                painter.drawLine(QLineF(0, y, right, y))

    def _outline(self, curve: CostCurve, pixels_per_point: int) -> tuple[Indices, Matrix]:
        """The indices and pixels of the few records that are enough to draw a curve."""
        columns = self.pixels_of(curve.steps, curve.cost)[:, 0] / pixels_per_point
        records, costs = downsample_curve(curve, columns)
        return records, self.pixels_of(curve.steps[records], costs)

    def _draw_curve(
        self, painter: QPainter, curve: CostCurve, colour: QColor, pixels_per_point: int
    ) -> Matrix:
        """Draw a cost curve, with its test cost if that is shown, and return its pixels."""
        records, outline = self._outline(curve, pixels_per_point)
        draw_line(painter, outline, colour, 2)
        if self.shows_test:
            points = self.pixels_of(curve.steps[records], curve.test_cost[records])
            points = points[np.isfinite(points[:, 1])]
            painter.setPen(QPen(colour, theme().boldness ** 2, Qt.PenStyle.DashLine))
            painter.drawPolyline(QPolygonF([QPointF(*point) for point in points.tolist()]))
        return outline

    def _draw_ends(
        self, painter: QPainter, placer: LabelPlacer, snapshot: Snapshot, levels: list[int]
    ) -> None:
        ends = self.pixels_of(np.array(snapshot.steps, float), np.array(snapshot.costs))
        for end, level in zip(ends, levels, strict=True):
            draw_markers(painter, end[None], level)
        colours = [colour_of(level) if len(levels) > 1 else theme().text for level in levels]
        labels: list[tuple[str, Matrix, QColor | str]] = [
            (self.run_name or plain_number(cost, 3), end + (7, 0), colours[model])
            for model, (cost, end) in enumerate(zip(snapshot.costs, ends, strict=True))
            if len(levels) <= _MAX_LABELLED and self.highlighted_model in (None, model)
        ]
        labels += [
            (name, self.pixels_of(curve.steps[-1], curve.cost[-1]) + (7, 0), colour)
            for curve, colour, name in self.compared
            if name
        ]
        placer.write_all(labels)

    def _draw_changes(self, painter: QPainter, snapshot: Snapshot, levels: list[int]) -> None:
        """Mark the changes of settings. Of those that overlap, only the latest is marked."""
        metrics = painter.fontMetrics()
        marked: dict[str, list[float]] = {setting: [] for setting in _SYMBOLS}
        for change, step, model in change_markers(snapshot):
            x = self._x_of(step)
            gap = min((abs(each - x) for each in marked[change.setting]), default=np.inf)
            if gap < 4:
                continue
            marked[change.setting].append(x)
            colour = QColor(theme().muted) if model is None else colour_of(levels[model])
            self._draw_vertical_line(painter, step, QPen(colour, 1, Qt.PenStyle.DotLine))
            value = "" if change.value is None else f" = {short_number(change.value)}"
            text = _SYMBOLS[change.setting] + value
            width = metrics.horizontalAdvance(text)
            if gap > width + 6:
                top = metrics.height() * (1 + list(_SYMBOLS).index(change.setting)) - 4
                painter.drawText(QPointF(min(x + 3, self.box.width() - width), top), text)


class CostView(PlotView):
    """The cost plot under its heading and its menu of options."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = CostPlot()
        self.plot.setAccessibleName("Cost plot")
        menu = QMenu(self)
        for key, text in _SWITCHES.items():
            self.switches[key] = switch = QAction(text, self, checkable=True)
            switch.toggled.connect(self.refresh)
            menu.addAction(switch)
        self.switches["log-steps"].setChecked(True)
        options: QWidget = button(
            "Options",
            "Logarithmic axes, and the cost on the test rows",
            lambda: menu.popup(options.mapToGlobal(options.rect().bottomLeft())),
            "link",
        )
        tip = with_keys("Keep this run on the plots, to compare with ({Ctrl+P})")
        links = hidden_when_presenting(row(button("Pin run", tip, session.pin, "link"), options))
        self.caption.setWordWrap(False)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        header = row(label("Cost", "heading"), self.caption, links, margins=(8, 0, 0, 0), wide=1)
        header.addStrut(26)  # as in the cards beside it
        self.setLayout(column(header, self.plot, margins=(4, 6, 8, 2), spacing=0, tall=1))
        self.setMinimumSize(190, 110)
        self.plot.scrubbed.connect(session.trainer.seek_step)

    def show_setup(self) -> None:
        self.plot.set_titles("step", "cost")
        self.legend.entries = model_entries(self.session.problem)  # for an exported picture
        self.switches["test-cost"].setEnabled(self.session.problem.test.n_rows > 0)

    def show_frame(self) -> None:
        session, plot = self.session, self.plot
        snapshot, evaluation, race = session.snapshot, session.evaluation, session.pins.race
        optimum = session.optimum_task.drawn_optimum
        has_weights = evaluation is not None and not evaluation.model.is_blank
        plot.optimal_costs = optimum.costs if optimum and has_weights else ()
        log_steps, log_cost, test = (self.switches[key].isChecked() for key in _SWITCHES)
        plot.shows_test = test and session.problem.test.n_rows > 0
        self._show_compared()
        needs_name = session.problem.n_models == 1 and plot.compared
        plot.run_name = name_among(race, snapshot) if race and snapshot and needs_name else ""
        furthest = session.frame.main.furthest if session.frame else None
        plot.show_run(snapshot, furthest, log_steps, log_cost)

    def _show_compared(self) -> None:
        problem, focused = self.session.problem, self.session.selection.model
        pins = self.session.pins.comparable(lambda alike: alike.cost)
        is_crowded = problem.n_models > 1 and len(pins) * problem.n_models > _MAX_COMPARED_CURVES
        self.plot.highlighted_model = focused if is_crowded else None
        self.plot.compared = [
            ComparedCurve(
                pin.snapshot.curves[n], run_colour(pin.colour), pin.name if n == focused else ""
            )
            for pin in pins
            for n in ([focused] if is_crowded else range(problem.n_models))
        ]
        notes = ["Dashed: test rows."] if self.plot.shows_test else []
        if is_crowded:
            notes.append(f"Other runs: {shortened(problem.model_titles[focused], 20)}.")
        self.caption.setText(" ".join(notes))
        self.explanation = " ".join(["The cost at each step.", *notes])
