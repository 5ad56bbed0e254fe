"""A parallel projection of a 3D plot, and its axes.

Points are (..., xyz) in the unit cube, whose sides stand for the ranges of the three axes.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.formatting import shortened
from logreg_core.plotting.axes import Span, Ticks, even_ticks
from logreg_core.plotting.canvas import BORDER, GRID, MUTED, TEXT, Box, Canvas

_ELEVATIONS = 8.0, 80.0  # always from above, so that of two points in line the higher is nearer
_HEIGHT = 0.85  # of the box, as a share of the side of its floor
_STRETCHES = 0.7, 1.7  # the least and greatest ratio of the horizontal scale to the vertical
_TICK, _GAP = 4, 3  # pixels
_FLOOR = np.array([(0.0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])  # anticlockwise from above
_UP = np.array([0.0, 0, 1])


@dataclass(frozen=True)
class Camera:
    """A direction of view, in degrees. At azimuth 0, x runs to the right and y runs away."""

    azimuth: float = 35.0
    elevation: float = 26.0

    @classmethod
    def showing(cls, direction: Vector, angle: float, elevation: float, margin: float = 25) -> Self:
        """Return a view with an xy direction at `angle` from the right.

        It is then turned, if need be, to look at least `margin` degrees away from each axis.
        """
        azimuth = math.degrees(math.atan2(direction[1], direction[0])) - angle
        quarters, rest = divmod(azimuth if math.isfinite(azimuth) else 0, 90)
        return cls((90 * quarters + min(max(rest, margin), 90 - margin)) % 360, elevation)

    def turned(self, azimuth: float, elevation: float) -> "Camera":
        lowest, highest = _ELEVATIONS
        raised = min(max(self.elevation + elevation, lowest), highest)
        return Camera((self.azimuth + azimuth) % 360, raised)

    @property
    def basis(self) -> Matrix:
        """(3, xyz): the directions right, down and towards the viewer, in the unit cube."""
        turn, tilt = math.radians(self.azimuth), math.radians(self.elevation)
        right = np.array([math.cos(turn), math.sin(turn), 0])
        near = np.array([math.sin(turn), -math.cos(turn), 0])
        down = math.sin(tilt) * near - _HEIGHT * math.cos(tilt) * _UP
        return np.array([right, down, math.cos(tilt) * near + math.sin(tilt) / _HEIGHT * _UP])


class Projection(NamedTuple):
    """A map from the unit cube to pixels."""

    matrix: Matrix  # (xyz, 2)
    offset: Vector

    @classmethod
    def filling(cls, box: Box, camera: Camera) -> Self:
        """Fit the cube into a box, at a scale that is the same for every azimuth."""
        tilt = math.radians(camera.elevation)
        across = max(box.width, 1) / math.sqrt(2)
        down = max(box.height, 1) / (math.sqrt(2) * math.sin(tilt) + _HEIGHT * math.cos(tilt))
        scales = min(across, _STRETCHES[1] * down), min(down, across / _STRETCHES[0])
        matrix = camera.basis[:2].T * scales
        return cls(matrix, box.centre - matrix.sum(axis=0) / 2)

    def pixels(self, points: Matrix) -> Matrix:
        return points @ self.matrix + self.offset


class Axis3D(NamedTuple):
    """One axis of a 3D plot. One with no title has no ticks either."""

    title: str
    span: Span
    levels: tuple[str, ...] = ()  # of a category, which lie at 0, 1, 2…

    def ticks(self, most: float) -> Ticks:
        """Return labelled ticks, at positions from 0 to 1."""
        low, high = self.span
        named = [(float(n), shortened(name, 10)) for n, name in enumerate(self.levels)]
        ticks = named[:: 1 + len(named) // 9] or even_ticks(low, high, most)
        return [((at - low) / (high - low), text) for at, text in ticks if self.title]


def draw_axes(
    canvas: Canvas, box: Box, camera: Camera, axes: tuple[Axis3D, Axis3D, Axis3D]
) -> tuple[Projection, list[Box]]:
    """Draw the floor, walls, ticks and titles. Return the projection and each label's box."""
    line = canvas.line_height
    most = min(max(min(box.width, 1.4 * box.height) / 55, 4), 7)
    ticks = [axis.ticks(most) for axis in axes]
    widths = [max((canvas.text_width(text) for _, text in each), default=0) for each in ticks]
    side = max(widths[:2]) + _TICK + _GAP
    inside = Box(
        box.left + line + _GAP + max(widths[2] + _TICK + _GAP, 0.6 * side),
        box.top + line / 2,
        box.right - 0.6 * side,
        box.bottom - 2 * line - _TICK,
    )
    projection = Projection.filling(inside, camera)
    # From the leftmost corner, the floor runs to the nearest, the rightmost and the furthest.
    floor = np.roll(_FLOOR, -int(camera.azimuth // 90), axis=0)
    _draw_walls(canvas, projection, floor, ticks)

    labels = _Labels(canvas, box, projection)
    labels.write_ticks(floor[0], _UP, np.array([-1.0, 0]), ticks[2])
    title = canvas.elided(axes[2].title, box.height)
    x, y = projection.pixels(floor[0] + _UP / 2).tolist()
    x, half = x - widths[2] - _TICK - 2 * _GAP, canvas.text_width(title) / 2
    place = labels.moved_inside(Box(x - line, y - half, x, y + half))
    canvas.write(title, place, TEXT, None)
    labels.taken.append(place)

    titles = []
    for start, end in (floor[:2], floor[1:3]):
        axis = int(start[0] == end[0])
        across, down = (end - start) @ projection.matrix
        outwards = np.array([-down, across]) / math.hypot(across, down)
        labels.write_ticks(np.minimum(start, end), np.abs(end - start), outwards, ticks[axis])
        titles.append((axes[axis].title, (start + end) / 2, outwards, widths[axis]))
    for is_right, (text, middle, outwards, width) in enumerate(titles):
        clearance = _TICK + 2 * _GAP + np.abs(outwards) @ (width, line)
        at = projection.pixels(middle) + clearance * outwards
        labels.write_title(text, at, outwards, bool(is_right))
    return projection, labels.taken


def _draw_walls(canvas: Canvas, projection: Projection, floor: Matrix, ticks: list[Ticks]) -> None:
    """Draw the floor and the two far walls, with a grid line at each tick."""
    left, near, right, far = floor
    grid = [(end + at * _UP, far + at * _UP) for end in (left, right) for at, _ in ticks[2]]
    for axis in range(2):
        for at, _ in ticks[axis]:
            front, back = near.copy(), far.copy()
            front[axis] = back[axis] = at
            grid += [(front, back), (back, back + _UP)]
    edges = [(far + up, end + up) for end in (left, right) for up in (0 * _UP, _UP)]
    edges += [(far, far + _UP), (right, right + _UP)]
    axes = [(left + _UP, left), (left, near), (near, right)]
    for lines, colour in ((grid, GRID), (edges, BORDER), (axes, MUTED.faded(0.6))):
        canvas.segments(projection.pixels(np.array(lines).reshape(-1, 2, 3)), colour)


class _Labels:
    """Writes the ticks and titles of a 3D plot inside a box, so that none overlaps another."""

    def __init__(self, canvas: Canvas, box: Box, projection: Projection) -> None:
        self._canvas, self._box, self._projection = canvas, box, projection
        self.taken: list[Box] = []

    def write_ticks(self, start: Vector, along: Vector, outwards: Vector, ticks: Ticks) -> None:
        """Draw the ticks of one edge, and label all that have room, at even intervals."""
        if not ticks:
            return
        points = self._projection.pixels(start + np.outer([at for at, _ in ticks], along))
        self._canvas.segments(np.stack((points, points + _TICK * outwards), 1), MUTED.faded(0.6))
        labels = [
            (text, self._beside(text, point + (_TICK + 1) * outwards, outwards))
            for point, (_, text) in zip(points, ticks, strict=True)
        ]
        stride = 1
        while stride < len(labels) and any(
            _padded(a).overlaps(b) for (_, a), (_, b) in zip(labels, labels[stride:], strict=False)
        ):
            stride += 1
        zero = next((n for n, (text, _) in enumerate(labels) if not text.strip("0.")), 0)
        for text, place in labels[zero % stride :: stride]:
            if place == self.moved_inside(place) and self._is_free(place):
                self._canvas.write(text, place, MUTED, "left")
                self.taken.append(place)

    def write_title(self, text: str, at: Vector, outwards: Vector, is_right: bool) -> None:
        """Write a title near its edge, in its own half of the box, moving it down until clear."""
        canvas, box = self._canvas, self._box
        middle = self._projection.pixels(np.full(3, 0.5))[0]
        half = (
            box._replace(left=middle + 2 * _GAP)
            if is_right
            else box._replace(right=middle - 2 * _GAP)
        )
        text = canvas.elided(text, half.width)
        x, y = at + outwards * (0.3 * canvas.text_width(text), canvas.line_height / 2)
        corners = self._projection.pixels(_FLOOR)
        edges = np.linspace(corners, np.roll(corners, 1, axis=0), 20).reshape(-1, 2)
        place = self.moved_inside(canvas.text_box(text, x, y, "centre"), half)
        above = edges[(edges[:, 0] > place.left - _GAP) & (edges[:, 0] < place.right + _GAP), 1]
        top = max(place.top, above.max(initial=box.top) + _TICK)
        for y in np.arange(top, box.bottom, 2.0).tolist():
            place = self.moved_inside(place._replace(top=y, bottom=y + canvas.line_height))
            if self._is_free(place):
                canvas.write(text, place, TEXT, "left")
                self.taken.append(place)
                return

    def moved_inside(self, place: Box, box: Box | None = None) -> Box:
        box = box or self._box
        x = max(box.left - place.left, 0) + min(box.right - place.right, 0)
        y = max(box.top - place.top, 0) + min(box.bottom - place.bottom, 0)
        return Box(place.left + x, place.top + y, place.right + x, place.bottom + y)

    def _beside(self, text: str, point: Vector, outwards: Vector) -> Box:
        """The box of a text that touches a point from this direction."""
        size = np.array([self._canvas.text_width(text) + _GAP, self._canvas.line_height - _GAP])
        x, y = (point + np.clip(1.5 * outwards, -1, 1) * size / 2).tolist()
        return self._canvas.text_box(text, x, y, "centre")

    def _is_free(self, place: Box) -> bool:
        return not any(map(_padded(place).overlaps, self.taken))


def _padded(place: Box) -> Box:
    return place._replace(left=place.left - 3 * _GAP, right=place.right + 3 * _GAP)
