"""Charts with an x and a y axis: their scales, their marks, and a grid of several."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, Protocol

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.plotting.axes import Ticks, even_ticks, log_ticks
from logreg_core.plotting.canvas import (
    BORDER,
    CARD,
    GRID,
    MUTED,
    TEXT,
    Box,
    Canvas,
    Chart,
    Colour,
    LegendItems,
    Targets,
    draw_heading,
    heading_height,
)

_INSET = 7  # pixels between the ends of a scale and the edges of the plot
_CELL_GAP, _ROW_GAP = 18, 12


@dataclass(frozen=True)
class Scale:
    """An axis. Positions on a "log" scale are natural logarithms, and on "levels" indices."""

    low: float
    high: float
    title: str = ""
    kind: Literal["linear", "log", "percent", "levels", "bare"] = "linear"
    levels: Sequence[str] = ()

    @classmethod
    def around(cls, values: Vector | Sequence[float], title: str, margin: float = 0.04) -> "Scale":
        """A linear scale that holds all the finite values."""
        finite = np.array(values, float).ravel()
        finite = finite[np.isfinite(finite)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
        reach = margin * (high - low) if high - low > 1e-12 * abs(high) else abs(high) / 2 or 0.5
        return cls(low - reach, high + reach, title)

    def pixels(self, values: Vector | float, start: float, end: float) -> Vector:
        """Convert positions to pixels, given those of the two ends."""
        share = (np.asarray(values, float) - self.low) / (self.high - self.low)
        return np.asarray(start + np.clip(share, -0.02, 1.02) * (end - start))

    def ticks(self, most: float) -> Ticks:
        if self.kind == "levels":
            return list(enumerate(self.levels))
        if self.kind == "log":
            return log_ticks(self.low, self.high, most)
        ticks = [] if self.kind == "bare" else even_ticks(self.low, self.high, most)
        return [(at, f"{100 * at:.10g}%") for at, _ in ticks] if self.kind == "percent" else ticks


def draw_x_axis(
    canvas: Canvas, scale: Scale, start: float, end: float, y: float, room: Box
) -> None:
    """Draw tick labels and a title under the height `y`, keeping them inside `room`."""
    at = y + canvas.line_height / 2 + 4

    def boxes(ticks: Ticks) -> list[Box]:
        xs = (float(scale.pixels(value, start, end)) for value, _ in ticks)
        return [
            canvas.text_box(text, x, at, "centre") for x, (_, text) in zip(xs, ticks, strict=True)
        ]

    most = min(max((end - start) / 42, 5), 12)
    ticks = scale.ticks(most)
    while most > 2 and any(a.right + 8 > b.left for a, b in pairwise(boxes(ticks))):
        most, ticks = most * 0.7, scale.ticks(most * 0.7)
    taken = -math.inf
    for (_, text), box in zip(ticks, boxes(ticks), strict=True):
        left = min(max(box.left, room.left), room.right - box.width)
        if left >= taken:
            taken = canvas.text(text, left, at, MUTED).right + 7
    width = 2 * min((start + end) / 2 - room.left, room.right - (start + end) / 2)
    canvas.text(
        scale.title, (start + end) / 2, at + canvas.line_height + 3, TEXT, "centre", room=width
    )


def x_axis_height(canvas: Canvas) -> float:
    """The height that `draw_x_axis` takes."""
    return 2 * canvas.line_height + 9


@dataclass
class Plot:
    """The area inside a chart's axes, on which marks are drawn."""

    canvas: Canvas
    area: Box
    x: Scale
    y: Scale
    labels: list[Box] = field(default_factory=list)

    def pixels(self, x: Vector | float, y: Vector | float) -> Matrix:
        across = self.x.pixels(x, self.area.left + _INSET, self.area.right - _INSET)
        down = self.y.pixels(y, self.area.bottom - _INSET, self.area.top + _INSET)
        return np.stack(np.broadcast_arrays(across, down), axis=-1)

    def x_at(self, pixel: float) -> float:
        share = (pixel - self.area.left - _INSET) / max(self.area.width - 2 * _INSET, 1)
        return self.x.low + min(max(share, 0), 1) * (self.x.high - self.x.low)

    def label(
        self, text: str, x: float, y: float, colour: Colour, shifts: Sequence[tuple[int, float]]
    ) -> None:
        """Draw text near a pixel, at the first free place among (side, lines down), if any is."""
        canvas, area = self.canvas, self.area
        text = canvas.elided(text, area.width * 0.6)
        for side, lines in shifts:
            box = canvas.text_box(
                text, x + 9 * side, y + lines * canvas.line_height, "left" if side > 0 else "right"
            )
            is_inside = area.left < box.left and box.right <= area.right
            if (
                is_inside
                and area.top <= box.top
                and box.bottom <= area.bottom
                and not any(map(box.overlaps, self.labels))
            ):
                canvas.fill(box._replace(left=box.left - 2, right=box.right + 2), CARD.faded(0.8))
                canvas.write(text, box, colour, "left" if side > 0 else "right")
                self.labels.append(box)
                return


