"""Gradient descent by a user's gradient beside ours, and the charts that compare the two."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.checker.inputs import training_rows
from logreg_core.checker.process import TIME_LIMIT, run_in_child
from logreg_core.data.problem import Problem
from logreg_core.errors import CancelCheck
from logreg_core.formatting import short_number
from logreg_core.model.prediction import Model
from logreg_core.plotting.axes import round_up
from logreg_core.plotting.boundary import boundary_segments
from logreg_core.plotting.canvas import Box, Canvas, Colour, LegendItems
from logreg_core.plotting.chart import ChartGrid, Line, Mark, Plot, Points, Scale, XYChart
from logreg_core.plotting.plane import Axis, Plane
from logreg_core.training.state import RECORDED_STEPS, StepRule

_SECONDS = 2.0  # of descent
_MAX_CELLS, _MAX_POINTS = 100_000, 300
_MIN_STEPS_SHOWN = 50
# Ours is wide and drawn first, so that both can be seen when they agree.
_RUNNERS = ("yours", Colour("series", 3), 2.2), ("ours", Colour("tint_border"), 6.5)
_LATER = Colour("series", 3, 0.45), Colour("tint")  # for the steps after the one on show
_MIN_CHART_WIDTH = 250


class RaceRequest(NamedTuple):
    """All that a race depends on, apart from the user's file."""

    problem: Problem
    score: int  # whose class is trained against the rest
    start: tuple[float, ...]
    rule: StepRule


@dataclass(frozen=True, eq=False)
class GradientRace:
    """Two descents from one start, at some of their steps. The user's comes first."""

    request: RaceRequest
    steps: Vector  # (records,)
    costs: Matrix  # (2, records), both by our formula
    thetas: Matrix  # (2, records, terms)
    caption: str

    def record_at(self, step: int) -> int:
        """The last record at or before a step."""
        return int(self.steps.searchsorted(step, "right")) - 1


def run_race(path: Path, request: RaceRequest, check: CancelCheck = lambda: None) -> GradientRace:
    """Descend by a file's gradient and by ours. Raises `InputError` if the file's code fails."""
    problem, score, start, rule = request
    X, y = training_rows(problem, score, _MAX_CELLS)
    l2 = problem.l2 * len(y) / problem.train.n_cases  # λ/m stays the same on a sample
    arrays = {"X": X, "y": y, "start": np.array(start), "recorded": RECORDED_STEPS}
    options = {"task": "race", "l2": l2, "seconds": _SECONDS, **rule._asdict()}
    result = run_in_child(path, options, arrays, TIME_LIMIT, check)
    records = np.array(result["records"], float)

    notes = [f"Gradient descent with α = {short_number(rule.alpha)}"]
    if len(problem.classes.names) > 2:
        notes[0] += ", one class against the rest"
    if len(y) < problem.train.n_cases:
        notes[0] += f", on {len(y):,} of the training {problem.noun}s"
    if problem.l2 and "gradient" not in result["takes_lambda"]:
        notes.append("Your gradient takes no λ, so neither has the L2 penalty")
    if problem.l1 or problem.balanced:
        notes.append("Neither has an L1 penalty or class weights")
    if not result["is_finished"]:
        notes.append(f"The race ends at step {records[-1, 0]:,.0f}")
    thetas = records[:, 3:].reshape(len(records), 2, -1).transpose(1, 0, 2)
    return GradientRace(request, records[:, 0], records[:, 1:3].T, thetas, f"{'. '.join(notes)}.")


class RaceChart:
    """Both cost curves up to a step, and beside them both boundaries if there is room."""

    title = "Gradient descent by your gradient and by ours"

    def __init__(self, race: GradientRace, plane: Plane, step: int) -> None:
        self._race, self._plane, self._now = race, plane, race.record_at(step)
        self.legend: LegendItems = [
            (f"{name}: cost {cost:.4g}" if np.isfinite(cost) else f"{name}: overflowed", colour)
            for (name, colour, _), cost in zip(_RUNNERS, race.costs[:, self._now], strict=True)
        ]

    def height_for(self, canvas: Canvas, width: float) -> float:
        return 10 * canvas.line_height

    def draw(self, canvas: Canvas, box: Box) -> None:
        charts = [_cost_chart(self._race, self._now)]
        if box.width >= 2 * _MIN_CHART_WIDTH:
            charts.append(_boundary_chart(self._race, self._plane, self._now))
        ChartGrid("", charts, legend=self.legend).draw(canvas, box)


def _cost_chart(race: GradientRace, now: int) -> XYChart:
    last_step = round_up(max(race.steps[now], _MIN_STEPS_SHOWN))
    end = race.record_at(int(last_step)) + 1
    steps, costs = race.steps[:end], np.nan_to_num(race.costs[:, :end], nan=np.inf)
    # A cost that runs away leaves the chart, so that ours does not become a flat line.
    ours = costs[1][np.isfinite(costs[1])].max(initial=1e-9)
    top = 1.03 * min(costs.max(initial=ours), 2.5 * ours)
    marks: list[Mark] = []
    for n in (1, 0):
        (_, colour, width), cost = _RUNNERS[n], costs[n]
        is_inside = cost <= top
        is_drawn = is_inside | np.append(False, is_inside[:-1]) | np.append(is_inside[1:], False)
        shown = np.where(is_drawn, cost, np.nan)
        marks.append(Line(steps[now:], shown[now:], _LATER[n], width if n else 1))
        marks.append(Line(steps[: now + 1], shown[: now + 1], colour, width))
        if is_inside[now]:
            marks.append(Points(steps[[now]], cost[[now]], colour, width / 2 + 3))
    return XYChart("", Scale(0, last_step, "step"), Scale(0, top, "cost J"), marks)


class _Segments(NamedTuple):
    """A mark of separate lines, (lines, 2 ends, xy)."""

    ends: Matrix
    colour: Colour
    width: float

    def draw(self, plot: Plot) -> None:
        pixels = plot.pixels(self.ends[..., 0], self.ends[..., 1])
        plot.canvas.segments(pixels, self.colour, self.width)


def _boundary_chart(race: GradientRace, plane: Plane, now: int) -> XYChart:
    problem, points, lines = plane.problem, list[Mark](), list[Mark]()
    rows = np.arange(0, problem.train.n_rows, problem.train.n_rows // _MAX_POINTS + 1)
    for label, level in enumerate(problem.classes.levels):
        own = rows[problem.labels[rows] == label]
        x, y = plane.x.positions[own], plane.y.positions[own]
        points.append(Points(x, y, Colour("class", level, 0.7), 2.8))
    for n in (1, 0):
        (_, colour, width), theta = _RUNNERS[n], race.thetas[n, now]
        if 0 < np.abs(theta).max() < 1e100:
            ends = boundary_segments(plane, Model(problem, theta[None]), plane.x.span, plane.y.span)
            lines.append(_Segments(ends, colour, width))
    return XYChart("", _scale(plane.x), _scale(plane.y), [*lines, *points])


def _scale(axis: Axis) -> Scale:
    if axis.is_categorical:
        return Scale(*axis.span, axis.column.name, "levels", axis.column.levels)
    return Scale(*axis.span, axis.column.name)
