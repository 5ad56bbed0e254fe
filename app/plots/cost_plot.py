"""A cost curve for each model, with its latest value and the changes made along the way."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from app.markers import colour_of, marker
from app.plots.canvas import Canvas, draw_segments, stamp
from app.plots.cost_scales import CostScale, StepScale
from app.text import shortened
from app.theme import theme
from logreg_core.analysis.wording import model_names
from logreg_core.arrays import Matrix, Vector
from logreg_core.data.classes import REST
from logreg_core.messages import short_number
from logreg_core.training.history import CostCurve, outline
from logreg_core.training.snapshot import Snapshot

_SYMBOLS = {"alpha": "α", "epsilon": "ε", "jump": "jump"}
_ROOM_FOR_VALUES = 74
_MOST_LABELLED = 8


class CostPlot(Canvas):
    def __init__(self) -> None:
        super().__init__({"bottom": pg.AxisItem("bottom"), "left": pg.AxisItem("left")})
        self.box.setMouseEnabled(False, False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.snapshot: Snapshot | None = None
        self.with_test = False
        self.floors: Sequence[float | None] = ()  # the lowest cost of each model
        self._steps = StepScale.reaching(0, log=True)
        self._costs = CostScale.holding(0.1, 0.7, log=False)
        self._grid: tuple[list[float], list[float]] = ([], [])
        self._backdrop = self.add_layer(self._draw_grid)
        self._curves = self.add_layer(self._draw_curves)
        self.box.sigResized.connect(self._set_axes)

    def show_run(
        self, snapshot: Snapshot | None, log_steps: bool, log_cost: bool, test: bool
    ) -> None:
        self.snapshot, self.with_test = snapshot, test
        extremes = [0.1, 0.7]
        if snapshot:
            curves = snapshot.curves
            extremes = [each for c in curves for each in (c.lowest.min(), c.highest.max())]
            extremes += [floor for floor in self.floors if floor]
            if test:
                extremes += [
                    each for c in curves for each in (c.test_cost.min(), c.test_cost.max())
                ]
        scales = (
            StepScale.reaching(snapshot.step if snapshot else 0, log_steps),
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
        if self.snapshot is None:
            return []
        step = self._step_near(pointer, self.snapshot)
        lines = [f"step {step:,.0f}"]
        named = zip(model_names(self.snapshot.problem), self.snapshot.curves, strict=True)
        for name, curve in list(named)[:_MOST_LABELLED]:
            at = min(int(np.searchsorted(curve.steps, step)), len(curve.steps) - 1)
            test = f", test {curve.test_cost[at]:.4g}" if self.with_test else ""
            ended = " (stopped earlier)" if curve.steps[-1] < step else ""
            lines.append(f"{shortened(name, 20)}: {curve.cost[at]:.4g}{test}{ended}")
        if any(self.floors):
            lines.append("Dotted: the lowest cost possible")
        return lines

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
        if (snapshot := self.snapshot) is None:
            return
        classes = snapshot.problem.classes
        levels = [classes.levels[label] for label in classes.positives]
        levels = [REST] if snapshot.problem.softmax else levels
        self._draw_floors(painter, levels)
        self._draw_changes(painter, snapshot)
        for curve, level in zip(snapshot.curves, levels, strict=True):
            self._draw_curve(painter, curve, colour_of(level), len(levels))
        self._draw_ends(painter, snapshot, levels)
        if self.pointer is not None:
            step = np.array(self._step_near(self.pointer, snapshot))
            x = self.pixels_of(step, step)[0]
            painter.setPen(QColor(theme().muted))
            painter.drawLine(QLineF(x, 0, x, self.box.height()))

    def _draw_floors(self, painter: QPainter, levels: list[int]) -> None:
        for floor, level in zip(self.floors, levels, strict=False):
            if floor:  # a separable model has none
                right, y = self.pixels_of(np.array(self._steps.last), np.array(floor))
                painter.setPen(QPen(colour_of(level), 1, Qt.PenStyle.DotLine))
                painter.drawLine(QLineF(0, y, right, y))

    def _draw_curve(self, painter: QPainter, curve: CostCurve, colour: QColor, among: int) -> None:
        pixels_per_point = 3 if among <= _MOST_LABELLED else 12
        columns = self.pixels_of(curve.steps, curve.cost)[:, 0] / pixels_per_point
        records, costs = outline(curve, columns)
        points = self.pixels_of(curve.steps[records], costs)
        draw_segments(painter, np.stack((points[:-1], points[1:]), axis=1), colour, 2)
        if self.with_test:
            points = self.pixels_of(curve.steps[records], curve.test_cost[records])
            points = points[np.isfinite(points[:, 1])]
            painter.setPen(QPen(colour, 1, Qt.PenStyle.DashLine))
            painter.drawPolyline(QPolygonF([QPointF(*point) for point in points.tolist()]))

    def _draw_ends(self, painter: QPainter, snapshot: Snapshot, levels: list[int]) -> None:
        ends = self.pixels_of(np.array(snapshot.steps, float), np.array(snapshot.costs))
        for end, level in zip(ends, levels, strict=True):
            stamp(painter, marker(level, ratio=self.devicePixelRatioF()), end[None])
        if len(levels) > _MOST_LABELLED:
            return
        # From the lowest up, each value steps over those already written.
        written: list[QRectF] = []
        painter.setPen(QColor(theme().text))
        for model in np.argsort(-ends[:, 1]):
            text = f"{snapshot.costs[model]:.3g}".replace("e-0", "e-")
            place = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(0, 1, 2, -1)
            place.moveCenter(QPointF(ends[model, 0] + 9 + place.width() / 2, ends[model, 1]))
            for other in written:
                if place.intersects(other):
                    place.moveBottom(other.top())
            if place.top() > -4 and place not in written:
                painter.fillRect(place.adjusted(-2, 2, 2, -2), QColor(theme().card))
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
                written.append(place)

    def _draw_changes(self, painter: QPainter, snapshot: Snapshot) -> None:
        """Dragging a slider makes many changes. Where they crowd, the latest is the one marked."""
        line_height = painter.fontMetrics().height()
        marked = dict.fromkeys(_SYMBOLS, np.inf)
        for change in reversed(snapshot.changes):
            # A model that had stopped meets the change at its own, earlier, step.
            moved = [at for at, now in zip(change.steps, snapshot.steps, strict=True) if now > at]
            step = np.array(float(max(moved or change.steps)))
            x = self.pixels_of(step, step)[0]
            if abs(marked[change.setting] - x) < 4:
                continue
            painter.setPen(QPen(QColor(theme().muted), 1, Qt.PenStyle.DotLine))
            painter.drawLine(QLineF(x, 0, x, self.box.height()))
            value = "" if change.value is None else f" = {short_number(change.value)}"
            text = _SYMBOLS[change.setting] + value
            width = painter.fontMetrics().horizontalAdvance(text)
            if abs(marked[change.setting] - x) > width + 6:
                top = line_height * (1 + list(_SYMBOLS).index(change.setting)) - 4
                painter.drawText(QPointF(min(x + 3, self.box.width() - width), top), text)
            marked[change.setting] = x
