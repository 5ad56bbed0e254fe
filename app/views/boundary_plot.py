"""A plot of two features, with the rows, the decision regions and the decision boundaries."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.formatting import shortened
from logreg_core.model import Evaluation, Model
from logreg_core.plotting import (
    MAX_POINTS,
    Plane,
    Span,
    VisiblePoints,
    boundary_segments,
    point_tooltip,
    row_tooltip,
    score_slopes,
    shading,
    visible_points_in,
)
from logreg_core.project import Pin
from logreg_core.training import Optimum

from ..state.jobs import BackgroundJobs
from ..widgets.canvas import PlotCanvas, TickAxis
from ..widgets.drawing import (
    LabelPlacer,
    colour_of,
    dashed,
    density_picture,
    draw_arrow,
    draw_line,
    draw_markers,
    draw_misclassified,
    draw_rows,
    draw_segments,
    draw_shading,
    faded,
    nearest,
    run_colour,
    shading_picture,
)
from ..widgets.theme import theme

_NO_SEGMENTS: Matrix = np.empty((0, 2, 2))
_NO_ROWS = np.empty(0, int)
_MAX_OWN_LINES = 12
_CONTOUR_PROBABILITIES = 0.1, 0.9
_ARROW_SCALE, _LONGEST_ARROW = 3, 90  # pixels for each unit of score across the plot, and in all


class ComparedModel(NamedTuple):
    """A pinned or racing run's model, whose boundary is drawn for comparison."""

    name: str
    colour: int
    model: Model

    @classmethod
    def of(cls, pin: Pin) -> Self:
        return cls(pin.name, pin.colour, pin.evaluation.model)


class ModelLayers(NamedTuple):
    """The models that a boundary plot draws, and the slice at which it draws them."""

    evaluation: Evaluation | None = None
    optimum: Optimum | None = None
    slice_values: Mapping[int, float] = {}
    compared: tuple[ComparedModel, ...] = ()
    own_lines: bool = False  # whether to draw each class's own boundary against the rest

    @property
    def model(self) -> Model | None:
        """The current model, with the features that are off the axes fixed at the slice."""
        evaluation = self.evaluation
        return replace(evaluation.model, slice_values=self.slice_values) if evaluation else None


@dataclass(frozen=True, eq=False)
class BoundaryLines:
    """The lines of a boundary plot in data coordinates, with segments as (segments, 2, xy)."""

    boundary: Matrix = field(default_factory=_NO_SEGMENTS.copy)
    best: Matrix = field(default_factory=_NO_SEGMENTS.copy)  # the optimum's
    own: Mapping[int, Matrix] = field(default_factory=dict)  # by the level of each class
    compared: Mapping[ComparedModel, Matrix] = field(default_factory=dict)
    curve: Matrix | None = None  # with one feature, the probability as (points, xy)
    threshold: float = 0.5
    contours: Mapping[float, Matrix] = field(default_factory=dict)  # by probability
    slopes: Vector | None = None  # of a linear score, along the two axes


def trace_boundaries(
    plane: Plane, layers: ModelLayers, x: Span, y: Span, cells: int, is_annotated: bool
) -> BoundaryLines:
    """Compute every line of a boundary plot within the ranges `x` and `y`.

    `is_annotated` adds the probability contours and the weight vector of a two-class model.
    """

    def lines(model: Model) -> Matrix:
        return _NO_SEGMENTS if model.is_blank else boundary_segments(plane, model, x, y, cells)

    compared = {
        each: lines(replace(each.model, slice_values=layers.slice_values))
        for each in layers.compared
    }
    model, optimum = layers.model, layers.optimum
    if model is None:
        return BoundaryLines(compared=compared)
    best, own, curve = _NO_SEGMENTS, {}, None
    if optimum and optimum.attained.any() and not model.is_blank:
        theta = optimum.applied_to(model.theta)
        if not np.allclose(theta, model.theta, rtol=0.005, atol=0.005):  # or the two would coincide
            best = lines(replace(model, theta=theta))
    if layers.own_lines and plane.problem.n_models > 1:
        levels = plane.problem.classes.levels[:_MAX_OWN_LINES]
        own = {level: lines(model.binary_model(n)) for n, level in enumerate(levels)}
    if plane.is_sigmoid:
        across = plane.x.corners(x, 300)
        probabilities = model.probabilities(plane.scores(model, across, across))[1]
        curve = np.column_stack((across, probabilities))[np.isfinite(probabilities)]
    found = BoundaryLines(lines(model), best, own, compared, curve, model.threshold)
    if not is_annotated or len(model.theta) > 1 or any(axis.is_categorical for axis in plane.axes):
        return found
    contours = {p: lines(replace(model, threshold=p)) for p in _CONTOUR_PROBABILITIES}
    return replace(found, contours=contours, slopes=score_slopes(plane, model))


