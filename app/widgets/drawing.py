"""Painting in pixels: class markers, lines, labels and shaded grids."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QImage,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
)

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data import REST, Problem
from logreg_core.plotting import Density, Shading, segments_of

from .theme import Theme, theme

MarkerStyle = Literal[
    "solid", "hollow", "ring", "tight ring", "selected", "cross", "handle", "arrow"
]

# Corners, turn in degrees, outer radius, and inner radius for a star. There are 8 shapes and 11
# colours, so the first 88 classes all differ.
_SHAPES = (
    (32, 0, 0.95, None),
    (3, 0, 1.25, None),
    (4, 45, 1.2, None),
    (4, 0, 1.2, None),
    (3, 180, 1.25, None),
    (5, 0, 1.4, 0.7),
    (4, 45, 1.45, 0.6),
    (3, 90, 1.25, None),
)
_SHAPE_OF_REST = (6, 0, 1.0, None)

_MAX_OVERLAPPING_RINGS, _MAX_COMPARED_RINGS = 8, 200
_PICK_RADIUS = 9  # pixels from the pointer to a row that it points at
_HATCH_SPACING = 7  # pixels
_ARROW_HEAD = 12  # pixels
# Vertical offsets to try for a label, in lines of text, upwards first.
_LABEL_SHIFTS = [*(-n / 4 for n in range(32)), *(n / 4 for n in range(1, 32))]
_NEAR_SHIFTS = sorted((n / 2 for n in range(-6, 7)), key=abs)


def colour_of(level: int) -> QColor:
    """The theme's colour for a level of the class column, or for `REST`."""
    colours = theme().classes
    return QColor(theme().rest if level == REST else colours[level % len(colours)])


def run_colour(number: int) -> QColor:
    """The theme's colour for the pinned run with this colour number."""
    return QColor(theme().runs[number % len(theme().runs)])


def faded(colour: QColor | str, opacity: float) -> QColor:
    """A copy of the colour with this opacity, from 0 to 1."""
    colour = QColor(colour)
    colour.setAlphaF(opacity)
    return colour


def marker(level: int, look: MarkerStyle = "solid", size: float = 9, ratio: float = 2) -> QPixmap:
    """A square picture with the marker at its centre, for a screen of this pixel ratio."""
    return _marker_pixmap(level, look, size, ratio, theme())


def draw_markers(
    painter: QPainter, pixels: Matrix, level: int, look: MarkerStyle = "solid", size: float = 9
) -> None:
    """Draw a marker centred on each of `pixels`, which is (points, 2)."""
    centres = pixels[np.abs(pixels).sum(axis=1) < 1e6]
    if painter.paintEngine().type() == QPaintEngine.Type.Raster:  # stamping a picture is faster
        picture = marker(level, look, size, round(painter.deviceTransform().m11(), 2))
        for x, y in (centres - picture.deviceIndependentSize().width() / 2).tolist():
            painter.drawPixmap(QPointF(x, y), picture)
        return
    for x, y in centres.tolist():
        painter.save()
        painter.translate(x, y)
        _draw_marker(painter, level, look, size, theme())
        painter.restore()


def draw_rows(
    painter: QPainter, problem: Problem, rows: Indices, pixels: Matrix, size: float
) -> None:
    """Draw each row's class marker at its pixel, hollow for a test row."""
    labels, is_test = problem.labels[rows], rows >= problem.train.n_rows
    # The smallest class goes on top, where it cannot be buried.
    present, counts = np.unique(labels, return_counts=True)
    for label in present[np.argsort(-counts, kind="stable")]:
        level = problem.classes.levels[label]
        draw_markers(painter, pixels[(labels == label) & ~is_test], level, "solid", size)
        draw_markers(painter, pixels[(labels == label) & is_test], level, "hollow", size)


def draw_misclassified(
    painter: QPainter, problem: Problem, rows: Indices, pixels: Matrix, size: float
) -> None:
    """Draw these rows on top, in red rings. Where rings would smear, they are tight and opaque."""
    sample = pixels[:_MAX_COMPARED_RINGS] @ np.array([1, 1j])
    neighbours = (np.abs(sample[:, None] - sample) < 1.8 * size).sum(axis=1) - 1
    if np.count_nonzero(neighbours) > _MAX_OVERLAPPING_RINGS:
        draw_markers(painter, pixels, 0, "tight ring", size)
        draw_rows(painter, problem, rows, pixels, 0.8 * size)
    else:
        draw_rows(painter, problem, rows, pixels, size)
        draw_markers(painter, pixels, 0, "ring", size)


