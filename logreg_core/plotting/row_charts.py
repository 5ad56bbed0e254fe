"""Charts with named rows: the forest plot, the waterfall and the confusion matrix."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices
from logreg_core.formatting import counted
from logreg_core.plotting.canvas import (
    ACCENT,
    BORDER,
    DANGER,
    GRID,
    MUTED,
    TEXT,
    Box,
    Canvas,
    Colour,
    LegendItems,
    Targets,
    draw_heading,
    heading_height,
)
from logreg_core.plotting.chart import Scale, draw_x_axis, x_axis_height

_COLUMN_GAP, _TALLEST_ROW = 14, 44
_ROOMY_ROW, _ROOMY_HEIGHT = 30, 300  # a few rows get more than the least height


class Estimate(NamedTuple):
    """A point with its interval or, with no point, a bar from `low` to `high`. NaN is not drawn."""

    value: float
    low: float
    high: float
    colour: Colour


class ChartRow(NamedTuple):
    """A row's name, its estimates one under another, and the texts of its table cells."""

    name: str
    estimates: Sequence[Estimate]
    cells: Sequence[str] = ()
    is_total: bool = False
    short_names: Sequence[str] = ()  # ever shorter, for where the name does not fit
    priority: float = 0  # where not all rows fit, those with the lowest are kept


@dataclass(frozen=True, eq=False)
class RowChart:
    """Rows of a name, marks on a shared x axis, and a table whose first column is bold."""

    title: str
    rows: Sequence[ChartRow]
    x: Scale
    headings: Sequence[str] = ()
    legend: LegendItems = ()
    note: str = ""
    cell_colours: Sequence[Colour] = ()  # for columns of equal standing, of which none is bold
    reference: float | None = 0.0  # the place of a vertical line
    overflow: str = ""  # if given, rows that do not fit are left out, and this counts them as {}

    def _row_height(self, canvas: Canvas) -> float:
        most = max((len(row.estimates) for row in self.rows), default=1)
        return max(canvas.line_height + 6, 9 * most + 8)

    def _frame_height(self, canvas: Canvas, width: float) -> float:
        heading = heading_height(canvas, self.title, self.legend, width)
        return heading + x_axis_height(canvas) + (canvas.line_height + 2) * bool(self.headings)

    def height_for(self, canvas: Canvas, width: float) -> float:
        count = min(len(self.rows), 4) if self.overflow else len(self.rows)
        roomy = 0 if self.overflow else min(_ROOMY_ROW * count, _ROOMY_HEIGHT)
        return self._frame_height(canvas, width) + max(count * self._row_height(canvas), roomy)

    def _fitted_rows(self, canvas: Canvas, box: Box) -> Sequence[ChartRow]:
        fit = int(
            (box.height - self._frame_height(canvas, box.width)) / self._row_height(canvas) + 1e-6
        )
        if not self.overflow or len(self.rows) <= fit:
            return self.rows
        order = sorted(range(len(self.rows)), key=lambda n: self.rows[n].priority)
        kept = [self.rows[n] for n in sorted(order[: max(fit - 1, 1)])]
        return [*kept, ChartRow(self.overflow.format(len(self.rows) - len(kept)), ())]

    def draw(self, canvas: Canvas, box: Box) -> None:
        rows = self._fitted_rows(canvas, box)
        room = draw_heading(canvas, box, self.title, self.legend, self.note)
        top = room.top + (canvas.line_height + 2) * bool(self.headings)
        height = min(
            (room.bottom - x_axis_height(canvas) - top) / max(len(rows), 1),
            max(_TALLEST_ROW, self._row_height(canvas)),
        )
        bottom = top + height * len(rows)

        def widest(texts: Sequence[str], bold: bool = False) -> float:
            return max(
                (canvas.text_width(each, bold) for each in sorted(texts, key=len)[-6:]), default=0
            )

        widths = [
            max(
                widest([row.cells[n] for row in rows if n < len(row.cells)], n == 0),
                widest(self.headings[n : n + 1]),
            )
            for n in range(max((len(row.cells) for row in rows), default=0))
        ]
        table = sum(widths) + _COLUMN_GAP * len(widths)
        longest = max(
            widest([row.name for row in rows if row.cells or row.estimates]),
            widest([row.name for row in rows if row.is_total], True),
        )
        names = min(longest, 0.55 * (box.width - table))
        start, end = box.left + names + _COLUMN_GAP + 6, box.right - table - 6
        edges = box.right - table + np.cumsum(np.array(widths) + _COLUMN_GAP)
        for heading, edge in zip(self.headings, edges, strict=False):
            canvas.text(heading, edge, top - canvas.line_height / 2 - 2, MUTED, "right")
        canvas.rule(Box(start - 6, bottom, end + 6, bottom), BORDER)
        draw_x_axis(canvas, self.x, start, end, bottom, box)

        middles = top + height * (np.arange(len(rows)) + 0.5)
        visible = [
            (row, y)
            for row, y in zip(rows, middles.tolist(), strict=True)
            if canvas.shows(y - height, y + height)
        ]
        for row, y in visible:
            if row.estimates:
                canvas.rule(Box(start - 6, y, end + 6, y), GRID)
        if self.reference is not None:
            x = float(self.x.pixels(self.reference, start, end))
            canvas.rule(
                Box(x, top, x, bottom - height * (not (rows and rows[-1].estimates))), MUTED
            )
        for row, y in visible:
            is_named = bool(row.cells or row.estimates)
            forms = row.name, *row.short_names
            canvas.text(
                next((each for each in forms if canvas.text_width(each) <= names), forms[-1]),
                box.left,
                y,
                TEXT if is_named else MUTED,
                "left",
                row.is_total,
                names if is_named else box.width,
            )
            for n, (cell, edge) in enumerate(zip(row.cells, edges, strict=False)):
                colour = self.cell_colours[n] if self.cell_colours else MUTED if n else TEXT
                canvas.text(cell, edge, y, colour, "right", bold=colour == TEXT)
            for n, estimate in enumerate(row.estimates):
                self._draw_estimate(
                    canvas, estimate, start, end, y + 9 * (n - (len(row.estimates) - 1) / 2)
                )

        def describe(n: int) -> str:
            return "\n".join([rows[n].name, "   ".join(rows[n].cells)]).strip()

        pixels = np.column_stack((np.full(len(rows), box.centre[0]), middles))
        canvas.targets.append(Targets(pixels, describe, (box.width / 2, height / 2)))

    def _draw_estimate(
        self, canvas: Canvas, estimate: Estimate, start: float, end: float, y: float
    ) -> None:
        value, low, high = (
            self.x.pixels(np.array(estimate[:3]), start, end).clip(start, end).tolist()
        )
        if math.isnan(value):
            if math.isfinite(low + high):
                canvas.fill(
                    Box(min(low, high) - 0.5, y - 7, max(low, high) + 0.5, y + 7), estimate.colour
                )
            return
        if math.isfinite(low + high):
            canvas.rule(Box(low, y, high, y), estimate.colour, 2.4)
        for x, way, is_cut in (
            (low, -1, estimate.low < self.x.low),
            (high, 1, estimate.high > self.x.high),
        ):
            if is_cut:
                canvas.polygon(
                    np.array([[x + 6 * way, y], [x - 2 * way, y - 4], [x - 2 * way, y + 4]]),
                    estimate.colour,
                )
        canvas.circles(np.array([[value, y]]), np.array([4.6]), estimate.colour)


