"""The HTML report of a fit: one page with SVG plots, and no scripts or external resources."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.summary import about_values
from logreg_core.data.task import REST
from logreg_core.formatting import counted, listed, quoted, short_number, shortened
from logreg_core.model.fit import Fit
from logreg_core.model.metrics import Evaluation
from logreg_core.plotting.axes import (
    CLASS_COLOURS,
    REST_COLOUR,
    Span,
    Ticks,
    downsample_curve,
    even_ticks,
)
from logreg_core.plotting.boundary import boundary_segments, shading
from logreg_core.plotting.plane import Axis, Plane
from logreg_core.reports.sentences import (
    describe_collinearity,
    describe_contrast,
    describe_fit,
    describe_references,
    describe_rows,
    remarks_on,
    why_stopped,
)
from logreg_core.reports.tables import (
    STATISTICS_HEADINGS,
    confusion_table,
    fit_metrics_table,
    has_every_coefficient,
    statistics_table,
    weights_table,
)
from logreg_core.settings import OPTIONS
from logreg_core.training.snapshot import Snapshot

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; overflow-wrap: anywhere; }
body { max-width: 62em; margin: 2em auto; padding: 0 1em; }
h2 { margin: 1.6em 0 0.4em; border-bottom: 1px solid #d7dce3; }
table { border-collapse: collapse; margin: 0.6em 0; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2em 0.8em; text-align: right; border-bottom: 1px solid #eceff3; }
th, figcaption { color: #616c7c; font-weight: normal; }
.words th, .words td, th:first-child, td:first-child { text-align: left; }
figure { display: inline-block; vertical-align: top; width: 30em; max-width: 100%; margin: 0; }
figcaption { margin: 0 1.5em 0 5.5em; font-size: 90%; }
svg { font-size: 12px; }
</style>
"""

_MAX_POINTS = 1500
_LEFT, _TOP, _WIDTH, _HEIGHT, _CELLS = 92, 10, 380, 320, 95
_MARKER_PATHS = (
    "M-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0",
    "M0-4.6L4.2 3H-4.2z",
    "M-3.2-3.2H3.2V3.2H-3.2z",
    "M0-4.6L4.6 0 0 4.6-4.6 0z",
    "M0 4.6L4.2-3H-4.2z",
)


def html_report(fit: Fit, plane: Plane) -> str:
    """The HTML page for a fit, with the decision boundary drawn in `plane`."""
    problem = fit.problem
    title = f"Predicting {quoted(problem.classes.column.name)} in {problem.table.name}"
    sections = {
        "Verdict": _verdicts(fit),
        "Plots": _plots(fit, plane),
        "Coefficients": _coefficients(fit),
        "Data": _data(fit),
        "Settings": _settings(fit),
    }
    body = "".join(f"<h2>{name}</h2>\n{content}\n" for name, content in sections.items())
    return f"{_HEAD}{_tag('title', title)}{_tag('h1', title)}{body}</html>\n"


def _verdicts(fit: Fit) -> str:
    run = fit.snapshot
    names = fit.problem.model_titles if fit.problem.n_models > 1 else ["The model"]
    lines = [check.sentence for check in fit.checks if check.outcome != "note"]
    for n, name in enumerate(names):
        why = why_stopped(run.stopped[n] or "user", run.steps[n])
        lines.append(f"{name} {why}. {fit.verdicts[n].sentence}")
    tables = fit_metrics_table(fit), confusion_table(fit.evaluation)
    return _paragraphs(lines) + "".join(_table(each[0], each[1:]) for each in tables)


def _plots(fit: Fit, plane: Plane) -> str:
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
    caption = "The cost at each step, with the steps on a log axis."
    return f"<p>{legend}</p>{boundary}{_figure(_cost_chart(fit.snapshot), caption)}"


