"""Contours of the cost, with the paths that runs have taken across them."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPolygonF

from logreg_core.analysis.landscape import Landscape
from logreg_core.arrays import Matrix, Vector
from logreg_core.messages import short_number

from ..markers import draw_markers
from ..theme import theme
from .axes import TickAxis
from .canvas import PlotCanvas
from .drawing import LabelPlacer, draw_line, draw_segments, faded, thinned
from .pictures import tint_picture

_ARROW, _ARROW_HEAD, _MARKER_RADIUS = 48, 12, 7  # pixels
_MOST_DOTS = 200


class WeightPath(NamedTuple):
    points: Matrix
    colour: QColor
    name: str = ""


class RunMarkers(NamedTuple):
    """Of the run on show."""

    path: Matrix
    level: int
    arrow: Vector  # along −∇J, with a length from 0 to 1
    cost: float
    optimum: Vector | None


class LandscapePlot(PlotCanvas):
    clicked = Signal(float, float)
    double_clicked = Signal()

    def __init__(self) -> None:
        super().__init__({"bottom": TickAxis("bottom"), "left": TickAxis("left")})
        self.setAccessibleName("Landscape plot")
        self.axes["left"].setWidth(58)  # or wider ticks would resize the view, and so change them
        self.box.setAspectLocked(True)  # so that a round bowl looks round
        self.box.setLimits(minXRange=1e-11, minYRange=1e-11, maxXRange=1e15, maxYRange=1e15)
        self.landscape: Landscape | None = None
        self.marks: RunMarkers | None = None
        self.other_paths: list[WeightPath] = []
        self._tint = QImage()
        self._ground = self.add_layer(self._draw_ground, cached=True)
        self._paths = self.add_layer(self._draw_paths)
        self.box.sigRangeChanged.connect(lambda: self._ground.update())

    def show_landscape(self, landscape: Landscape | None) -> None:
        if landscape is not self.landscape:
            self.landscape = landscape
            self._tint = (
                tint_picture(landscape.depth, QColor(theme().accent), 0.5)
                if landscape
                else QImage()
            )
            self._ground.update()
            self.update_readout()

    def show_marks(self, marks: RunMarkers | None, other_paths: list[WeightPath]) -> None:
        self.marks, self.other_paths = marks, other_paths
        self._paths.update()

    def read_out(self, pointer: QPointF) -> list[str]:
        if self.landscape is None:
            return []
        x, y = self.to_place(pointer)
        return [f"({x:.4g}, {y:.4g})", f"cost ≈ {self.landscape.cost_near(x, y):.3g}"]

    def click_at(self, pixel: QPointF, event: QMouseEvent) -> None:
        self.clicked.emit(*self.to_place(pixel))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def _draw_ground(self, painter: QPainter) -> None:
        if (landscape := self.landscape) is None:
            return
        cut, cells = landscape.cut, len(landscape.costs)
        (left, bottom), (right, top) = self.to_pixels(np.array(cut.x), np.array(cut.y))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        inside = QRectF(0.5, 0.5, cells - 1, cells - 1)  # the corners of the grid are on the edges
        painter.drawImage(QRectF(left, top, right - left, bottom - top), self._tint, inside)
        contours = [
            (cost, [self.to_pixels(*line.T) for line in lines])
            for cost, lines in landscape.contours
        ]
        for _, lines in contours:
            for line in lines:
                draw_line(painter, line, faded(theme().text, 0.3), 1)
        tags = LabelPlacer(painter, self.box.rect())
        for cost, lines in contours[::-2]:
            points = max(lines, key=len, default=np.zeros((1, 2)))
            if np.ptp(points, axis=0).min() > 70:  # the innermost have no room
                across = np.abs(points - (0.2 * self.box.width(), 0.85 * self.box.height())).sum(
                    axis=1
                )
                tags.write(
                    short_number(cost), points[across.argmin()] - (12, 0), theme().muted, must=False
                )

    def _draw_paths(self, painter: QPainter) -> None:
        for other_path in self.other_paths:
            draw_line(
                painter, thinned(self.to_pixels(*other_path.points.T)), other_path.colour, 1.4
            )
        if (marks := self.marks) is None:
            return
        path, tags = self.to_pixels(*marks.path.T), LabelPlacer(painter, self.box.rect())
        if marks.optimum is not None:
            best = self.to_pixels(*marks.optimum[:, None])
            draw_markers(painter, best, 0, "cross", 10)
            if not self.box.rect().contains(*best[0]):
                self._point_towards(tags, best[0])
        draw_line(painter, thinned(path), QColor(theme().text), 1.6)
        self._draw_steps(painter, path[:_MOST_DOTS])
        if self.box.rect().contains(*path[-1]):
            tags.write(f"J = {marks.cost:.4g}", path[-1] + (11, 15), theme().text)
        for other_path in self.other_paths:
            if other_path.name:
                tags.write(
                    other_path.name,
                    self.to_pixels(*other_path.points[-1:].T)[0] + (5, 0),
                    other_path.colour,
                )
        self._draw_arrow(painter, path[-1], marks.arrow * (1, -1))
        draw_markers(painter, path[:1], marks.level, "hollow", 11)
        draw_markers(painter, path[-1:], marks.level, "solid", 2 * _MARKER_RADIUS)

    def _point_towards(self, tags: LabelPlacer, optimum: Vector) -> None:
        middle = np.array(self.box.rect().center().toTuple())
        way = optimum - middle
        arrow = "→↘↓↙←↖↑↗"[round(np.arctan2(way[1], way[0]) / (np.pi / 4)) % 8]
        tags.write(f"optimum {arrow}", middle + way / np.abs(way / middle).max(), theme().text)

    def _draw_steps(self, painter: QPainter, path: Matrix) -> None:
        """A dot for each step, while they are far enough apart to count."""
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme().text))
        for x, y in path[1:][np.hypot(*np.diff(path, axis=0).T) > 6].tolist():
            painter.drawEllipse(QPointF(x, y), 2.4, 2.4)

    def _draw_arrow(self, painter: QPainter, start: Vector, arrow: Vector) -> None:
        if (length := _ARROW * np.hypot(*arrow)) < 2:
            return
        along, colour = _ARROW * arrow / length, QColor(theme().danger)
        tip, head = start + (_MARKER_RADIUS + length) * along, min(_ARROW_HEAD, length) * along
        aside = head[::-1] * (0.42, -0.42)
        draw_segments(painter, np.array([[start, tip - 0.75 * head]]), colour, 2.2)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        corners = tip, tip - head + aside, tip - head - aside
        painter.drawPolygon(QPolygonF([QPointF(*each) for each in corners]))
