"""The Sigmoid tab: every row on the sigmoid curve, and below that on its loss curve."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data import REST
from logreg_core.formatting import plain_number, shortened
from logreg_core.gradient_descent import sigmoid
from logreg_core.model import Model
from logreg_core.plotting import (
    MAX_SINGLE_ROWS,
    ScoreDistribution,
    round_up,
    row_loss,
    score_distribution,
)

from ..controls.selection import ModelChoice
from ..state.jobs import LatestResult
from ..state.selection import Selection
from ..state.session import Session
from ..view import PlotView
from ..widgets.canvas import PlotCanvas, TickAxis
from ..widgets.drawing import (
    LabelPlacer,
    colour_of,
    dashed,
    draw_line,
    draw_markers,
    draw_rows,
    draw_segments,
    faded,
    nearest,
)
from ..widgets.figure import class_entries
from ..widgets.layouts import column
from ..widgets.theme import theme

_MAX_STEMS, _MAX_SELECTED = 300, 200
_QUICK_CELLS = 300_000  # below this size, the GUI thread computes the scores


class _ScorePlot(PlotCanvas):
    """A plot of the rows against their score z, each at a height that depends on z and y."""

    def __init__(
        self, selection: Selection, name: str, height: Callable[[Vector, Vector], Vector]
    ) -> None:
        super().__init__({"bottom": TickAxis("bottom"), "left": TickAxis("left")})
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.box.setMouseEnabled(False, False)
        self.axes["left"].setWidth(54)  # the same in both plots, so that their z lines up
        self.scores: ScoreDistribution | None = None
        self._selection, self._height = selection, height
        self._layer = self.add_layer(self._draw)
        selection.rows_changed.connect(self.viewport().update)

    def show_scores(
        self, scores: ScoreDistribution | None, z_limit: float, heights: tuple[float, float]
    ) -> None:
        if self.spans != ((-z_limit, z_limit), heights):
            self.box.setRange(xRange=(-z_limit, z_limit), yRange=heights, padding=0)
        if scores is not self.scores:
            self.scores = scores
            self._layer.update()
            self.update_readout()

    def pixels_of(self, rows: Indices) -> Matrix:
        assert self.scores is not None
        z, labels = self.scores.z[rows], self.scores.model.problem.labels[rows]
        return self.to_pixels(z, self._height(z, labels == self.scores.positive))

    def draw_curves(self, painter: QPainter, scores: ScoreDistribution, z: Vector) -> None:
        """Draw whatever lies behind the rows, with curves through the points `z`."""

    def readout_lines(self, pointer: QPointF) -> list[str]:
        if self.scores is None or not len(rows := self._nearest(pointer)):
            return []
        problem, z = self.scores.model.problem, self.scores.z[rows]
        label = problem.labels[rows[0]]
        y, title = int(label == self.scores.positive), problem.classes.titles[label]
        return [
            f"Row {problem.row_name(rows[0])}: {shortened(title, 30)}",
            f"z = {plain_number(z[0])}",
            f"h = {plain_number(sigmoid(z)[0])}, y = {y}",
            f"loss = {plain_number(row_loss(z, y)[0])}",
        ]

    def click_at(self, pixel: QPointF, event: QMouseEvent) -> None:
        if self.scores:
            self._selection.select(self.scores.model.problem.table_rows[self._nearest(pixel)])

    def _nearest(self, pointer: QPointF) -> Indices:
        assert self.scores is not None
        rows = np.concatenate(_wrong_and_correct(self.scores))
        return rows[nearest(self.pixels_of(rows), pointer)[:1]]

    def _draw(self, painter: QPainter) -> None:
        if (scores := self.scores) is None:
            return
        # Closer together near 0, where the curves bend.
        z = np.sinh(np.linspace(-1, 1, 101) * np.arcsinh(self.spans[0][1]))
        self.draw_curves(painter, scores, z)
        problem, size = scores.model.problem, 9 if len(scores.z) < 400 else 7
        for rows in reversed(_wrong_and_correct(scores)):  # so that no error is covered
            draw_rows(painter, problem, rows, self.pixels_of(rows), size)
        selected = self._selection.rows[:_MAX_SELECTED]
        places = problem.positions[selected[selected < problem.table.n_rows]]
        draw_markers(painter, self.pixels_of(places[places >= 0]), 0, "selected")


def _wrong_and_correct(scores: ScoreDistribution) -> tuple[Indices, Indices]:
    """The drawn rows on the wrong side of the threshold, and those on the correct side."""
    rows = scores.drawn_rows
    y = scores.model.problem.labels[rows] == scores.positive
    is_wrong = (scores.z[rows] >= scores.model.cutoff) != y
    return rows[is_wrong], rows[~is_wrong]


def _colours(scores: ScoreDistribution) -> tuple[QColor, QColor]:
    """The colours of the rows with y = 0 and of those with y = 1."""
    levels = scores.model.problem.classes.levels
    return colour_of(levels[0] if len(levels) == 2 else REST), colour_of(levels[scores.positive])


class SigmoidPlot(_ScorePlot):
    """A plot of h = σ(z), with each row at its predicted probability."""

    def __init__(self, selection: Selection) -> None:
        super().__init__(selection, "Sigmoid plot", lambda z, _: sigmoid(z))

    def draw_curves(self, painter: QPainter, scores: ScoreDistribution, z: Vector) -> None:
        if len(scores.z) <= _MAX_STEMS:
            self._draw_stems(painter, scores)
        else:
            self._draw_histograms(painter, scores)
        cutoff, (left, right) = scores.model.cutoff, self.spans[0]
        threshold = float(sigmoid(np.array(cutoff)))
        across = np.array([[left, right], [cutoff, cutoff]])
        up = np.array([[threshold] * 2, [0, 1]])
        ends = self.to_pixels(across, up)
        draw_segments(painter, dashed(ends, 4), QColor(theme().muted), 1)
        targets = self.to_pixels(np.array([[left, right]] * 2), np.array([[0.0, 0], [1, 1]]))
        draw_segments(painter, targets, QColor(theme().border), 1)
        draw_line(painter, self.to_pixels(z, sigmoid(z)), QColor(theme().text), 1.6)
        labels, (negative, positive) = LabelPlacer(painter, self.box.rect()), _colours(scores)
        word = "threshold " if len(scores.model.theta) == 1 else ""
        labels.write(f"{word}{threshold:.4g}", ends[0, 0] + (4, -10), theme().muted)
        labels.write("y = 1", targets[1, 0] + (4, 10), positive)
        labels.write("y = 0", targets[0, 1] + (0, -10), negative)

    def _draw_stems(self, painter: QPainter, scores: ScoreDistribution) -> None:
        """Draw each row's error, as a line from its probability h to its label y."""
        y = scores.model.problem.labels == scores.positive
        ends = self.pixels_of(scores.drawn_rows), self.to_pixels(scores.z, y.astype(float))
        stems = np.stack(ends, axis=1)
        for side, colour in enumerate(_colours(scores)):
            draw_segments(painter, stems[y == side], faded(colour, 0.55), 1)

    def _draw_histograms(self, painter: QPainter, scores: ScoreDistribution) -> None:
        edges = np.linspace(-scores.limit, scores.limit, scores.counts.shape[1] + 1)
        for y, (counts, colour) in enumerate(zip(scores.counts, _colours(scores), strict=True)):
            heights = y + (0.3 - 0.6 * y) * counts / max(counts.max(), 1)  # up from 0, down from 1
            bases = self.to_pixels(edges[:-1], np.full(len(heights), y))[counts > 0]
            tips = self.to_pixels(edges[1:], heights)[counts > 0]
            for base, tip in zip(bases.tolist(), tips.tolist(), strict=True):
                bar = QRectF(QPointF(*base), QPointF(*tip)).normalized()
                painter.fillRect(bar, faded(colour, 0.35))


