"""The Landscape tab: contours of the cost over two weights, with the paths that runs have taken."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter

from logreg_core.arrays import Matrix, Vector
from logreg_core.formatting import plain_number, short_number, shortened
from logreg_core.plotting import Landscape, WeightSlice, compute_landscape
from logreg_core.training import Snapshot

from ..state.editing import EditController
from ..state.jobs import LatestResult
from ..widgets.basic import button
from ..widgets.canvas import PlotCanvas, TickAxis
from ..widgets.drawing import (
    LabelPlacer,
    draw_arrow,
    draw_line,
    draw_markers,
    faded,
    thinned,
    tint_picture,
)
from ..widgets.theme import theme
from .weight_plane import MAX_DOTS, RunMarkers, WeightPath, WeightPlaneView, draw_steps

_ARROW_LENGTH, _MARKER_RADIUS = 48, 7  # pixels


class LandscapePlot(PlotCanvas):
    """A contour plot of the cost over two weights, with the paths of runs on top."""

    clicked = Signal(float, float)
    double_clicked = Signal()

    def __init__(self) -> None:
        super().__init__({"bottom": TickAxis("bottom"), "left": TickAxis("left")})
        self.setAccessibleName("Landscape plot")
        self.axes["left"].setWidth(58)  # or wider ticks would resize the view, and so change them
        self.box.setAspectLocked(True)  # so that circular contours look circular
        self.box.setLimits(minXRange=1e-11, minYRange=1e-11, maxXRange=1e15, maxYRange=1e15)
        self.landscape: Landscape | None = None
        self.marks: RunMarkers | None = None
        self.other_paths: list[WeightPath] = []
        self._tint = QImage()
        self._contour_layer = self.add_layer(self._draw_contours, cached=True)
        self._paths = self.add_layer(self._draw_paths)
        self.box.sigRangeChanged.connect(lambda: self._contour_layer.update())

    def show_landscape(self, landscape: Landscape | None) -> None:
        if landscape is not self.landscape:
            self.landscape = landscape
            colour = QColor(theme().accent)
            self._tint = tint_picture(landscape.depth, colour, 0.5) if landscape else QImage()
            self._contour_layer.update()
            self.update_readout()

    def show_marks(self, marks: RunMarkers | None, other_paths: list[WeightPath]) -> None:
        self.marks, self.other_paths = marks, other_paths
        self._paths.update()

    def readout_lines(self, pointer: QPointF) -> list[str]:
        if self.landscape is None:
            return []
        x, y = self.to_data(pointer)
        return [f"({x:.4g}, {y:.4g})", f"cost ≈ {self.landscape.cost_near(x, y):.3g}"]

    def click_at(self, pixel: QPointF, event: QMouseEvent) -> None:
        self.clicked.emit(*self.to_data(pixel))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def _draw_contours(self, painter: QPainter) -> None:
        if (landscape := self.landscape) is None:
            return
        weight_slice, cells = landscape.weight_slice, len(landscape.costs)
        (left, bottom), (right, top) = self.to_pixels(
            np.array(weight_slice.x), np.array(weight_slice.y)
        )
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        inside = QRectF(0.5, 0.5, cells - 1, cells - 1)  # the corners of the grid are on the edges
        painter.drawImage(QRectF(left, top, right - left, bottom - top), self._tint, inside)
        for _, lines in landscape.contours:
            for line in lines:
                draw_line(painter, self.to_pixels(*line.T), faded(theme().text, 0.3), 1)

    def _draw_paths(self, painter: QPainter) -> None:
        lines = [thinned(self.to_pixels(*each.points.T)) for each in self.other_paths]
        for line, each in zip(lines, self.other_paths, strict=True):
            draw_line(painter, line, each.colour, 1.8)
        if (marks := self.marks) is None:
            return
        path = self.to_pixels(*marks.path.T)
        best = path[:0] if marks.optimum is None else self.to_pixels(*marks.optimum[:, None])
        draw_markers(painter, best, 0, "cross", 10)
        draw_line(painter, own := thinned(path), QColor(theme().text), 1.6)
        draw_steps(painter, path[:MAX_DOTS])

        arrow = path[-1] + np.outer((0, _MARKER_RADIUS + _ARROW_LENGTH), marks.arrow * (1, -1))
        area = self.box.rect()
        labels = LabelPlacer(painter, area)
        labels.avoid_markers(np.vstack((path[[0, -1]], best)))
        for line in (*lines, own, arrow):
            labels.avoid_line(line)
        if len(best) and not area.contains(*best[0]):
            self._label_distant_optimum(labels, best[0])
        if area.contains(*path[-1]):
            labels.write(f"J = {plain_number(marks.cost or 0)}", path[-1] + (11, 15), theme().text)
        for line, (_, colour, name) in zip(lines, self.other_paths, strict=True):
            if name:
                labels.write(name, line[-1] + (8, 0), colour)
        self._label_contours(labels, path[0])
        self._draw_arrow(painter, path[-1], marks.arrow * (1, -1))
        draw_markers(painter, path[:1], marks.level, "hollow", 11)
        draw_markers(painter, path[-1:], marks.level, "solid", 2 * _MARKER_RADIUS)

    def _label_contours(self, labels: LabelPlacer, start: Vector) -> None:
        # Labels go to one side of the line from the start to the middle, where paths mostly run.
        middle = np.array(self.box.rect().center().toTuple())
        across, down = start - middle
        target = middle + 1e3 * np.array([down, -across]) / (np.hypot(across, down) or 1)
        for cost, lines in self.landscape.contours[::-2] if self.landscape else ():
            points = self.to_pixels(*max(lines, key=len, default=np.zeros((1, 2))).T)
            if np.ptp(points, axis=0).min() > 70:  # the innermost have no room
                nearest = points[np.hypot(*(points - target).T).argsort()]
                labels.write_on_one(
                    short_number(cost), nearest[:: 1 + len(points) // 8], theme().muted
                )

    def _label_distant_optimum(self, labels: LabelPlacer, optimum: Vector) -> None:
        """Write an arrow at the edge of the plot, towards an optimum that is out of view."""
        middle = np.array(self.box.rect().center().toTuple())
        direction = optimum - middle
        arrow = "→↘↓↙←↖↑↗"[round(np.arctan2(direction[1], direction[0]) / (np.pi / 4)) % 8]
        edge = middle + direction / np.abs(direction / middle).max()
        labels.write(f"optimum {arrow}", edge, theme().text)

    def _draw_arrow(self, painter: QPainter, start: Vector, arrow: Vector) -> None:
        if (length := _ARROW_LENGTH * np.hypot(*arrow)) < 2:
            return
        tip = start + (_MARKER_RADIUS + length) * _ARROW_LENGTH * arrow / length
        draw_arrow(painter, start, tip, QColor(theme().danger))


class LandscapeView(WeightPlaneView):
    """The Landscape tab: the contour plot, where a click sets the initial weights."""

    def __init__(self, editor: EditController) -> None:
        super().__init__(editor)
        self.plot = LandscapePlot()
        self.whole = button("Show all", "Undo zooming and panning", self.reset_view, "link")
        self._size = self.plot.box.size()
        self._clicked_theta: Matrix | None = None
        self._landscapes: LatestResult[WeightSlice, Landscape] = LatestResult(
            self.session.jobs,
            lambda weight_slice, on_progress: compute_landscape(
                weight_slice, lambda: on_progress(0)
            ),
            self.refresh,
        )
        self.lay_out_plot(self.plot, self.whole)
        self.plot.clicked.connect(self._start_at)
        self.plot.double_clicked.connect(self._undo_click_and_reframe)
        self.plot.moved.connect(self._moved)
        self.plot.reset_requested.connect(self.reset_view)
        self.plot.box.sigResized.connect(self.refresh)

    def show_setup(self) -> None:
        super().show_setup()
        self.plot.show_landscape(None)

    def show_run(self, run: Snapshot | None) -> None:
        plot = self.plot
        self._set_titles()
        if run is None:
            plot.show_landscape(None)
            plot.show_marks(None, [])
        else:
            marks, other_paths = self.marks_of(run), self.other_paths()
            earlier, view = self.view, self.fit_view(marks, other_paths)
            if not self.keeps_view and (view != earlier or self._size != plot.box.size()):
                self._size = plot.box.size()
                plot.box.setRange(xRange=view[0], yRange=view[1], padding=0)
            plot.show_marks(marks, other_paths)
            weight_slice = self.slice_through(run, plot.spans)
            plot.show_landscape(self._landscapes.result(self.subject, weight_slice))
            self.legend.show_entries(marks.legend_entries(with_arrow=True))
            n_rows = plot.landscape.n_rows if plot.landscape else 0
            self.explain(self.describe(marks, n_rows, "these two"), "Click to start there.")
        self.whole.setVisible(self.keeps_view)

    def _set_titles(self) -> None:
        """Title the axes, without the unit on a y axis that is too short for it."""
        unit = "standardised" if self.session.problem.scaled else "unscaled"
        x, y = (f"{shortened(title, 40)} ({unit})" for title in self.titles)
        fits = self.fontMetrics().horizontalAdvance(y) < self.plot.height() - 30
        self.plot.set_titles(x, y if fits else shortened(self.titles[1], 20))

    def _start_at(self, x: float, y: float) -> None:
        if run := self.session.snapshot:
            theta = self.slice_through(run, self.plot.spans).start_at(run, x, y)
            self.keeps_view |= self.close_up.isChecked()  # or it would close in on the one point
            self._clicked_theta = theta
            self.editor.set_weights(theta)

    def _undo_click_and_reframe(self) -> None:
        """Handle a double click, whose first click has already set new initial weights."""
        if self._clicked_theta is not None and self.session.setup.start is self._clicked_theta:
            self.editor.undo()
        self.reset_view()

    def _moved(self) -> None:
        self.keeps_view = True
        self.refresh()