def nearest(pixels: Matrix, pointer: QPointF) -> Indices:
    """The position of the point nearest to the pointer if it is near, and of any in its place."""
    distances = np.hypot(*(pixels - pointer.toTuple()).T)
    return np.flatnonzero(distances == distances.min(initial=_PICK_RADIUS))


@lru_cache(2048)
def _marker_pixmap(
    level: int, look: MarkerStyle, size: float, ratio: float, colours: Theme
) -> QPixmap:
    """The cache behind `marker`, which has the theme as part of its key."""
    is_shape = look in ("solid", "hollow")
    side = 2 * math.ceil(size * (0.72 if is_shape else 1) + (1 if is_shape else 2))
    picture = QPixmap(round(side * ratio), round(side * ratio))
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        _draw_marker(painter, level, look, size, colours)
    return picture


def _draw_marker(
    painter: QPainter, level: int, look: MarkerStyle, size: float, colours: Theme
) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if look == "ring":
        painter.setPen(QPen(QColor(colours.danger), size / 6))
        painter.drawEllipse(QPointF(), 0.92 * size, 0.92 * size)
    elif look == "tight ring":
        painter.setPen(QPen(QColor(colours.danger), 1))
        painter.setBrush(QColor(colours.card))
        painter.drawEllipse(QPointF(), 0.64 * size, 0.64 * size)
    elif look == "selected":
        painter.setPen(QPen(QColor(colours.text), 2))
        painter.drawRoundedRect(-round(size), -round(size), 2 * round(size), 2 * round(size), 3, 3)
    elif look == "cross":
        for colour, width in ((colours.card, size / 2), (colours.text, size / 4.4)):
            painter.setPen(QPen(QColor(colour), width))
            reach = size - 2
            painter.drawLines([QLineF(-reach, 0, reach, 0), QLineF(0, -reach, 0, reach)])
    elif look == "arrow":
        painter.setPen(QPen(QColor(colours.danger), 1.8))
        ends = (-1, 0), (0.3, 0.6), (0.3, -0.6)
        painter.drawLines([QLineF(size, 0, x * size, y * size) for x, y in ends])
    elif look == "handle":
        painter.setPen(QPen(QColor(colours.accent), 3))
        painter.setBrush(QColor(colours.card))
        painter.drawEllipse(QPointF(), size - 1, size - 1)
    elif look == "hollow":
        painter.setPen(QPen(colour_of(level), size / 5.5))
        painter.setBrush(QColor(colours.card))
        painter.drawPath(_outline(level, size * 0.42))
    else:
        outline = _outline(level, size * 0.47)
        painter.strokePath(outline, QPen(QColor(colours.card), size / 6))
        painter.fillPath(outline, colour_of(level))


def _outline(level: int, radius: float) -> QPainterPath:
    corners, turn, outer, inner = _SHAPE_OF_REST if level == REST else _SHAPES[level % len(_SHAPES)]
    radii = [outer] * corners if inner is None else [outer, inner] * corners
    points = []
    for n, scale in enumerate(radii):
        angle = math.radians(turn + 360 * n / len(radii))
        points.append(QPointF(math.sin(angle), -math.cos(angle)) * radius * scale)
    path = QPainterPath()
    path.addPolygon(QPolygonF(points))
    path.closeSubpath()
    return path


def draw_segments(painter: QPainter, pixels: Matrix, colour: QColor, width: float) -> None:
    """Draw line segments, (segments, 2, 2), which in Qt is far faster than one wide path."""
    width *= theme().boldness
    painter.setPen(QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.SquareCap))
    painter.drawLines([QLineF(*ends) for ends in pixels.reshape(-1, 4).tolist()])


