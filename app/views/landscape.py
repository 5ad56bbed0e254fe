"""The Landscape tab: contours of the cost over two weights, with the paths that runs have taken."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPolygonF

from logreg_core.arrays import Matrix, Vector
from logreg_core.formatting import counted, short_number, shortened, subscript
from logreg_core.plotting import (
    Landscape,
    Span,
    WeightSlice,
    compute_landscape,
    default_weight_pair,
    gradient_arrow,
    negative_gradient,
    view_around,
)
from logreg_core.training import Snapshot

from ..controls.selection import ModelChoice
from ..state.editing import EditController
from ..state.jobs import LatestResult
from ..view import PlotView
from ..widgets.basic import button, combo, label
from ..widgets.canvas import PlotCanvas, TickAxis
from ..widgets.drawing import (
    LabelPlacer,
    draw_line,
    draw_markers,
    draw_segments,
    faded,
    ghost_colour,
    thinned,
    tint_picture,
)
from ..widgets.figure import LegendEntry
from ..widgets.layouts import Part, hidden_when_presenting, row
from ..widgets.theme import theme

_ARROW_LENGTH, _ARROW_HEAD, _MARKER_RADIUS = 48, 12, 7  # pixels
_MAX_DOTS = 200
_FIXED_AT = ("at this step", "at the optimum")


class WeightPath(NamedTuple):
    """The path of two weights in a pinned run, or in the current run beyond a rewind."""

    points: Matrix
    colour: QColor
    name: str = ""


class RunMarkers(NamedTuple):
    """What the landscape plot draws of the current run: its path, gradient, cost and optimum."""

    path: Matrix
    level: int
    arrow: Vector  # along −∇J, with a length from 0 to 1
    cost: float
    optimum: Vector | None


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
        contours = [
            (cost, [self.to_pixels(*line.T) for line in lines])
            for cost, lines in landscape.contours
        ]
        for _, lines in contours:
            for line in lines:
                draw_line(painter, line, faded(theme().text, 0.3), 1)
        labels = LabelPlacer(painter, self.box.rect())
        target = 0.2 * self.box.width(), 0.85 * self.box.height()  # labels go near here
        for cost, lines in contours[::-2]:
            points = max(lines, key=len, default=np.zeros((1, 2)))
            if np.ptp(points, axis=0).min() > 70:  # the innermost have no room
                nearest = points[np.abs(points - target).sum(axis=1).argmin()]
                labels.write(short_number(cost), nearest - (12, 0), theme().muted, must=False)

    def _draw_paths(self, painter: QPainter) -> None:
        for points, colour, _ in self.other_paths:
            draw_line(painter, thinned(self.to_pixels(*points.T)), colour, 1.4)
        if (marks := self.marks) is None:
            return
        path, labels = self.to_pixels(*marks.path.T), LabelPlacer(painter, self.box.rect())
        if marks.optimum is not None:
            best = self.to_pixels(*marks.optimum[:, None])
            draw_markers(painter, best, 0, "cross", 10)
            if not self.box.rect().contains(*best[0]):
                self._label_distant_optimum(labels, best[0])
        draw_line(painter, thinned(path), QColor(theme().text), 1.6)
        self._draw_steps(painter, path[:_MAX_DOTS])
        if self.box.rect().contains(*path[-1]):
            labels.write(f"J = {marks.cost:.4g}", path[-1] + (11, 15), theme().text)
        for points, colour, name in self.other_paths:
            if name:
                labels.write(name, self.to_pixels(*points[-1]) + (5, 0), colour)
        self._draw_arrow(painter, path[-1], marks.arrow * (1, -1))
        draw_markers(painter, path[:1], marks.level, "hollow", 11)
        draw_markers(painter, path[-1:], marks.level, "solid", 2 * _MARKER_RADIUS)

    def _label_distant_optimum(self, labels: LabelPlacer, optimum: Vector) -> None:
        """Write an arrow at the edge of the plot, towards an optimum that is out of view."""
        middle = np.array(self.box.rect().center().toTuple())
        direction = optimum - middle
        arrow = "→↘↓↙←↖↑↗"[round(np.arctan2(direction[1], direction[0]) / (np.pi / 4)) % 8]
        edge = middle + direction / np.abs(direction / middle).max()
        labels.write(f"optimum {arrow}", edge, theme().text)

    def _draw_steps(self, painter: QPainter, path: Matrix) -> None:
        """A dot for each step, while they are far enough apart to count."""
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme().text))
        for x, y in path[1:][np.hypot(*np.diff(path, axis=0).T) > 6].tolist():
            painter.drawEllipse(QPointF(x, y), 2.4, 2.4)

    def _draw_arrow(self, painter: QPainter, start: Vector, arrow: Vector) -> None:
        if (length := _ARROW_LENGTH * np.hypot(*arrow)) < 2:
            return
        along, colour = _ARROW_LENGTH * arrow / length, QColor(theme().danger)
        tip, head = start + (_MARKER_RADIUS + length) * along, min(_ARROW_HEAD, length) * along
        half_width = head[::-1] * (0.42, -0.42)
        draw_segments(painter, np.array([[start, tip - 0.75 * head]]), colour, 2.2)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        corners = tip, tip - head + half_width, tip - head - half_width
        painter.drawPolygon(QPolygonF([QPointF(*each) for each in corners]))


class LandscapeView(PlotView):
    """The Landscape tab: the contour plot, where a click sets the initial weights."""

    def __init__(self, editor: EditController) -> None:
        super().__init__(session := editor.session)
        self.editor, self.plot = editor, LandscapePlot()
        self.axes = [
            combo(f"Weight on the {name} axis", "Which weight to vary", partial(self._set_axis, n))
            for n, name in enumerate("xy")
        ]
        self.other_weights = combo(
            "Other weights", "Where the weights that are off the axes are fixed", self.reframe
        )
        self.other_weights.addItems([f"others {each}" for each in _FIXED_AT])
        self.other_weights.setMinimumContentsLength(15)
        self.close_up = self.switch(
            "close-up", "Close-up of the path", "Frame the path so far, without the optimum"
        )
        self.close_up.clicked.connect(self.reframe)
        self.whole = button("Show all", "Undo zooming and panning", self.reframe, "link")
        self._terms = (0, 0)
        self._term_names: tuple[str, ...] = ()
        self._fitted: tuple[object, tuple[Span, Span]] | None = None
        self._size = self.plot.box.size()
        self._was_scaled = True
        self._clicked_theta: Matrix | None = None
        self._is_moved = False  # by the user, whose view then stays
        self._landscapes: LatestResult[WeightSlice, Landscape] = LatestResult(
            session.jobs,
            lambda weight_slice, on_progress: compute_landscape(
                weight_slice, lambda: on_progress(0)
            ),
            self.refresh,
        )
        x, y = (
            row(label(name, muted=True), box, wide=1, spacing=5)
            for name, box in zip("xy", self.axes, strict=True)
        )
        choices = row(ModelChoice(session, "Landscape of"), x, y, margins=(8, 0, 0, 0))
        for box in (*self.axes, self.other_weights):
            box.setMinimumWidth(60)
        top: list[Part] = [self.whole, self.close_up, self.other_weights]
        self.lay_out(top, hidden_when_presenting(choices), self.plot, tall=1)
        self.plot.clicked.connect(self._start_at)
        self.plot.double_clicked.connect(self._undo_click_and_reframe)
        self.plot.moved.connect(self._moved)
        self.plot.reset_requested.connect(self.reframe)
        self.plot.box.sigResized.connect(self.refresh)

    def show_setup(self) -> None:
        problem = self.session.problem
        if problem.term_names != self._term_names:
            self._term_names = problem.term_names
            self._terms = default_weight_pair(self.session.plane)
        if problem.scaled != self._was_scaled:
            self._was_scaled = problem.scaled
            # Unscaled, the path zigzags over a tiny part of the distance to the optimum.
            self.close_up.setChecked(not problem.scaled)
        for box, term in zip(self.axes, self._terms, strict=True):
            box.clear()
            box.addItems([f"θ{subscript(n)} {name}" for n, name in enumerate(problem.term_names)])
            box.setCurrentIndex(term)
        self.other_weights.setVisible(self._n_other_weights > 0)
        unit = "standardised" if problem.scaled else "unscaled"
        titles = [f"{shortened(box.currentText(), 40)} ({unit})" for box in self.axes]
        self.plot.set_titles(*titles)
        self.plot.show_landscape(None)

    def show_frame(self) -> None:
        session, plot = self.session, self.plot
        self.whole.setVisible(self._is_moved)
        if session.frame is None or len(self._term_names) < 2:
            plot.show_landscape(None)
            plot.show_marks(None, [])
            self.explain("There is no landscape until there are two weights and a run.")
            return
        main, problem, model = session.frame.main, session.problem, session.selection.model
        run, weights, best = main.snapshot, list(self._weight_indices), self._optimum
        other_paths = [
            WeightPath(pin.snapshot.path(model, weights), ghost_colour(pin.colour), pin.name)
            for pin in session.pins.ghosts(lambda alike: alike.weights)
        ]
        if main.furthest is not run:
            rewound = main.furthest.path(model, weights)
            other_paths.append(WeightPath(rewound, faded(theme().text, 0.3)))
        level = problem.classes.levels[problem.classes.positives[session.selection.score]]
        marks = RunMarkers(
            run.path(model, weights),
            level,
            gradient_arrow(negative_gradient(run, model)[weights], problem.max_curvature),
            run.costs[model],
            None if best is None else best[weights],
        )
        self._fit_view(marks, other_paths)
        plot.show_marks(marks, other_paths)
        subject = problem, model, self._weight_indices
        plot.show_landscape(self._landscapes.result(subject, self._slice_through(run)))
        self._explain(marks)

    def reframe(self, *_: object) -> None:
        """Undo zooming and panning, and fit the view to the paths again."""
        self._fitted, self._is_moved = None, False
        self.refresh()

    @property
    def _n_other_weights(self) -> int:
        return self.session.problem.weights_per_model - 2

    @property
    def _weight_indices(self) -> tuple[int, int]:
        """The indices of the two plotted weights among all of the model's weights."""
        is_joint, score = self.session.problem.family.is_joint, self.session.selection.score
        first = score * len(self._term_names) if is_joint else 0
        return first + self._terms[0], first + self._terms[1]

    @property
    def _optimum(self) -> Vector | None:
        optimum = self.session.optimum
        return optimum.weights_of(self.session.selection.model) if optimum else None

    @property
    def _is_fixed_at_optimum(self) -> bool:
        return self.other_weights.currentIndex() == 1 and self._optimum is not None

    def _slice_through(self, run: Snapshot) -> WeightSlice:
        """The plane of the two plotted weights, with the others fixed where the user chose."""
        model, best = self.session.selection.model, self._optimum
        fixed = best if self._is_fixed_at_optimum and best is not None else run.weights_of(model)
        return WeightSlice.through(fixed, run.problem, model, self._weight_indices, self.plot.spans)

    def _fit_view(self, marks: RunMarkers, other_paths: list[WeightPath]) -> None:
        """Fit the view to the paths. It grows in jumps, when a path would leave it."""
        problem, box = self.session.problem, self.plot.box
        subject = problem.terms, self.session.selection.score, self._terms
        if self._fitted and self._fitted[0] != subject:
            self._fitted, self._is_moved = None, False
        if self._is_moved:
            return
        points: list[Matrix] = [marks.path]
        if not self.close_up.isChecked():
            points += [each.points for each in other_paths if not each.name]
            if marks.optimum is not None:
                points.append(marks.optimum[None])
            # Including a run that has diverged would shrink the other paths to a dot.
            furthest = 2.5 * np.abs(np.vstack(points)).max()
            points += [each.points for each in other_paths if np.abs(each.points).max() <= furthest]
        earlier = self._fitted[1] if self._fitted else None
        view = view_around(np.vstack(points), problem.max_curvature, earlier)
        if view != earlier or self._size != box.size():
            self._fitted, self._size = (subject, view), box.size()
            box.setRange(xRange=view[0], yRange=view[1], padding=0)

    def _explain(self, marks: RunMarkers) -> None:
        entries = [
            LegendEntry("start", marks.level, "hollow"),
            LegendEntry("now", marks.level, "solid"),
            LegendEntry("−∇J", 0, "arrow"),
        ]
        if marks.optimum is not None:
            entries.append(LegendEntry("optimum", 0, "cross"))
        self.legend.show_entries(entries)
        sentences = ["The cost over the model's two weights."]
        if others := self._n_other_weights:
            which = "the third weight" if others == 1 else f"{others:,} other weights"
            where = _FIXED_AT[self._is_fixed_at_optimum]
            sentences = [f"The cost with {which} fixed {where}."]
            sentences.append("The path is projected onto these two.")
        optimum, landscape = self.session.optimum, self.plot.landscape
        if optimum and optimum.separable[self.session.selection.model]:
            sentences.append("It has no minimum.")
        if landscape and landscape.n_rows < landscape.weight_slice.problem.train.n_rows:
            sentences.append(f"Contours are from a sample of {counted(landscape.n_rows, 'row')}.")
        self.explain(" ".join(sentences), "Click to start there.")

    def _set_axis(self, axis: int, term: int) -> None:
        terms = list(self._terms)
        if term == terms[1 - axis]:
            terms[1 - axis] = terms[axis]
        terms[axis] = term
        self._terms = terms[0], terms[1]
        self.show_setup()
        self.show_frame()

    def _start_at(self, x: float, y: float) -> None:
        if run := self.session.snapshot:
            theta = self._slice_through(run).start_at(run, x, y)
            self._is_moved |= self.close_up.isChecked()  # or it would close in on the one point
            self._clicked_theta = theta
            self.editor.set_weights(theta)

    def _undo_click_and_reframe(self) -> None:
        """Handle a double click, whose first click has already set new initial weights."""
        if self._clicked_theta is not None and self.session.setup.start is self._clicked_theta:
            self.editor.undo()
        self.reframe()

    def _moved(self) -> None:
        self._is_moved = True
        self.refresh()