class LossPlot(_ScorePlot):
    """A plot of the log loss against z, for y = 0 and y = 1, with each row at its loss."""

    def __init__(self, selection: Selection) -> None:
        super().__init__(selection, "Loss plot", row_loss)

    def draw_curves(self, painter: QPainter, scores: ScoreDistribution, z: Vector) -> None:
        for y, colour in enumerate(_colours(scores)):
            draw_line(painter, self.to_pixels(z, row_loss(z, y)), colour, 1.6)
        labels, (negative, positive) = LabelPlacer(painter, self.box.rect()), _colours(scores)
        top = 0.9 * self.spans[1][1]
        left, right = self.to_pixels(np.array([-top, top]), np.array([top, top]))
        labels.write("y = 0: −log(1 − h)", right + (12, 8), negative)
        text = "y = 1: −log h"
        width = painter.fontMetrics().horizontalAdvance(text)
        labels.write(text, left + (-12 - width, 8), positive)


class SigmoidView(PlotView):
    """The Sigmoid tab: the sigmoid plot above the loss plot, on the same z axis."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.curve, self.loss = SigmoidPlot(session.selection), LossPlot(session.selection)
        self._scores: LatestResult[tuple[Model, int], ScoreDistribution] = LatestResult(
            session.jobs, lambda request, _: score_distribution(*request), self.refresh
        )
        plots = column(self.curve, self.loss, spacing=0)
        plots.setStretch(0, 3)
        plots.setStretch(1, 2)
        self.lay_out([ModelChoice(session, "Sigmoid of")], plots)

    def show_setup(self) -> None:
        problem = self.session.problem
        self.legend.show_entries(class_entries(problem, with_rings=False))
        self.curve.set_titles("", "h = σ(z)")
        self.loss.set_titles(problem.family.log_odds_title, "loss")
        marks = "Lines show its error, h − y."
        if len(problem.table_rows) > _MAX_STEMS:
            marks = "Bars count the rows of each y."
        if len(problem.table_rows) > MAX_SINGLE_ROWS:
            marks += " A marker stands for many."
        note = problem.family.log_odds_note
        self.explain(f"Each row at its z, with its probability and its loss. {marks}{note}")

    def show_frame(self) -> None:
        problem, score = self.session.problem, self.session.selection.score
        scores, z_limit, worst = None, 6.0, 0.0
        if evaluation := self.session.evaluation:
            quick = problem.train.x.size * len(problem.classes.positives) < _QUICK_CELLS
            scores = self._scores.result((problem, score), (evaluation.model, score), quick)
        if scores:
            z_limit, worst = scores.limit, scores.worst_loss
        top = max(4, round_up(1.1 * worst + 1))
        self.curve.show_scores(scores, 1.06 * z_limit, (-0.05, 1.05))
        self.loss.show_scores(scores, 1.06 * z_limit, (-0.05 * top, 1.07 * top))
