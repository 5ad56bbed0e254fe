"""Histograms of columns by class: small stacked ones, and a large one for each number."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.table import Column, Table
from logreg_core.data.task import REST, Task, class_column
from logreg_core.errors import InputError
from logreg_core.model.effects import Margins
from logreg_core.plotting.canvas import BORDER, Box, Canvas, Colour
from logreg_core.plotting.chart import Bars, ChartGrid, Scale, XYChart
from logreg_core.plotting.model_charts import class_colour, class_legend

_SAMPLE_ROWS, _BINS, _WIDEST_BAR = 20_000, 24, 26


@dataclass(frozen=True, eq=False)
class Distribution:
    """The number of cases of each class in each bin or level of a column."""

    title: str
    counts: Matrix  # (classes, bins)
    levels: Indices  # of the class column, which give the colours

    def height_for(self, canvas: Canvas, width: float) -> float:
        return canvas.line_height

    def draw(self, canvas: Canvas, box: Box) -> None:
        canvas.rule(box._replace(top=box.bottom), BORDER)
        heights = self.counts * box.height / max(self.counts.sum(axis=0).max(initial=0), 1)
        tops = box.bottom - np.where(heights > 0, np.maximum(heights, 0.8), 0).cumsum(axis=0)
        width = min(box.width / max(self.counts.shape[1], 1), _WIDEST_BAR)
        for k, n in np.argwhere(heights > 0).tolist():
            left, bottom = box.left + n * width, tops[k - 1, n] if k else box.bottom
            bar = Box(left, tops[k, n], left + width - 1, bottom)
            canvas.fill(bar, Colour("class", int(self.levels[k])))


class Distributions:
    """Makes any column's distribution, from a sample of the rows that a task's filter keeps."""

    def __init__(self, table: Table, task: Task | None) -> None:
        rows = np.arange(table.n_rows)
        if table.n_rows > _SAMPLE_ROWS:
            rows = np.sort(
                np.random.default_rng(0).choice(table.n_rows, _SAMPLE_ROWS, replace=False)
            )
        if task and task.where:
            values = {n: table.columns[n].values[rows] for n in task.where.sources}
            rows = rows[task.where.evaluate(values) == 1]
        classes = (
            class_column(table, task.target, task.cut).values[rows]
            if task
            else np.full(len(rows), np.nan)
        )
        self._levels, self._labels = np.unique(
            np.nan_to_num(classes, nan=REST).astype(int), return_inverse=True
        )
        self._rows, self._cases = (
            rows,
            np.ones(len(rows)) if table.cases is None else table.cases[rows],
        )

    def of(self, column: Column) -> Distribution:
        values = column.values[self._rows]
        is_present = ~np.isnan(values) & (column.kind != "text")
        bins = _bins_of(column, values[is_present])
        counts = np.zeros((len(self._levels), bins.max(initial=-1) + 1))
        np.add.at(counts, (self._labels[is_present], bins), self._cases[is_present])
        if column.kind != "number" and counts.shape[1] > _BINS:  # only the commonest levels
            counts = counts[:, np.argsort(-counts.sum(axis=0), kind="stable")[:_BINS]]
        return Distribution(column.name, counts, self._levels)


def _bins_of(column: Column, values: Vector) -> Indices:
    distinct, positions = np.unique(values, return_inverse=True)
    if column.kind != "number" or len(distinct) <= _BINS // 2:
        return positions
    low, high = distinct[0] / 2, distinct[-1] / 2  # halved, so that the range cannot overflow
    shares = (values / 2 - low) / (high - low)
    bins = (
        min(_BINS, int(distinct[-1] - distinct[0]) + 1)
        if column.is_whole and high - low < _BINS
        else _BINS
    )
    return np.asarray((shares * bins).clip(max=bins - 1), np.intp)


def class_histograms(margins: Margins, most: int) -> ChartGrid:
    """Histograms of two classes, back to back, for the features whose means differ most.

    They need no weights, so they can be drawn where the classes are separable.
    """
    problem, columns = margins.problem, margins.problem.table.columns
    numbers = [each for each in problem.inputs if columns[each].kind == "number"]
    values = {each: problem.values(each, margins.rows) for each in numbers}
    labels = problem.labels[margins.rows]
    weights = [margins.weights * (labels == label) for label in margins.labels]
    varying = [each for each in numbers if np.ptp(values[each])]
    if not (varying and all(each.any() for each in weights)):
        raise InputError("No feature has a finite weight, so there is no effect to plot.")

    def difference(feature: int) -> float:
        first, second = (np.average(values[feature], weights=each) for each in weights)
        return float(abs(first - second) / values[feature].std())

    def chart(feature: int) -> XYChart:
        x = Scale.around(values[feature], columns[feature].title)
        edges = np.linspace(x.low, x.high, _BINS + 1)
        counts = [np.histogram(values[feature], edges, weights=each)[0] for each in weights]

        def describe(side: int, n: int) -> str:
            name = problem.classes.titles[margins.labels[side]]
            return f"{name}: {counts[side][n]:,.0f} from {edges[n]:.3g} to {edges[n + 1]:.3g}"

        bars = [
            Bars(
                edges,
                sign * counts[side] / counts[side].max(),
                class_colour(problem, label).faded(0.8),
                partial(describe, side),
            )
            for side, (sign, label) in enumerate(zip((-1, 1), margins.labels, strict=True))
        ]
        return XYChart("", x, Scale(-1, 1, kind="bare"), bars)

    return ChartGrid(
        "The numeric features that differ most between the classes",
        [chart(each) for each in sorted(varying, key=difference, reverse=True)[:most]],
        "Each half has its own scale.",
        class_legend(problem, margins.labels[::-1]),
    )
