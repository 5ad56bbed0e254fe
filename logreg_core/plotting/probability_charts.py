"""Charts of what a model's probabilities mean: odds, the likelihood and calibration."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Vector
from logreg_core.data.problem import Problem
from logreg_core.data.split import sample_for_plot
from logreg_core.data.task import REST
from logreg_core.formatting import counted, plain_number, power_of_ten, short_number, shortened
from logreg_core.gradient_descent import sigmoid
from logreg_core.model.metrics import ScoredRows
from logreg_core.model.prediction import Model
from logreg_core.plotting.axes import round_up
from logreg_core.plotting.canvas import ACCENT, CARD, DANGER, MUTED, Chart, Colour
from logreg_core.plotting.chart import Bars, ChartGrid, Label, Line, Mark, Points, Scale, XYChart
from logreg_core.plotting.performance_charts import calibration_chart
from logreg_core.plotting.plane import Axis
from logreg_core.plotting.sigmoid import row_loss

_MAX_POINTS, _MAX_BARS = 400, 150
_MAX_ODDS = 12
_LEAST_SQUARES = Colour("series", 3)


class CaptionedChart(NamedTuple):
    """A chart, or a sentence in its place, with the words that go under it."""

    chart: Chart | str
    caption: str = ""


def least_squares_line(problem: Problem, axis: Axis, positive: int) -> tuple[float, float]:
    """The intercept and slope of the linear regression of the labels, 0 or 1, on one feature."""
    rows = slice(problem.train.n_rows)
    x, y, cases = axis.positions[rows], problem.labels[rows] == positive, problem.counts_of(rows)
    known = np.isfinite(x)
    x, y, cases = x[known], y[known], None if cases is None else cases[known]
    mean_x, mean_y = np.average(x, weights=cases), np.average(y, weights=cases)
    variance = np.average((x - mean_x) ** 2, weights=cases)
    slope = np.average((x - mean_x) * y, weights=cases) / variance if variance else 0
    return float(mean_y - slope * mean_x), float(slope)


def odds_charts(
    model: Model, score: int, axis: Axis, with_least_squares: bool, with_odds: bool
) -> CaptionedChart:
    """One class's probability against one feature, and `with_odds` its odds and log-odds too."""
    problem, name = model.problem, shortened(axis.column.name, 30)
    if axis.is_categorical or axis.feature is None:
        return CaptionedChart(
            f"{name} is a category. Choose a number as the feature on the x axis."
        )
    feature, positive = axis.feature, problem.classes.positives[score]

    def log_odds(x: Vector) -> Vector:
        with np.errstate(all="ignore"):
            return np.clip(problem.family.log_odds(model.scores_at({feature: x}), score), -700, 700)

    xs = np.linspace(*axis.span, 200)
    z, x_scale = log_odds(xs), Scale(*axis.span, shortened(axis.column.title, 36))
    reach = min(max(round_up(np.nanmax(np.abs(z), initial=1)), 2), 50)
    own = shortened(problem.classes.titles[positive], 20)
    scales: dict[str, tuple[Callable[[Vector], Vector], Scale]] = {
        "Probability": (sigmoid, Scale(-0.04, 1.04, f"p = P({own})")),
        "Odds": (np.exp, Scale(0, _MAX_ODDS, "p / (1 − p)")),
        "Log-odds": (np.asarray, Scale(-reach, reach, "z = log(p / (1 − p))")),
    }
    rows, sentences = _labelled_rows(problem, axis, positive), []
    if with_least_squares:
        intercept, slope = least_squares_line(problem, axis, positive)
        fitted = intercept + slope * xs
        scales["Probability"] = sigmoid, Scale(-0.45, 1.45, f"p = P({own})")
        rows += _least_squares_marks(xs, fitted)
        if not with_odds:
            rows += _crossing(xs, fitted - 0.5, _LEAST_SQUARES, -1) + _crossing(xs, z, ACCENT, 1)
        if fitted.min() < 0 or fitted.max() > 1:
            sentences.append("Where it is red, the least-squares line is below 0 or above 1.")
    steps = np.empty(0)
    if with_odds and np.isfinite(z).all() and np.ptp(z) > 1e-6 and np.allclose(np.diff(z, 2), 0):
        rate = (z[-1] - z[0]) / (xs[-1] - xs[0])
        step = round_up(min(0.7 / abs(rate), (xs[-1] - xs[0]) / 12))
        steps = step * (round(xs[np.abs(z).argmin()] / step) + np.arange(-1, 2))
        steps = steps[(steps > xs[0]) & (steps < xs[-1])]
        sentences.append(
            f"Each {short_number(step)} more of {name} adds {plain_number(rate * step, 3)} to the "
            f"log-odds, and so multiplies the odds by {plain_number(math.exp(rate * step), 3)}."
        )
    if len(problem.inputs) > 1:
        sentences.append("The other features are fixed, as in the boundary's slice.")

    charts = []
    for title, (convert, scale) in list(scales.items())[: 3 if with_odds else 1]:
        values, at_steps = convert(z), convert(log_odds(steps))
        marks: list[Mark] = [
            *(rows if title == "Probability" else ()),
            Line(
                xs, np.where((values >= scale.low) & (values <= scale.high), values, np.nan), ACCENT
            ),
        ]
        is_shown = (at_steps >= scale.low) & (at_steps <= scale.high)
        marks.append(Points(steps[is_shown], at_steps[is_shown], ACCENT, 4, inside=CARD))
        listed_values = " → ".join(plain_number(round(each, 2), 3) for each in at_steps.tolist())
        heading = f"{title}: {listed_values}" if len(steps) else title
        charts.append(XYChart(heading if with_odds else "", x_scale, scale, marks))
    legend = [("logistic regression", ACCENT), ("least squares", _LEAST_SQUARES)]
    grid = ChartGrid("", charts, legend=legend if with_least_squares else (), narrowest=250)
    return CaptionedChart(grid, " ".join(sentences))


