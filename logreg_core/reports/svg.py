"""Charts as inline SVG, for the report."""

import unicodedata
from html import escape

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.task import REST
from logreg_core.plotting.axes import CLASS_COLOURS, LIGHT_COLOURS, REST_COLOUR, SERIES_COLOURS
from logreg_core.plotting.canvas import Alignment, Box, Canvas, Chart, Colour

_FONT_SIZE = 12.5
_NARROW, _WIDE = frozenset("iljtfrI.,:;'!|()[] "), frozenset("mwMW%@…")


def hex_of(colour: Colour) -> str:
    """A colour of the light theme, as in CSS."""
    if colour.role == "class":
        return (
            REST_COLOUR
            if colour.number == REST
            else CLASS_COLOURS[colour.number % len(CLASS_COLOURS)]
        )
    if colour.role == "series":
        return SERIES_COLOURS[colour.number % len(SERIES_COLOURS)]
    return LIGHT_COLOURS[colour.role]


def as_svg(chart: Chart, width: float, height: float = 0) -> str:
    """Draw a chart at this size, or taller if it needs to be. The picture scales with its page."""
    canvas = SvgCanvas()
    height = max(height, chart.height_for(canvas, width))
    chart.draw(canvas, Box(0, 0, width, height))
    frame = f'viewBox="-3 -3 {width + 6:.0f} {height + 6:.0f}" font-size="{_FONT_SIZE}"'
    contents = "".join(canvas.elements)
    return f'<svg {frame} role="img" aria-label="{escape(chart.title)}">{contents}</svg>'


def path_of(lines: Matrix) -> str:
    """The path data of some lines, given as (lines, points, 2)."""
    return "".join("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in each.tolist()) for each in lines)


def _paint(kind: str, colour: Colour) -> str:
    return f'{kind}="{hex_of(colour)}"' + (
        f' {kind}-opacity="{colour.opacity:.2f}"' if colour.opacity < 1 else ""
    )


class SvgCanvas(Canvas):
    """A canvas that collects SVG elements."""

    line_height = 17.0

    def __init__(self) -> None:
        super().__init__()
        self.elements: list[str] = []

    def text_width(self, text: str, bold: bool = False) -> float:
        """A generous estimate, since the reader's font is not known."""

        def ems(char: str) -> float:
            if char in _WIDE or unicodedata.east_asian_width(char) in "WF":
                return 1.0
            return 0.36 if char in _NARROW else 0.72 if char.isupper() else 0.61

        return _FONT_SIZE * sum(map(ems, text)) * (1.08 if bold else 1)

    def write(
        self, text: str, box: Box, colour: Colour, align: Alignment | None, bold: bool = False
    ) -> None:
        x, y = box.centre
        x = box.left if align == "left" else box.right if align == "right" else x
        anchor = "start" if align == "left" else "end" if align == "right" else "middle"
        style = f'text-anchor="{anchor}" {_paint("fill", colour)}' + (
            ' font-weight="bold"' if bold else ""
        )
        turn = "" if align else f' transform="rotate(-90 {x:.1f} {y:.1f})"'
        self.elements.append(
            f'<text x="{x:.1f}" y="{y + 4.4:.1f}" {style}{turn}>{escape(text)}</text>'
        )

    def line(self, points: Matrix, colour: Colour, width: float = 1, dashed: bool = False) -> None:
        self._stroke(points[None], colour, width, ' stroke-dasharray="4 4"' if dashed else "")

    def segments(self, ends: Matrix, colour: Colour, width: float = 1) -> None:
        self._stroke(ends, colour, width, "")

    def _stroke(self, lines: Matrix, colour: Colour, width: float, more: str) -> None:
        style = (
            f'fill="none" {_paint("stroke", colour)} stroke-width="{width}" stroke-linejoin="round"'
        )
        self.elements.append(f'<path d="{path_of(lines)}" {style}{more}/>')

    def polygon(self, points: Matrix, colour: Colour) -> None:
        self.elements.append(f'<path d="{path_of(points[None])}z" {_paint("fill", colour)}/>')

    def circles(
        self, centres: Matrix, radii: Vector, colour: Colour, inside: Colour | None = None
    ) -> None:
        style = (
            f'{_paint("fill", inside)} {_paint("stroke", colour)} stroke-width="2"'
            if inside
            else _paint("fill", colour)
        )
        circles = (
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{r:.1f}"/>'
            for x, y, r in np.column_stack((centres, radii)).tolist()
        )
        self.elements.append(f"<g {style}>{''.join(circles)}</g>")
