"""The report's two plots, as SVG. They need no Qt, so the command line can make them too."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

import numpy as np

from logreg_core.analysis.boundary import boundary, shading
from logreg_core.analysis.colours import CLASS_COLOURS, REST_COLOUR
from logreg_core.analysis.metrics import Evaluation
from logreg_core.analysis.plane import Axis, Plane, Span
from logreg_core.analysis.ticks import Ticks, even_ticks
from logreg_core.arrays import Matrix, Vector
from logreg_core.data.classes import REST
from logreg_core.messages import shortened
from logreg_core.training.history import curve_outline
from logreg_core.training.snapshot import Snapshot

MOST_POINTS = 1500
_LEFT, _TOP, _WIDTH, _HEIGHT, _CELLS = 92, 10, 380, 320, 95
_SHAPES = (
    "M-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0",
    "M0-4.6L4.2 3H-4.2z",
    "M-3.2-3.2H3.2V3.2H-3.2z",
    "M0-4.6L4.6 0 0 4.6-4.6 0z",
    "M0 4.6L4.2-3H-4.2z",
)


def _colour(level: int) -> str:
    return REST_COLOUR if level == REST else CLASS_COLOURS[level % len(CLASS_COLOURS)]


def marker(level: int, x: float, y: float, hollow: bool = False) -> str:
    fill, edge = ("#fff", _colour(level)) if hollow else (_colour(level), "#fff")
    shape = _SHAPES[level % len(_SHAPES)]
    return (
        f'<path transform="translate({x:.1f} {y:.1f})" d="{shape}" fill="{fill}" stroke="{edge}"/>'
    )


class _Chart:
    def __init__(self, x: Span, y: Span) -> None:
        self._x, self._y = x, y

    def pixels(self, x: Vector | float, y: Vector | float) -> Matrix:
        (left, right), (bottom, top) = self._x, self._y
        across, down = (x - left) / (right - left) * _WIDTH, (top - y) / (top - bottom) * _HEIGHT
        return np.stack(np.broadcast_arrays(across, down), axis=-1)

    def around(self, contents: list[str], across: tuple[str, Ticks], up: tuple[str, Ticks]) -> str:
        def label(words: str, x: float, y: float, anchor: str = "middle", more: str = "") -> str:
            place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
            return f"<text {place}{more}>{escape(words)}</text>"

        labels = [label(words, self.pixels(at, 0)[0], _HEIGHT + 17) for at, words in across[1]]
        labels += [label(words, -6, self.pixels(0, at)[1] + 4, "end") for at, words in up[1]]
        labels.append(label(across[0], _WIDTH / 2, _HEIGHT + 38))
        labels.append(label(up[0], -_HEIGHT / 2, 14 - _LEFT, more=' transform="rotate(-90)"'))
        size = f'width="{_WIDTH}" height="{_HEIGHT}"'
        box = f"{-_LEFT} {-_TOP} {_LEFT + _WIDTH + 24} {_TOP + _HEIGHT + 46}"
        return (
            f'<svg viewBox="{box}" role="img">'
            f'<svg {size}>{"".join(contents)}</svg><rect {size} fill="none" stroke="#c5ccd6"/>'
            f"{''.join(labels)}</svg>"
        )


def _line(pieces: Iterator[Matrix] | Matrix, colour: str) -> str:
    way = "".join("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in each.tolist()) for each in pieces)
    return (
        f'<path d="{way}" fill="none" stroke="{colour}" stroke-width="2" stroke-linecap="round"/>'
    )


def cost_chart(run: Snapshot) -> str:
    reach, classes = np.log10(1 + max(run.step, 10)), run.problem.classes
    top = 1.05 * min(max(float(curve.highest.max()) for curve in run.curves), 1e300) or 1.0
    chart, contents = _Chart((0, 1.03 * reach), (0, top)), []
    levels = [REST] if run.problem.softmax else [classes.levels[n] for n in classes.positives]
    for curve, level in zip(run.curves, levels, strict=True):
        records, costs = curve_outline(curve, np.log10(1 + curve.steps) * _WIDTH / reach)
        points = chart.pixels(np.log10(1 + curve.steps[records]), costs)
        contents += [_line(points[None], _colour(level)), marker(level, *points[-1])]
    decades = range(1, 1 + int(reach), 1 + int(reach) // 6)
    steps = [(0.0, "0"), *((float(np.log10(1 + 10**n)), f"{10**n:,}") for n in decades)]
    return chart.around(contents, ("step", steps), ("cost", even_ticks(0, top, 8)))


def boundary_chart(plane: Plane, evaluation: Evaluation) -> str:
    problem, model, spans = plane.problem, evaluation.model, (plane.x.span, plane.y.span)
    chart, levels, contents = _Chart(*spans), problem.classes.levels, []
    if not model.is_blank:
        contents += _regions(shading(plane, model, *spans, _CELLS).predicted[::-1].tolist(), levels)
        ends = boundary(plane, model, *spans)
        contents.append(_line(chart.pixels(ends[..., 0], ends[..., 1]), "#1c2430"))
    rows = np.random.default_rng(0).permutation(len(problem.table_rows))[:MOST_POINTS]
    for row, (x, y) in zip(
        rows, chart.pixels(plane.x.positions[rows], plane.y.positions[rows]), strict=True
    ):
        if np.isfinite(x + y):
            contents.append(marker(levels[problem.labels[row]], x, y, row >= problem.train.n_rows))
    return chart.around(contents, _titled(plane.x), _titled(plane.y))


def _regions(winners: list[list[int]], levels: tuple[int, ...]) -> list[str]:
    ways = dict.fromkeys(range(len(levels)), "")
    for y, line in enumerate(winners):
        x = 0
        for label, cells in groupby(line):
            length = len(list(cells))
            ways[label] += f"M{x} {y}h{length}v1h{-length}z"
            x += length
    scale = f'transform="scale({_WIDTH / _CELLS} {_HEIGHT / _CELLS})" opacity="0.18"'
    return [
        f'<path {scale} d="{way}" fill="{_colour(levels[n])}"/>' for n, way in ways.items() if way
    ]


def _titled(axis: Axis) -> tuple[str, Ticks]:
    names = list(enumerate(axis.column.levels))[:: 1 + len(axis.column.levels) // 7]
    strips: Ticks = [(n, shortened(name, 11)) for n, name in names]
    return shortened(axis.column.title, 50), strips if axis.is_strips else even_ticks(*axis.span, 7)
