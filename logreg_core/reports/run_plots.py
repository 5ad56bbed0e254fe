"""A training run's decision boundary and cost curve as SVG, for the report."""

from html import escape
from itertools import groupby

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.formatting import shortened
from logreg_core.model.fit import Fit
from logreg_core.model.metrics import Evaluation
from logreg_core.plotting.axes import Span, Ticks, downsample_curve, even_ticks
from logreg_core.plotting.boundary import boundary_segments, shading
from logreg_core.plotting.canvas import Colour
from logreg_core.plotting.plane import Axis, Plane
from logreg_core.reports.svg import hex_of, path_of
from logreg_core.training.snapshot import Snapshot

_MAX_POINTS = 1500
_LEFT, _TOP, _WIDTH, _HEIGHT, _CELLS = 92, 10, 380, 320, 95
_MARKER_PATHS = (
    "M-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0",
    "M0-4.6L4.2 3H-4.2z",
    "M-3.2-3.2H3.2V3.2H-3.2z",
    "M0-4.6L4.6 0 0 4.6-4.6 0z",
    "M0 4.6L4.2-3H-4.2z",
)


def run_plots(fit: Fit, plane: Plane) -> str:
    """The HTML of a legend, the decision boundary in `plane`, and the cost curve."""
    problem = fit.problem
    legend = " ".join(
        f'<svg width="14" height="12">{_marker(level, 7, 7)}</svg>&nbsp;{escape(name)}'
        for level, name in zip(problem.classes.levels, problem.classes.titles, strict=True)
    )
    caption = "The predicted class."
    if problem.test.n_rows:
        caption += " Test rows are hollow."
    if plane.off_axis:
        caption += " This is a slice, with the other features at their training means."
    if len(problem.table_rows) > _MAX_POINTS:
        caption += f" {_MAX_POINTS:,} of the rows are drawn."
    boundary = _figure(_boundary_chart(plane, fit.evaluation), caption)
    if fit.solved:  # it took no steps
        return f"<p>{legend}</p>{boundary}"
    caption = "The cost at each step, with the steps on a log axis."
    return f"<p>{legend}</p>{boundary}{_figure(_cost_chart(fit.snapshot), caption)}"


def _figure(svg: str, caption: str) -> str:
    return f"<figure>{svg}<figcaption>{escape(caption)}</figcaption></figure>"


def _colour(level: int) -> str:
    return hex_of(Colour("class", level))


def _marker(level: int, x: float, y: float, hollow: bool = False) -> str:
    fill, edge = ("#fff", _colour(level)) if hollow else (_colour(level), "#fff")
    shape = _MARKER_PATHS[level % len(_MARKER_PATHS)]
    transform = f"translate({x:.1f} {y:.1f})"
    return f'<path transform="{transform}" d="{shape}" fill="{fill}" stroke="{edge}"/>'


class _Chart:
    """An SVG plot area that maps data coordinates to pixels."""

    def __init__(self, x: Span, y: Span) -> None:
        self._x, self._y = x, y

    def pixels(self, x: Vector | float, y: Vector | float) -> Matrix:
        (left, right), (bottom, top) = self._x, self._y
        across, down = (x - left) / (right - left) * _WIDTH, (top - y) / (top - bottom) * _HEIGHT
        return np.stack(np.broadcast_arrays(across, down), axis=-1)

    def svg(self, contents: list[str], x_axis: tuple[str, Ticks], y_axis: tuple[str, Ticks]) -> str:
        """The SVG of `contents` in a frame, with each axis's title and tick labels."""

        def label(text: str, x: float, y: float, anchor: str = "middle", more: str = "") -> str:
            position = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
            return f"<text {position}{more}>{escape(text)}</text>"

        (x_title, x_ticks), (y_title, y_ticks) = x_axis, y_axis
        labels = [label(text, self.pixels(x, 0)[0], _HEIGHT + 17) for x, text in x_ticks]
        labels += [label(text, -6, self.pixels(0, y)[1] + 4, "end") for y, text in y_ticks]
        labels.append(label(x_title, _WIDTH / 2, _HEIGHT + 38))
        labels.append(label(y_title, -_HEIGHT / 2, 14 - _LEFT, more=' transform="rotate(-90)"'))
        size = f'width="{_WIDTH}" height="{_HEIGHT}"'
        box = f"{-_LEFT} {-_TOP} {_LEFT + _WIDTH + 24} {_TOP + _HEIGHT + 46}"
        return (
            f'<svg viewBox="{box}" role="img">'
            f'<svg {size}>{"".join(contents)}</svg><rect {size} fill="none" stroke="#c5ccd6"/>'
            f"{''.join(labels)}</svg>"
        )