def _labelled_rows(problem: Problem, axis: Axis, positive: int) -> list[Mark]:
    """A sample of the training rows, each at its label of 0 or 1."""
    rows = sample_for_plot(problem.labels[: problem.train.n_rows], _MAX_POINTS)
    jitter = np.random.default_rng(0).uniform(-0.02, 0.02, len(rows))
    labels = problem.labels[rows]
    return [
        Points(
            axis.positions[rows[labels == label]],
            (label == positive) + jitter[labels == label],
            Colour("class", level, 0.7),
            3,
        )
        for label, level in enumerate(problem.classes.levels)
    ]


def _least_squares_marks(xs: Vector, fitted: Vector) -> list[Mark]:
    """The least-squares line, in another colour wherever it cannot be a probability."""
    shown = np.where(np.abs(fitted - 0.5) < 0.95, fitted, np.nan)
    return [
        *(Line(xs[[0, -1]], np.full(2, level), MUTED.faded(0.5), 1) for level in (0.0, 0.5, 1.0)),
        Line(xs, shown, _LEAST_SQUARES),
        *(Line(xs[part], shown[part], DANGER, 3.2) for part in (fitted < 0, fitted > 1)),
    ]


def _crossing(xs: Vector, excess: Vector, colour: Colour, side: int) -> list[Mark]:
    """A labelled point where a curve first passes a height of 0.5, given its excess over that."""
    for n in np.flatnonzero(excess[:-1] * excess[1:] < 0)[:1]:
        x = float(xs[n] + (xs[n + 1] - xs[n]) * excess[n] / (excess[n] - excess[n + 1]))
        point = Points(np.array([x]), np.array([0.5]), colour, 4.5)
        return [point, Label(x, 0.5, plain_number(x, 3), colour, (side,), (side,))]
    return []


def likelihood_chart(model: Model, score: int, axis: Axis) -> CaptionedChart:
    """A bar for each training row's probability of its own label, under the product of them all."""
    problem, m = model.problem, model.problem.train.n_rows
    labels, classes = problem.labels[:m], problem.classes
    with np.errstate(all="ignore"):
        scores = np.hstack(list(model.all_scores()))[:, :m]
        if problem.family.is_joint:
            outcomes, levels, names = labels, classes.levels, classes.titles
            losses = problem.family.row_losses(scores)[labels, np.arange(m)]
        else:
            positive, is_pair = classes.positives[score], len(classes.names) == 2
            outcomes = (labels == positive).astype(np.int8)
            levels = classes.levels if is_pair else (REST, classes.levels[positive])
            names = classes.titles if is_pair else ("the rest", classes.titles[positive])
            losses = row_loss(scores[score], outcomes)
    mean_loss = float(np.average(losses, weights=problem.counts_of(slice(m))))
    rows = sample_for_plot(outcomes, _MAX_BARS)
    rows = rows[np.lexsort((axis.positions[rows], outcomes[rows]))]
    heights, edges = np.exp(-losses[rows]), np.arange(len(rows) + 1.0)

    def describe(n: int) -> str:
        row = rows[n]
        return f"Row {problem.row_name(row)}: P({names[outcomes[row]]}) = {heights[n]:.3f}"

    marks: list[Mark] = [
        Bars(edges, np.where(outcomes[rows] == n, heights, 0), Colour("class", level), describe)
        for n, level in enumerate(levels)
    ]
    total = -mean_loss * problem.train.n_cases
    lowest = int(heights.argmin())
    factors = " × ".join(
        plain_number(each, 1 if each < 0.01 else 2)
        for each in heights[max(lowest - 1, 0) : lowest + 1]
    )
    which = (
        "training rows" if len(rows) == m else f"{len(rows)} of the {counted(m, 'training row')}"
    )
    chart = XYChart(
        f"Likelihood = … {factors} … = {power_of_ten(total / math.log(10))}",
        Scale(0, len(rows), f"{which}, by label and {shortened(axis.column.name, 24)}", "bare"),
        Scale(0, 1, "P(own label)"),
        marks,
        [(name, Colour("class", level)) for name, level in zip(names, levels, strict=True)][:12],
    )
    caption = (
        f"The likelihood is the product over all rows. Its logarithm is {plain_number(total)}, and "
        f"dividing by −{problem.train.n_cases:,} gives the mean log loss, "
        f"{plain_number(mean_loss, 3)}."
    )
    return CaptionedChart(chart, caption)


def calibration_of(model: Model, score: int, axis: Axis) -> CaptionedChart:
    """One class's calibration on the test rows, or on the training rows if there are none."""
    problem = model.problem
    is_test = problem.test.n_rows > 0
    chart = calibration_chart(ScoredRows.of(model, is_test), problem.classes.positives[score])
    return CaptionedChart(
        chart,
        f"The {'test' if is_test else 'training'} rows, in groups by predicted probability, with "
        "95% intervals. A calibrated model's groups lie on the diagonal.",
    )