def dashed(pixels: Matrix, dash: float = 6) -> Matrix:
    """Cut segments, (segments, 2, 2), into dashes. A dashed pen would restart on each one."""
    start, reach = pixels[:, 0], pixels[:, 1] - pixels[:, 0]
    each, along = np.arange(len(pixels)), np.abs(reach).argmax(axis=1)
    origin, run = start[each, along] / (2 * dash), reach[each, along] / (2 * dash)
    # The dashes are where the coordinate that changes most is in the first half of a period.
    first = np.floor(np.minimum(origin, origin + run))
    counts = (np.floor(np.maximum(origin, origin + run)) - first + 1).astype(int) * (run != 0)
    owner = np.repeat(each, counts)
    period = first[owner] + np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)
    shares = np.clip((period[:, None] + (0, 0.5) - origin[owner, None]) / run[owner, None], 0, 1)
    dashes: Matrix = start[owner, None] + shares[..., None] * reach[owner, None]
    return dashes[np.flatnonzero(shares[:, 0] != shares[:, 1])]


def draw_line(painter: QPainter, points: Matrix, colour: QColor, width: float) -> None:
    """Draw a polyline through `points`, which is (points, 2)."""
    if width > 1:
        draw_segments(painter, segments_of(points), colour, width)
    else:
        painter.strokePath(pg.arrayToQPath(*points.T, finiteCheck=False), QPen(colour, width))


def draw_arrow(painter: QPainter, start: Vector, tip: Vector, colour: QColor) -> None:
    """Draw an arrow between two pixels."""
    length = np.hypot(*(tip - start))
    head = (tip - start) * min(_ARROW_HEAD / length, 1)
    half_width = head[::-1] * (0.42, -0.42)
    draw_segments(painter, np.array([[start, tip - 0.75 * head]]), colour, 2.2)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    corners = tip, tip - head + half_width, tip - head - half_width
    painter.drawPolygon(QPolygonF([QPointF(*each) for each in corners]))


def thinned(points: Matrix) -> Matrix:
    """A polyline's pixels, (points, 2), without those in the same 2 × 2 cell as the next."""
    cells = points // 2
    is_last_in_cell = np.append(np.diff(cells, axis=0).any(axis=1), True)
    kept: Matrix = points[is_last_in_cell | (np.arange(len(points)) == 0)]
    return kept