class Mark(Protocol):
    """Something that is drawn on a plot, in data coordinates."""

    def draw(self, plot: Plot) -> None: ...


@dataclass(frozen=True, eq=False)
class Line:
    """A curve, with a band if it has the (2, points) ends of one."""

    x: Vector
    y: Vector
    colour: Colour
    width: float = 2.2
    band: Matrix | None = None
    describe: Callable[[int], str] | None = None

    def draw(self, plot: Plot) -> None:
        if self.band is not None and (known := np.isfinite(self.band).all(axis=0)).any():
            low, high = plot.pixels(self.x[known], self.band[:, known])
            plot.canvas.polygon(np.vstack((low, high[::-1])), self.colour.faded(0.16))
        pixels = plot.pixels(self.x, self.y)
        if (is_known := np.isfinite(pixels).all(axis=1)).sum() > 1:
            plot.canvas.line(pixels[is_known], self.colour, self.width)
        if self.describe:
            plot.canvas.targets.append(Targets(pixels, self.describe))


@dataclass(frozen=True, eq=False)
class Points:
    """Circles, with vertical error bars if they have the (2, points) ends of them."""

    x: Vector
    y: Vector
    colour: Colour
    radius: Vector | float = 4.0
    bars: Matrix | None = None
    inside: Colour | None = None
    describe: Callable[[int], str] | None = None
    keys: Sequence[int] = ()

    def draw(self, plot: Plot) -> None:
        if self.bars is not None:
            ends = plot.pixels(self.x, self.bars).transpose(1, 0, 2)
            plot.canvas.segments(ends[np.isfinite(ends).all(axis=(1, 2))], self.colour, 1.8)
        pixels = plot.pixels(self.x, self.y)
        is_known = np.isfinite(pixels).all(axis=1)
        radii = np.broadcast_to(self.radius, len(pixels))[is_known]
        plot.canvas.circles(pixels[is_known], radii, self.colour, self.inside)
        if self.describe:
            plot.canvas.targets.append(Targets(pixels, self.describe, keys=self.keys))


@dataclass(frozen=True, eq=False)
class Bars:
    """A histogram, with a bar from 0 to each height between neighbouring `edges`."""

    edges: Vector
    heights: Vector
    colour: Colour
    describe: Callable[[int], str]

    def draw(self, plot: Plot) -> None:
        bases, tops = plot.pixels(self.edges[:-1], 0), plot.pixels(self.edges[1:], self.heights)
        for (left, base), (right, top), height in zip(bases, tops, self.heights, strict=True):
            if height:
                top = base - math.copysign(max(abs(top - base), 1), height)
                plot.canvas.fill(Box(left + 0.5, top, right - 0.5, base), self.colour)
        plot.canvas.targets.append(Targets((bases + tops) / 2, self.describe, (8, 60)))


@dataclass(frozen=True, eq=False)
class Rug:
    """A short stroke for each value, along the top or the bottom edge."""

    x: Vector
    on_top: bool

    def draw(self, plot: Plot) -> None:
        xs = plot.pixels(self.x[(self.x >= plot.x.low) & (self.x <= plot.x.high)], 0)[:, 0]
        y = plot.area.top if self.on_top else plot.area.bottom - _INSET
        distinct, counts = np.unique(xs.round(), return_counts=True)
        for strength, chosen in ((0.35, counts == 1), (0.8, counts > 1)):
            ends = np.stack(np.broadcast_arrays(distinct[chosen, None], [y, y + _INSET]), axis=-1)
            plot.canvas.segments(ends, MUTED.faded(strength))


@dataclass(frozen=True)
class Rule:
    """A vertical line that is dashed, or else has a `handle` to show that it can be dragged."""

    x: float
    colour: Colour = MUTED
    handle: bool = False

    def draw(self, plot: Plot) -> None:
        x, area = float(plot.pixels(self.x, 0)[0]), plot.area
        plot.canvas.rule(
            Box(x, area.top, x, area.bottom), self.colour, 2 if self.handle else 1, not self.handle
        )
        if self.handle:
            plot.canvas.circles(np.array([[x, area.centre[1]]]), np.array([7.0]), self.colour, CARD)