def _polylines(lines: Matrix, colour: str) -> str:
    stroke = f'stroke="{colour}" stroke-width="2" stroke-linecap="round"'
    return f'<path d="{path_of(lines)}" fill="none" {stroke}/>'


def _cost_chart(run: Snapshot) -> str:
    log_steps = np.log10(1 + max(run.step, 10))
    top = 1.05 * min(max(float(curve.highest.max()) for curve in run.curves), 1e300) or 1.0
    chart, contents = _Chart((0, 1.03 * log_steps), (0, top)), []
    for curve, level in zip(run.curves, run.problem.model_levels, strict=True):
        records, costs = downsample_curve(curve, np.log10(1 + curve.steps) * _WIDTH / log_steps)
        points = chart.pixels(np.log10(1 + curve.steps[records]), costs)
        contents += [_polylines(points[None], _colour(level)), _marker(level, *points[-1])]
    decades = range(1, 1 + int(log_steps), 1 + int(log_steps) // 6)
    steps = [(0.0, "0"), *((float(np.log10(1 + 10**n)), f"{10**n:,}") for n in decades)]
    return chart.svg(contents, ("step", steps), ("cost", even_ticks(0, top, 8)))


def _boundary_chart(plane: Plane, evaluation: Evaluation) -> str:
    problem, model, spans = plane.problem, evaluation.model, (plane.x.span, plane.y.span)
    chart, levels, contents = _Chart(*spans), problem.classes.levels, []
    if not model.is_blank:
        contents += _regions(shading(plane, model, *spans, _CELLS).predicted[::-1].tolist(), levels)
        ends = boundary_segments(plane, model, *spans)
        contents.append(_polylines(chart.pixels(ends[..., 0], ends[..., 1]), "#1c2430"))
    rows = np.random.default_rng(0).permutation(len(problem.table_rows))[:_MAX_POINTS]
    points = chart.pixels(plane.x.positions[rows], plane.y.positions[rows])
    for row, (x, y) in zip(rows, points, strict=True):
        if np.isfinite(x + y):
            contents.append(_marker(levels[problem.labels[row]], x, y, row >= problem.train.n_rows))
    return chart.svg(contents, _title_and_ticks(plane.x), _title_and_ticks(plane.y))


def _regions(predicted: list[list[int]], levels: tuple[int, ...]) -> list[str]:
    """An SVG path for each class's decision region, from a grid of predicted labels."""
    paths = dict.fromkeys(range(len(levels)), "")
    for y, line in enumerate(predicted):
        x = 0
        for label, cells in groupby(line):
            length = len(list(cells))
            paths[label] += f"M{x} {y}h{length}v1h{-length}z"
            x += length
    scale = f'transform="scale({_WIDTH / _CELLS} {_HEIGHT / _CELLS})" opacity="0.18"'
    fills = ((path, _colour(levels[n])) for n, path in paths.items() if path)
    return [f'<path {scale} d="{path}" fill="{colour}"/>' for path, colour in fills]


def _title_and_ticks(axis: Axis) -> tuple[str, Ticks]:
    names = list(enumerate(axis.column.levels))[:: 1 + len(axis.column.levels) // 7]
    strips: Ticks = [(n, shortened(name, 11)) for n, name in names]
    ticks = strips if axis.is_categorical else even_ticks(*axis.span, 7)
    return shortened(axis.column.title, 50), ticks