class LabelPlacer:
    """Draws short labels inside an area, off each other and, where it can, off given lines."""

    def __init__(self, painter: QPainter, area: QRectF) -> None:
        self._painter, self._area = painter, area
        self._occupied: list[QRectF] = []
        self._obstacles: Matrix = np.empty((0, 2))

    def avoid_segments(self, pixels: Matrix) -> None:
        """Keep later labels off these segments, (segments, 2, 2)."""
        start, reach = pixels[:, 0], pixels[:, 1] - pixels[:, 0]
        counts = 1 + np.minimum(np.abs(reach).max(axis=1, initial=0) // 6, 300).astype(int)
        owner = np.repeat(np.arange(len(pixels)), counts)
        along = (np.arange(len(owner)) - np.repeat(counts.cumsum() - counts, counts)) / counts[
            owner
        ]
        self._obstacles = np.vstack((self._obstacles, start[owner] + along[:, None] * reach[owner]))

    def avoid_line(self, points: Matrix) -> None:
        """Keep later labels off a polyline, (points, 2)."""
        self.avoid_segments(segments_of(points))

    def avoid_markers(self, pixels: Matrix) -> None:
        """Keep later labels off the markers at these pixels, (points, 2)."""
        corners = pixels[:, None] + np.array([(-6, -6), (6, -6), (-6, 6), (6, 6)])
        self._obstacles = np.vstack((self._obstacles, corners.reshape(-1, 2)))

    def write_on_one(self, text: str, points: Matrix, colour: QColor | str) -> None:
        """Centre a label on the first of some points that is clear, if any is."""
        count = len(self._occupied)
        for at in points - (self._painter.fontMetrics().horizontalAdvance(text) / 2, 0):
            if len(self._occupied) == count and self._area.contains(*at):
                self.write(text, at, colour, must=False)

    def write_all(self, tags: Iterable[tuple[str, Matrix, QColor | str]]) -> None:
        """Draw (text, point, colour) labels from the lowest up, so any that move stay in order."""
        distinct = {(text, *at.round()): (text, at, colour) for text, at, colour in tags}
        for tag in sorted(distinct.values(), key=lambda each: -each[1][1]):
            self.write(*tag)

    def write(self, text: str, at: Matrix, colour: QColor | str, must: bool = True) -> None:
        """Draw a label right of a point. If that is taken, move it if `must`, or else skip it."""
        painter, metrics, area = self._painter, self._painter.fontMetrics(), self._area
        wanted = QRectF(0, 0, metrics.horizontalAdvance(text) + 4, metrics.height() - 2)
        wanted.moveCenter(QPointF(at[0] + wanted.width() / 2, at[1]))
        wanted.moveLeft(max(area.left(), min(wanted.left(), area.right() - wanted.width())))
        wanted.moveTop(max(area.top(), min(wanted.top(), area.bottom() - wanted.height())))
        place = next(self._free_places(wanted, must), None)
        if place is None:
            return
        painter.fillRect(place.adjusted(0, 1, 0, -1), faded(theme().card, 0.85))
        painter.setPen(QColor(colour))
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
        if abs(place.top() - wanted.top()) > place.height() / 2 and area.contains(*at):
            side = place.left() if place.left() >= wanted.left() else place.right()
            painter.setPen(QPen(faded(colour, 0.6), 1))
            painter.drawLine(QLineF(at[0] - 4, at[1], side, place.center().y()))
        self._occupied.append(place)

    def _free_places(self, wanted: QRectF, may_move: bool) -> Iterator[QRectF]:
        """Places that no label has: first those nearby that no line crosses, and then any."""
        height, left = wanted.height(), -wanted.width() - 14
        near = [(x, y) for x in (0, left) for y in _NEAR_SHIFTS] if may_move else [(0, 0)]
        far = [(0, y) for y in _LABEL_SHIFTS] if may_move else []
        for n, (x, y) in enumerate([*near, *far]):
            place = wanted.translated(x, y * height)
            if self._area.contains(place) and not any(map(place.intersects, self._occupied)):
                distances = np.abs(self._obstacles - place.center().toTuple())
                if n >= len(near) or not (distances < (place.width() / 2, height / 2)).all(1).any():
                    yield place


def shading_picture(shading: Shading, levels: Sequence[int], strength: float = 1) -> QImage:
    """An image of the predicted class's colour, fading towards the decision boundary."""
    opacity = strength * theme().region_opacity * (0.18 + 0.82 * shading.margin)
    return _rgba_image(_rgb(map(colour_of, levels))[shading.predicted], opacity)


def draw_shading(painter: QPainter, area: QRectF, picture: QImage) -> None:
    """Draw the decision regions. On a dark theme they are hatched, as a dim yellow looks brown."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(area, picture)
    if theme().hatches_regions and not picture.isNull():
        painter.fillRect(area, _hatching_mask(theme().card))
    painter.restore()


@cache
def _hatching_mask(colour: str) -> QBrush:
    """A brush that nearly hides what is under it, except along thin diagonal lines."""
    steps = np.arange(_HATCH_SPACING)
    is_line = (steps[:, None] - steps) % _HATCH_SPACING == 0
    return QBrush(_rgba_image(_rgb([QColor(colour)]), np.where(is_line, 0, 0.92)))


def density_picture(density: Density, levels: Sequence[int]) -> QImage:
    """An image of the rows' density, which mixes the class colours in each cell."""
    opacity = np.where(density.strength > 0, 0.4 + 0.6 * density.strength, 0)
    return _rgba_image(density.shares @ _rgb(map(colour_of, levels)), opacity)


def tint_picture(depth: Matrix, colour: QColor, strongest: float) -> QImage:
    """An image of one colour, whose opacity is `strongest` · depth^1.5."""
    rgb = np.array([colour.red(), colour.green(), colour.blue()], float)
    return _rgba_image(rgb, strongest * depth**1.5)


def _rgb(colours: Iterable[QColor]) -> Matrix:
    return np.array([(each.red(), each.green(), each.blue()) for each in colours], float)


def _rgba_image(colours: Matrix, opacity: Matrix) -> QImage:
    height, width = opacity.shape
    pixels = np.empty((height, width, 4), np.uint8)
    pixels[::-1, :, :3] = colours  # an image's first row is its top one
    pixels[::-1, :, 3] = 255 * opacity
    image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