@dataclass(frozen=True)
class Label:
    """Text beside a point. It moves aside for earlier labels, or is left out if it cannot."""

    x: float
    y: float
    text: str
    colour: Colour = MUTED
    sides: tuple[int, ...] = (1, -1)  # right of the point, or left
    lines: tuple[float, ...] = (0, 1, -1, 2, -2)  # downwards

    def draw(self, plot: Plot) -> None:
        x, y = plot.pixels(self.x, self.y).tolist()
        if math.isfinite(x + y):
            plot.label(
                self.text, x, y, self.colour, [(s, n) for n in self.lines for s in self.sides]
            )


@dataclass(frozen=True, eq=False)
class XYChart:
    """Marks between an x and a y axis, under a title and a legend."""

    title: str
    x: Scale
    y: Scale
    marks: Sequence[Mark]
    legend: LegendItems = ()
    note: str = ""
    y_labels: str = ""  # the widest tick label to leave room for, so that stacked charts line up

    def height_for(self, canvas: Canvas, width: float) -> float:
        return heading_height(canvas, self.title, self.legend, width) + x_axis_height(canvas) + 90

    def draw(self, canvas: Canvas, box: Box) -> None:
        if not canvas.shows(box.top, box.bottom):
            return
        room = draw_heading(canvas, box, self.title, self.legend, self.note)
        area = room._replace(top=room.top + 2, bottom=room.bottom - x_axis_height(canvas))
        ticks = self.y.ticks(area.height / (2 * canvas.line_height))
        widest = max(
            canvas.text_width(text) for text in (self.y_labels, *(text for _, text in ticks))
        )
        area = area._replace(
            left=box.left + widest + 6 + (canvas.line_height + 5) * bool(self.y.title)
        )
        if min(area.width, area.height) < 3 * _INSET:
            return
        plot = Plot(canvas, area, self.x, self.y)
        for value, text in ticks:
            y = float(plot.pixels(0, value)[1])
            canvas.rule(Box(area.left, y, area.right, y), GRID)
            canvas.text(text, area.left - 6, y, MUTED, "right")
        corner = [[area.left, area.top], [area.left, area.bottom], [area.right, area.bottom]]
        canvas.line(np.array(corner), BORDER)
        draw_x_axis(canvas, self.x, area.left + _INSET, area.right - _INSET, area.bottom, box)
        if title := canvas.elided(self.y.title, room.height):
            half = canvas.text_width(title) / 2
            y = max(area.centre[1], room.top + half)
            canvas.write(
                title, Box(box.left, y - half, box.left + canvas.line_height, y + half), TEXT, None
            )
        canvas.x_at = plot.x_at
        for mark in self.marks:
            mark.draw(plot)


@dataclass(frozen=True, eq=False)
class ChartGrid:
    """Charts in rows and columns under one title. With `one_row`, only as many as fit."""

    title: str
    charts: Sequence[Chart]
    note: str = ""
    legend: LegendItems = ()
    narrowest: float = 190  # of a cell, in pixels
    shortest: float = 0
    one_row: bool = False

    def _shape(self, width: float) -> tuple[int, int]:
        columns = max(1, min(len(self.charts), int(width // self.narrowest)))
        rows = 1 if self.one_row else math.ceil(len(self.charts) / columns)
        return rows, columns if self.one_row else math.ceil(len(self.charts) / max(rows, 1))

    def height_for(self, canvas: Canvas, width: float) -> float:
        rows, columns = self._shape(width)
        cell = width / max(columns, 1) - _CELL_GAP
        tallest = max(
            [
                self.shortest,
                *(each.height_for(canvas, cell) for each in self.charts[: rows * columns]),
            ]
        )
        return (
            heading_height(canvas, self.title, self.legend, width)
            + rows * (tallest + _ROW_GAP)
            - _ROW_GAP
        )

    def draw(self, canvas: Canvas, box: Box) -> None:
        room = draw_heading(canvas, box, self.title, self.legend, self.note)
        rows, columns = self._shape(box.width)
        fewest = 2 if self.one_row and box.width >= 2 * self.narrowest else 1
        width = (room.width + _CELL_GAP) / max(columns, fewest)
        height = (room.height + _ROW_GAP) / max(rows, 1)
        for n, chart in enumerate(self.charts[: rows * columns]):
            left, top = room.left + n % columns * width, room.top + n // columns * height
            chart.draw(canvas, Box(left, top, left + width - _CELL_GAP, top + height - _ROW_GAP))