def _run_coefficients(fit: Fit) -> str:
    """The run's own coefficients, unless the tables of statistics already give just those."""
    if fit.is_at_optimum and has_every_coefficient(fit.statistics):
        return ""
    sentences = ["Of this run, in original units."]
    if with_contrasts := next((each for each in fit.statistics if each.contrasts), None):
        model, names = fit.comparable_model, np.array(fit.terms)
        if fit.problem.family.is_joint:
            reference = fit.problem.classes.title_of(with_contrasts.contrasts[0].against)
            sentences.append(f"Each class is measured from {reference}.")
        if model.theta[:, np.isin(names, with_contrasts.collinear_terms)].any():
            sentences.append(describe_collinearity(with_contrasts))
        elif with_contrasts.collinear_terms:
            sentences.append("A collinear term's weight is added to the terms that make it.")
        if not fit.is_at_optimum:
            sentences.append("They differ from the optimum's below by what the run had left to go.")
    headings, *rows = weights_table(fit.comparable_model, "Term")
    return _tag("p", " ".join(sentences)) + _table(headings, rows)


def _coefficients(fit: Fit) -> str:
    problem, html = fit.problem, _run_coefficients(fit)
    for name, statistics in zip(problem.model_titles, fit.statistics, strict=True):
        for contrast in statistics.centred_contrasts:
            pair = describe_contrast(contrast, problem)
            html += _tag("h3", f"{pair}, at the optimum on {describe_rows(problem)}")
            html += _table(STATISTICS_HEADINGS, statistics_table(contrast, statistics, problem))
        if statistics.contrasts:
            html += _tag("p", describe_fit(statistics))
        html += _paragraphs(f"{name}: {each}" for each in remarks_on(statistics, problem))
    return html + _paragraphs([describe_references(problem)])


def _data(fit: Fit) -> str:
    problem = fit.problem
    table, classes = problem.table, problem.classes
    parts = f"{problem.train.n_rows:,} for training and {problem.test.n_rows:,} for testing"
    sizes = f"{counted(table.n_rows, 'row')}: {parts}."
    class_sizes = zip(classes.column.levels, classes.counts, strict=True)
    counts = listed((f"{name} ({n:,})" for name, n in class_sizes), 100)
    columns = (table.columns[feature] for feature in problem.task.features)
    rows = [[each.name, each.kind, f"{each.n_missing:,}", about_values(each)] for each in columns]
    notes = (check.sentence for check in fit.checks if check.outcome == "note")
    opening = _paragraphs([sizes, f"The classes are {counts}.", *problem.notes, *notes])
    return opening + _table(["Feature", "Kind", "Missing", "Values"], rows, is_text=True)


def _settings(fit: Fit) -> str:
    run = fit.snapshot
    values = vars(fit.settings) | {"alpha": run.rule.alpha, "epsilon": run.rule.epsilon}
    rows = [[OPTIONS[name].label, OPTIONS[name].format(value)] for name, value in values.items()]
    notes = []
    if fit.recording and fit.recording.has_own_start:
        notes.append("The run started from weights set by hand, or carried over an edit.")
    for change in run.changes:
        when = f"At step {max(change.steps):,}"
        if change.value is None:
            notes.append(f"{when}, the run jumped to the optimum.")
        else:
            notes.append(f"{when}, {change.setting} became {short_number(change.value)}.")
    return _table(["Setting", "Value"], rows, is_text=True) + _paragraphs(notes)


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>\n"


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(_tag("p", each) for each in texts if each)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], is_text: bool = False) -> str:
    lines = [("th", headings), *(("td", row) for row in rows)]
    cells = "".join(f"<tr>{''.join(_tag(tag, cell) for cell in row)}</tr>" for tag, row in lines)
    return f'<table class="{"words" if is_text else "figures"}">{cells}</table>'


def _figure(svg: str, caption: str) -> str:
    return f"<figure>{svg}{_tag('figcaption', caption)}</figure>"


def _colour(level: int) -> str:
    return REST_COLOUR if level == REST else CLASS_COLOURS[level % len(CLASS_COLOURS)]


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
    path = "".join("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in each.tolist()) for each in lines)
    stroke = f'stroke="{colour}" stroke-width="2" stroke-linecap="round"'
    return f'<path d="{path}" fill="none" {stroke}/>'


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
