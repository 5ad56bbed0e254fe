"""The lines that a model, and those it is compared with, make on a plane."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from PySide6.QtGui import QColor, QPainter

from logreg_core.analysis.boundary import boundary
from logreg_core.analysis.metrics import Evaluation
from logreg_core.analysis.model import Model
from logreg_core.analysis.plane import Plane, Span
from logreg_core.arrays import Matrix
from logreg_core.live.takes import Pin
from logreg_core.training.optimum import Optimum

from ..markers import colour_of, ghost_colour
from ..theme import theme
from .canvas import PlotCanvas
from .drawing import LabelPlacer, dashed, draw_line, draw_segments, faded

NO_SEGMENTS: Matrix = np.empty((0, 2, 2))
_MOST_OWN_LINES = 12


class Ghost(NamedTuple):
    name: str
    colour: int
    model: Model

    @classmethod
    def of(cls, pin: Pin) -> Self:
        return cls(pin.name, pin.colour, pin.progress.evaluation.model)


class ModelLayers(NamedTuple):
    """What a boundary plot is to show of the models."""

    evaluation: Evaluation | None = None
    optimum: Optimum | None = None
    slice_values: Mapping[int, float] = {}
    ghosts: tuple[Ghost, ...] = ()
    own_lines: bool = False

    @property
    def model(self) -> Model | None:
        return (
            replace(self.evaluation.model, slice_values=self.slice_values)
            if self.evaluation
            else None
        )


@dataclass(frozen=True, eq=False)
class BoundaryLines:
    boundary: Matrix = field(default_factory=NO_SEGMENTS.copy)
    best: Matrix = field(default_factory=NO_SEGMENTS.copy)  # the optimum's
    own: Mapping[int, Matrix] = field(default_factory=dict)  # by the level of each class
    ghosts: Mapping[Ghost, Matrix] = field(default_factory=dict)
    curve: Matrix | None = None  # with one feature, the probability as (points, xy)
    threshold: float = 0.5


def trace_boundaries(
    plane: Plane, layers: ModelLayers, x: Span, y: Span, cells: int
) -> BoundaryLines:
    def lines(model: Model) -> Matrix:
        return NO_SEGMENTS if model.is_blank else boundary(plane, model, x, y, cells)

    ghosts = {
        each: lines(replace(each.model, slice_values=layers.slice_values)) for each in layers.ghosts
    }
    model, optimum = layers.model, layers.optimum
    if model is None:
        return BoundaryLines(ghosts=ghosts)
    best, own, curve = NO_SEGMENTS, {}, None
    if optimum and optimum.attained.any() and not model.is_blank:
        best = lines(replace(model, theta=optimum.in_place_of(model.theta)))
    if layers.own_lines and plane.problem.n_models > 1:
        levels = plane.problem.classes.levels[:_MOST_OWN_LINES]
        own = {level: lines(model.binary_model(n)) for n, level in enumerate(levels)}
    if plane.is_sigmoid:
        across = plane.x.corners(x, 300)
        curve = np.column_stack(
            (across, model.probabilities(plane.scores(model, across, across))[1])
        )
        curve = curve[np.isfinite(curve[:, 1])]
    return BoundaryLines(lines(model), best, own, ghosts, curve, model.threshold)


def draw_boundary_lines(
    painter: QPainter, canvas: PlotCanvas, boundary_lines: BoundaryLines, width: float
) -> None:
    def pixels(segments: Matrix) -> Matrix:
        return canvas.to_pixels(segments[..., 0], segments[..., 1])

    for ghost, segments in boundary_lines.ghosts.items():
        draw_segments(painter, pixels(segments), faded(ghost_colour(ghost.colour), 0.75), 1.4)
    if len(boundary_lines.best):
        draw_segments(painter, dashed(pixels(boundary_lines.best)), QColor(theme().muted), 1.4)
    for level, segments in boundary_lines.own.items():
        draw_segments(painter, pixels(segments), colour_of(level), 2)
    if boundary_lines.curve is not None:
        level_line = np.column_stack((canvas.spans[0], (boundary_lines.threshold,) * 2))[None]
        draw_segments(painter, dashed(pixels(level_line), 2), QColor(theme().muted), 1)
        draw_line(painter, pixels(boundary_lines.curve), QColor(theme().accent), 2.5)
    draw_segments(painter, pixels(boundary_lines.boundary), QColor(theme().text), width)
    tags = LabelPlacer(painter, canvas.box.rect())
    for ghost, segments in boundary_lines.ghosts.items():
        if len(ends := pixels(segments).reshape(-1, 2)):
            tags.write(ghost.name, ends[ends[:, 0].argmax()], ghost_colour(ghost.colour))