def _draw_lines(painter: QPainter, canvas: PlotCanvas, lines: BoundaryLines, width: float) -> None:
    def pixels(segments: Matrix) -> Matrix:
        return canvas.to_pixels(segments[..., 0], segments[..., 1])

    for other, segments in lines.compared.items():
        draw_segments(painter, pixels(segments), run_colour(other.colour), 1.8)
    for segments in lines.contours.values():
        draw_segments(painter, pixels(segments), faded(theme().text, 0.45), 1)
    if len(lines.best):
        draw_segments(painter, dashed(pixels(lines.best)), QColor(theme().muted), 1.4)
    for level, segments in lines.own.items():
        draw_segments(painter, pixels(segments), colour_of(level), 2)
    if lines.curve is not None:
        threshold_line = np.column_stack((canvas.spans[0], (lines.threshold,) * 2))[None]
        draw_segments(painter, dashed(pixels(threshold_line), 2), QColor(theme().muted), 1)
        draw_line(painter, pixels(lines.curve), QColor(theme().accent), 2.5)
    draw_segments(painter, pixels(lines.boundary), QColor(theme().text), width)
    labels = LabelPlacer(painter, canvas.box.rect())
    for segments in (lines.boundary, *lines.compared.values()):
        labels.avoid_segments(pixels(segments))
    for other, segments in lines.compared.items():
        if len(ends := pixels(segments).reshape(-1, 2)):
            labels.write(other.name, ends[ends[:, 0].argmax()], run_colour(other.colour))
    for probability, segments in lines.contours.items():
        if len(segments):
            at = _point_along(pixels(segments), 0.12) - (15, 0)
            labels.write(f"{probability:.0%}", at, theme().muted, must=False)
    if lines.slopes is not None and len(lines.boundary):
        start = _point_along(pixels(lines.boundary), 0.8)
        _draw_weight_vector(painter, canvas, labels, start, lines.slopes)


