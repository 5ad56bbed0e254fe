"""The Sigmoid tab: every row on the sigmoid curve, and below that on its loss curve."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data import REST
from logreg_core.formatting import shortened
from logreg_core.gradient_descent import sigmoid
from logreg_core.model import Model
from logreg_core.plotting import (
    MOST_SINGLE_ROWS,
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
)
from ..widgets.figure import class_entries
from ..widgets.layouts import column
from ..widgets.theme import theme

MOST_STEMS, _MOST_SELECTED = 300, 200
_REACH = 9

_QUICK_CELLS = 300_000


class _OverZ(PlotCanvas):
    """Rows along z, each at a height that depends on its z and its y."""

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
        self, scores: ScoreDistribution | None, reach: float, heights: tuple[float, float]
    ) -> None:
        if self.spans != ((-reach, reach), heights):
            self.box.setRange(xRange=(-reach, reach), yRange=heights, padding=0)
        if scores is not self.scores:
            self.scores = scores
            self._layer.update()
            self.update_readout()

    def pixels_of(self, rows: Indices) -> Matrix:
        assert self.scores is not None
        z, labels = self.scores.z[rows], self.scores.model.problem.labels[rows]
        return self.to_pixels(z, self._height(z, labels == self.scores.positive))

    def draw_curves(self, painter: QPainter, scores: ScoreDistribution, z: Vector) -> None:
        """What lies behind the rows."""

    def read_out(self, pointer: QPointF) -> list[str]:
        if self.scores is None or not len(rows := self._nearest(pointer)):
            return []
        problem, z = self.scores.model.problem, self.scores.z[rows]
        label = problem.labels[rows[0]]
        y, title = int(label == self.scores.positive), problem.classes.titles[label]
        return [
            f"Row {problem.table_rows[rows[0]] + 1:,}: {shortened(title, 30)}",
            f"z = {z[0]:.4g}",
            f"h = {sigmoid(z)[0]:.4g}, y = {y}",
            f"loss = {row_loss(z, y)[0]:.4g}",
        ]

    def click_at(self, pixel: QPointF, event: QMouseEvent) -> None:
        if self.scores:
            self._selection.select(self.scores.model.problem.table_rows[self._nearest(pixel)])

    def _nearest(self, pointer: QPointF) -> Indices:
        assert self.scores is not None
        rows = np.concatenate(_wrong_and_right(self.scores))
        distances = np.hypot(*(self.pixels_of(rows) - pointer.toTuple()).T)
        return rows[np.flatnonzero(distances == distances.min(initial=_REACH))[:1]]

    def _draw(self, painter: QPainter) -> None:
        if (scores := self.scores) is None:
            return
        # Closer together near 0, where the curves bend.
        self.draw_curves(
            painter, scores, np.sinh(np.linspace(-1, 1, 101) * np.arcsinh(self.spans[0][1]))
        )
        problem, size = scores.model.problem, 9 if len(scores.z) < 400 else 7
        for rows in reversed(_wrong_and_right(scores)):  # so that no error is covered
            draw_rows(painter, problem, rows, self.pixels_of(rows), size)
        selected = self._selection.rows[:_MOST_SELECTED]
        places = problem.positions[selected[selected < problem.table.n_rows]]
        draw_markers(painter, self.pixels_of(places[places >= 0]), 0, "selected")


def _wrong_and_right(scores: ScoreDistribution) -> tuple[Indices, Indices]:
    """The drawn rows on the wrong side of the threshold, and those on the right side."""
    rows = scores.drawn_rows
    y = scores.model.problem.labels[rows] == scores.positive
    is_wrong = (scores.z[rows] >= scores.model.cutoff) != y
    return rows[is_wrong], rows[~is_wrong]


def _colours(scores: ScoreDistribution) -> tuple[QColor, QColor]:
    """Of the rows with y = 0, and with y = 1."""
    levels = scores.model.problem.classes.levels
    return colour_of(levels[0] if len(levels) == 2 else REST), colour_of(levels[scores.positive])


class SigmoidPlot(_OverZ):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection, "Sigmoid plot", lambda z, _: sigmoid(z))

    def draw_curves(self, painter: QPainter, scores: ScoreDistribution, z: Vector) -> None:
        if len(scores.z) <= MOST_STEMS:
            self._draw_stems(painter, scores)
        else:
            self._draw_counts(painter, scores)
        cutoff, (left, right) = scores.model.cutoff, self.spans[0]
        threshold = float(sigmoid(np.array(cutoff)))
        across = np.array([[left, right], [cutoff, cutoff]])
        up = np.array([[threshold] * 2, [0, 1]])
        ends = self.to_pixels(across, up)
        draw_segments(painter, dashed(ends, 4), QColor(theme().muted), 1)
        targets = self.to_pixels(np.array([[left, right]] * 2), np.array([[0.0, 0], [1, 1]]))
        draw_segments(painter, targets, QColor(theme().border), 1)
        draw_line(painter, self.to_pixels(z, sigmoid(z)), QColor(theme().text), 1.6)
        tags, (other, own) = LabelPlacer(painter, self.box.rect()), _colours(scores)
        word = "threshold " * (len(scores.model.theta) == 1)
        tags.write(f"{word}{threshold:.4g}", ends[0, 0] + (4, -10), theme().muted)
        tags.write("y = 1", targets[1, 0] + (4, 10), own)
        tags.write("y = 0", targets[0, 1] + (0, -10), other)

    def _draw_stems(self, painter: QPainter, scores: ScoreDistribution) -> None:
        y = scores.model.problem.labels == scores.positive
        stems = np.stack(
            (self.pixels_of(scores.drawn_rows), self.to_pixels(scores.z, y * 1.0)), axis=1
        )
        for side, colour in enumerate(_colours(scores)):
            draw_segments(painter, stems[y == side], faded(colour, 0.55), 1)

    def _draw_counts(self, painter: QPainter, scores: ScoreDistribution) -> None:
        edges = np.linspace(-scores.limit, scores.limit, scores.counts.shape[1] + 1)
        for y, (counts, colour) in enumerate(zip(scores.counts, _colours(scores), strict=True)):
            tips = y + (0.3 - 0.6 * y) * counts / max(counts.max(), 1)
            corners = (
                self.to_pixels(edges[:-1], np.full(len(tips), y)),
                self.to_pixels(edges[1:], tips),
            )
            for base, tip in zip(*(each[counts > 0].tolist() for each in corners), strict=True):
                painter.fillRect(
                    QRectF(QPointF(*base), QPointF(*tip)).normalized(), faded(colour, 0.35)
                )


class LossPlot(_OverZ):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection, "Loss plot", row_loss)

    def draw_curves(self, painter: QPainter, scores: ScoreDistribution, z: Vector) -> None:
        for y, colour in enumerate(_colours(scores)):
            draw_line(painter, self.to_pixels(z, row_loss(z, y)), colour, 1.6)
        tags = LabelPlacer(painter, self.box.rect())
        (other, own) = _colours(scores)
        top = 0.9 * self.spans[1][1]
        tags.write(
            "y = 0: −log(1 − h)", self.to_pixels(np.array(top), np.array(top)) + (12, 8), other
        )
        text = "y = 1: −log h"
        shift = -12 - painter.fontMetrics().horizontalAdvance(text), 8
        tags.write(text, self.to_pixels(np.array(-top), np.array(top)) + shift, own)


class SigmoidView(PlotView):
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
        if len(problem.table_rows) > MOST_STEMS:
            marks = "Bars count the rows of each y."
        if len(problem.table_rows) > MOST_SINGLE_ROWS:
            marks += " A marker stands for many."
        note = problem.family.log_odds_note
        self.explain(f"Each row at its z, with its probability and its loss. {marks}{note}")

    def show_frame(self) -> None:
        problem, score = (self.session.problem, self.session.selection.score)
        scores, reach, worst = None, 6.0, 0.0
        if evaluation := self.session.evaluation:
            quick = problem.train.x.size * len(problem.classes.positives) < _QUICK_CELLS
            scores = self._scores.result((problem, score), (evaluation.model, score), quick)
        if scores:
            reach, worst = scores.limit, scores.worst_loss
        top = max(4, round_up(1.1 * worst + 1))
        self.curve.show_scores(scores, 1.06 * reach, (-0.05, 1.05))
        self.loss.show_scores(scores, 1.06 * reach, (-0.05 * top, 1.07 * top))