@dataclass(frozen=True, eq=False)
class ConfusionChart:
    """The confusion matrix, with true classes down. With two classes, each cell is named."""

    title: str
    names: Sequence[str]
    counts: Indices
    noun: str = "row"

    def height_for(self, canvas: Canvas, width: float) -> float:
        cell = 2 * canvas.line_height + 8 if len(self.names) == 2 else canvas.line_height + 2
        return (
            heading_height(canvas, self.title, (), width)
            + 2 * canvas.line_height
            + 6
            + cell * min(len(self.names), 10)
        )

    def draw(self, canvas: Canvas, box: Box) -> None:
        room, line, size = (
            draw_heading(canvas, box, self.title, ()),
            canvas.line_height,
            len(self.names),
        )
        down, across = self.names, self.names
        widest = max(map(canvas.text_width, self.names))
        if size > 2 and widest > 1.5 * 0.7 * box.width / size:  # the columns get numbers instead
            across = [str(n + 1) for n in range(size)]
            down = [f"{n}. {name}" for n, name in zip(across, self.names, strict=True)]
        names = min(max(map(canvas.text_width, (*down, "true"))), 0.3 * box.width)
        left, top = box.left + names + 8, room.top + 2 * line + 4
        width, height = min((box.right - left) / size, 150), min((box.bottom - top) / size, 76)
        canvas.text("predicted", left + width * size / 2, room.top + line / 2, MUTED, "centre")
        canvas.text("true", box.left, top - line / 2 - 2, MUTED)
        for n, (name, heading) in enumerate(zip(down, across, strict=True)):
            if n % math.ceil(line / max(height, 1)) == 0:
                canvas.text(name, box.left, top + height * (n + 0.5), room=names)
            canvas.text(
                heading,
                left + width * (n + 0.5),
                top - line / 2 - 2,
                TEXT,
                "centre",
                room=width - 4,
            )
        shares = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        cells = np.argwhere(self.counts > 0 if size > 10 else self.counts >= 0)
        for true, predicted in cells.tolist():
            x, y, count = (
                left + width * predicted,
                top + height * true,
                self.counts[true, predicted],
            )
            colour = (ACCENT if true == predicted else DANGER).faded(
                0.08 + 0.25 * shares[true, predicted]
            )
            cell = Box(x + 1, y + 1, x + width - 1, y + height - 1)
            canvas.fill(cell, colour if count else GRID.faded(0.6))
            x, y = cell.centre
            if size == 2:
                name = ("TN", "FP", "FN", "TP")[2 * true + predicted]
                canvas.text(name, x, y - line / 2, MUTED, "centre")
                canvas.text(f"{count:,}", x, y + line / 2, TEXT, "centre", True, width)
            elif height >= line and canvas.text_width(f"{count:,}") < width - 2:
                canvas.text(f"{count:,}", x, y, TEXT if count else MUTED, "centre")

        def describe(n: int) -> str:
            true, predicted = cells[n]
            cases = counted(int(self.counts[true, predicted]), self.noun)
            return f"{cases} of {self.names[true]} predicted as {self.names[predicted]}"

        pixels = np.array([left, top]) + (cells[:, ::-1] + 0.5) * [width, height]
        canvas.targets.append(Targets(pixels, describe, (width / 2, height / 2)))