def _point_along(segments: Matrix, share: float) -> Vector:
    """The point of some segments that is this share of the way across or down their extent."""
    points = np.linspace(segments[:, 0], segments[:, 1], 2 + 100 // len(segments)).reshape(-1, 2)
    along = points[:, int(np.ptp(points[:, 1]) > 2 * np.ptp(points[:, 0]))]
    return np.asarray(points[np.abs(along - along.min() - share * np.ptp(along)).argmin()])


def _draw_weight_vector(
    painter: QPainter, canvas: PlotCanvas, labels: LabelPlacer, start: Vector, slopes: Vector
) -> None:
    """Draw θ as the direction in which the score rises fastest on screen, longer when steeper."""
    size = np.array(canvas.box.size().toTuple())
    rise = slopes * np.ptp(canvas.spans, axis=1) * (1, -1)  # of the score, across the plot
    if not 0 < (steepness := np.hypot(*rise)) < np.inf:
        return
    direction = rise / size / np.hypot(*(rise / size))
    tip = start + direction * min(max(_ARROW_SCALE * steepness, 12), _LONGEST_ARROW)
    draw_arrow(painter, start, tip, QColor(theme().accent))
    labels.write("θ", tip + 10 * direction - (6, 0), theme().accent)


class BoundaryPlot(PlotCanvas):
    """A plot of the rows on a plane, over a model's decision regions and boundary."""

    visible_points_changed = Signal()

    def __init__(
        self, jobs: BackgroundJobs, small: bool = False, is_annotated: bool = True
    ) -> None:
        super().__init__({"bottom": TickAxis("bottom"), "left": TickAxis("left")})
        self._jobs = jobs
        self._small, self._is_annotated = small, is_annotated and not small
        self.plane: Plane | None = None
        self.layers, self.boundary_lines = ModelLayers(), BoundaryLines()
        self.keeps_view = False  # even when the rows outgrow it, as during a drag
        self.visible_points = VisiblePoints(_NO_ROWS)
        self.misclassified: Indices = _NO_ROWS  # the visible rows that are misclassified
        self._shading = QImage()
        self._density = QImage()
        self._shading_layer = self.add_layer(self._draw_shading)
        self._row_layer = self.add_layer(self._draw_rows, cached=True)
        self.add_layer(self._draw_lines_and_rings)
        self.box.sigRangeChanged.connect(self._view_changed)

    @property
    def evaluation(self) -> Evaluation | None:
        return self.layers.evaluation

    def show_plane(self, plane: Plane | None) -> None:
        earlier, self.plane = self.plane, plane
        if plane is not earlier:
            self.layers, self.visible_points = ModelLayers(), VisiblePoints(_NO_ROWS)
        if plane is None:
            self.set_titles("", "")
            self._show_visible_points(self.visible_points)
            return
        longest = 22 if self._small else 44
        titles = [axis.column.name if self._small else axis.column.title for axis in plane.axes]
        levels = [axis.column.levels if axis.is_categorical else None for axis in plane.axes]
        if plane.is_sigmoid:
            titles[1], levels[1] = f"P({plane.problem.classes.titles[1]})", None
        self.set_titles(*(shortened(title, longest) for title in titles))
        for side, strips in zip(("bottom", "left"), levels, strict=True):
            self.axes[side].set_levels(strips)
        spans = earlier and (earlier.x.span, earlier.y.span)
        if spans != (plane.x.span, plane.y.span) and not self.keeps_view:
            self.show_everything()
        self._view_changed()

    def show_layers(self, layers: ModelLayers) -> None:
        plane, evaluation = self.plane, layers.evaluation
        if plane is None or (evaluation and evaluation.model.problem is not plane.problem):
            layers = ModelLayers()
        if layers != self.layers:
            self.layers = layers
            self._trace_model()

    def show_everything(self) -> None:
        """Zoom to the full range of both axes."""
        if self.plane is None:
            return
        limits: dict[str, float] = {}
        for name, (low, high) in (("X", self.plane.x.span), ("Y", self.plane.y.span)):
            # Zooming stops well before floating point runs out of digits.
            finest = max((high - low) * 1e-6, max(abs(low), abs(high)) * 1e-12)
            limits |= {f"min{name}Range": finest, f"max{name}Range": (high - low) * 1e3}
        self.box.setLimits(**limits)
        self.box.setRange(xRange=self.plane.x.span, yRange=self.plane.y.span, padding=0)

    def rows_near(self, pointer: QPointF) -> Indices:
        """The drawn row nearest to the pointer, and any others at the very same place."""
        rows = self.visible_points.rows
        return rows[nearest(self.pixels_of(rows), pointer)]

    def top_row(self, rows: Indices) -> Indices:
        """The first misclassified one of `rows`, or else the first, as an array of at most one."""
        misclassified = rows[np.isin(rows, self.misclassified)]
        return (misclassified if len(misclassified) else rows)[:1]

    def pixels_of(self, rows: Indices) -> Matrix:
        if self.plane is None:
            return np.empty((0, 2))
        return self.to_pixels(self.plane.x.positions[rows], self.plane.y.positions[rows])

    def readout_lines(self, pointer: QPointF) -> list[str]:
        if self.plane is None:
            return []
        model = self.layers.model
        rows = self.rows_near(pointer)
        if not len(rows):
            lines = point_tooltip(self.plane, model, *self.to_data(pointer)) if model else []
        else:
            lines = row_tooltip(self.plane, model, self.top_row(rows)[0])
            if len(rows) > 1:
                lines.append(f"and {len(rows) - 1:,} more here")
        return [shortened(line, 60) for line in lines]

    def mark_selected(self, painter: QPainter, rows: Indices) -> None:
        draw_markers(painter, self.pixels_of(rows), 0, "selected", self._marker_size)

    def draw_over_rows(self, painter: QPainter) -> None:
        """Draw what lies between the rows and the lines: here, the marks on misclassified rows."""
        if self.plane:
            rows, size = self.misclassified, self._marker_size
            draw_misclassified(painter, self.plane.problem, rows, self.pixels_of(rows), size)

    def _view_changed(self) -> None:
        if (plane := self.plane) is None:
            return
        spans, cells = self.spans, 64 if self._small else 160
        most = MAX_POINTS // 3 if self._small else MAX_POINTS
        quick = len(plane.problem.table_rows) <= 10 * MAX_POINTS
        if not quick:  # what is already drawn moves with the view until the new count is in
            self._row_layer.update()
            self._trace_model()
        self._jobs.submit(
            id(self),
            lambda _: visible_points_in(plane, *spans, cells, most),
            self._show_visible_points,
            quick=quick,
        )

    def _show_visible_points(self, visible_points: VisiblePoints) -> None:
        self.visible_points = visible_points if self.plane else VisiblePoints(_NO_ROWS)
        if self.plane and (density := visible_points.density):
            self._density = density_picture(density, self.plane.problem.classes.levels)
        self._row_layer.update()
        self._trace_model()
        self.visible_points_changed.emit()

    def _trace_model(self) -> None:
        """Recompute the lines, the shading and the misclassified rows for the current view."""
        plane, evaluation, model = self.plane, self.evaluation, self.layers.model
        self._shading, self.boundary_lines, self.misclassified = QImage(), BoundaryLines(), _NO_ROWS
        if plane:
            levels, rows = plane.problem.classes.levels, self.visible_points.rows
            cells = 40 if self._small or len(levels) > 20 else 96
            self.boundary_lines = trace_boundaries(
                plane, self.layers, *self.spans, cells, self._is_annotated
            )
            if evaluation and model and not model.is_blank:
                grid = shading(plane, model, *self.spans, cells)
                strength = 0.45 if self.visible_points.density else 1
                self._shading = shading_picture(grid, levels, strength)
                self.misclassified = rows[
                    evaluation.predicted_in(rows) != plane.problem.labels[rows]
                ]
        self._shading_layer.update()
        self.update_readout()

    @property
    def _is_crowded(self) -> bool:
        return len(self.visible_points.rows) > 600 or self.visible_points.density is not None

    @property
    def _marker_size(self) -> float:
        return (6.5 if self._small else 9.5) * (0.72 if self._is_crowded else 1)

    def _draw_markers(self, painter: QPainter, rows: Indices) -> None:
        if self.plane:
            draw_rows(painter, self.plane.problem, rows, self.pixels_of(rows), self._marker_size)

    def _draw_shading(self, painter: QPainter) -> None:
        draw_shading(painter, self.box.rect(), self._shading)

    def _draw_rows(self, painter: QPainter) -> None:
        if self.plane is None:
            return
        if density := self.visible_points.density:
            (left, bottom), (right, top) = self.to_pixels(np.array(density.x), np.array(density.y))
            painter.drawImage(QRectF(left, top, right - left, bottom - top), self._density)
        self._draw_markers(painter, self.visible_points.rows)

    def _draw_lines_and_rings(self, painter: QPainter) -> None:
        self.draw_over_rows(painter)
        _draw_lines(painter, self, self.boundary_lines, 1.4 if self._small else 2)
