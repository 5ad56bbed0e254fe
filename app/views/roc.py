"""The ROC view: ROC and precision-recall curves, metrics and cross-validation."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from logreg_core.arrays import Matrix
from logreg_core.errors import InputError
from logreg_core.formatting import shortened
from logreg_core.model import (
    METRIC_TITLES,
    Metrics,
    Model,
    ScoredRows,
    classification_metrics,
    cross_validate,
    roc_metrics,
)
from logreg_core.reports import metric_text, metrics_table

from ..state.jobs import LatestResult
from ..state.session import Session
from ..view import TextView, View
from ..widgets.basic import button, combo, label
from ..widgets.canvas import PlotCanvas, TickAxis
from ..widgets.drawing import colour_of, draw_line, draw_markers, draw_segments
from ..widgets.figure import LegendEntry, score_entries
from ..widgets.layouts import column, hidden_when_presenting, row, scroll_into_view, scrolling
from ..widgets.theme import theme
from .results import RowChoice

_QUICK_CELLS = 10_000  # below this size, the GUI thread computes the curves
_FOLDS = (3, 5, 10)


class RocPlot(PlotCanvas):
    """A plot of ROC or precision-recall curves, with a marker at each operating point."""

    def __init__(self) -> None:
        super().__init__({"bottom": TickAxis("bottom"), "left": TickAxis("left")})
        self.setAccessibleName("ROC plot")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.box.setMouseEnabled(False, False)
        self.box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.05)
        self.points: Matrix = np.empty((0, 2))
        self._curves: list[Matrix] = []
        self._levels: list[int] = []
        self._is_roc = True
        self._layer = self.add_layer(self._draw)

    def show_kind(self, is_roc: bool) -> None:
        self._is_roc = is_roc
        if is_roc:
            self.set_titles("false positive rate", "true positive rate")
        else:
            self.set_titles("recall", "precision")

    def show_curves(self, curves: list[Matrix], points: Matrix, levels: list[int]) -> None:
        self._curves, self.points, self._levels = curves, points, levels
        self._layer.update()

    def _draw(self, painter: QPainter) -> None:
        if self._is_roc:  # the curve of random guessing
            diagonal = np.array([[0.0, 1.0]])
            draw_segments(painter, self.to_pixels(diagonal, diagonal), QColor(theme().border), 1)
        for curve, level in zip(self._curves, self._levels, strict=False):
            draw_line(painter, self.to_pixels(*curve.T), colour_of(level), 2)
        for point, level in zip(self.to_pixels(*self.points.T), self._levels, strict=True):
            draw_markers(painter, point[None], level, size=12)


class RocView(TextView):
    """The ROC tab: the curves, the threshold, classification metrics and cross-validation."""

    def __init__(self, session: Session, threshold: QWidget) -> None:
        super().__init__(session)
        self.rows = RowChoice("Rows of the curves", self.show_text)
        self.kind = combo("Kind of curve", "Which curve to draw", lambda _: self._kind_changed())
        self.kind.addItems(["ROC curve", "Precision and recall"])
        self.plot = RocPlot()
        self.plot.setMinimumHeight(150)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.caption = label(muted=True, wrap=True)
        self.figures = {title: label(name="heading") for title in METRIC_TITLES}
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        for n, (title, figure) in enumerate(self.figures.items()):
            figure.setMinimumWidth(self.fontMetrics().horizontalAdvance("00.000"))
            grid.addWidget(label(title, muted=True), n, 0)
            grid.addWidget(figure, n, 1)
        self.legend_entries: list[LegendEntry] = []
        self.folds = CrossValidationView(session)
        self._roc: LatestResult[tuple[Model, bool], ScoredRows] = LatestResult(
            session.jobs, lambda request, _: roc_metrics(*request), self.refresh
        )
        parts = (
            hidden_when_presenting(row(self.rows, self.kind, wide=1)),
            threshold,
            row(self.plot, column(grid, None), wide=0),
            hidden_when_presenting(column(self.caption, self.folds)),
        )
        self.setLayout(column(scrolling(column(*parts, margins=(12, 10, 12, 8), tall=2))))

    @property
    def _is_test(self) -> bool:
        """Whether to use the test rows. The last of them can be erased during a drag."""
        return self.rows.is_test and self.session.problem.test.n_rows > 0

    @property
    def explanation(self) -> str:
        """The caption of an exported picture."""
        kind, rows = self.kind.currentText(), "test" if self._is_test else "training"
        return f"{kind}, on the {rows} rows. A marker is where the model predicts."

    def show_setup(self) -> None:
        problem = self.session.problem
        names = problem.classes.titles
        self.rows.show_problem(problem)
        self.plot.show_kind(self.kind.currentIndex() == 0)
        whose = "are means over the classes"
        if len(names) == 2:
            whose = f"are those of {shortened(names[1], 30)}"
        self.legend_entries = score_entries(problem)
        self.caption.setText(f"Precision, recall, F1 and AUC {whose}.")

    def show_text(self) -> None:
        evaluation = self.session.evaluation if self.session.has_begun else None
        roc = self._roc_for(evaluation.model) if evaluation else None
        if evaluation is None or roc is None:
            self.plot.show_curves([], np.empty((0, 2)), [])
            for figure in self.figures.values():
                figure.setText("–")
            return
        classes, is_test = evaluation.model.problem.classes, self._is_test
        confusion = evaluation.test if is_test else evaluation.train
        is_roc = self.kind.currentIndex() == 0
        precision, recall, _ = confusion.precision_recall_f1()
        points = (confusion.false_positive_rates(), recall) if is_roc else (recall, precision)
        self.plot.show_curves(
            [each.roc if is_roc else each.precision_recall for each in roc.curves],
            np.column_stack(points)[list(classes.positives)],
            [classes.levels[each] for each in classes.positives],
        )
        values = classification_metrics(confusion, roc)
        for figure, value in zip(self.figures.values(), values, strict=True):
            figure.setText(metric_text(value))

    def _roc_for(self, model: Model) -> ScoredRows | None:
        """The newest curves for the chosen rows. On a large table they may lag behind the run."""
        is_test, problem = self._is_test, model.problem
        quick = len(problem.table_rows) * len(model.theta) < _QUICK_CELLS
        return self._roc.result((problem, is_test), (model, is_test), quick)

    def _kind_changed(self) -> None:
        self.show_setup()
        self.show_text()


class CrossValidationView(View):
    """A button that runs k-fold cross-validation in the background, and its result."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        tip = "How many parts to split the rows into"
        self.count = combo("Number of folds", tip, lambda _: None)
        self.count.addItems([f"{count} folds" for count in _FOLDS])
        self.count.setCurrentIndex(1)
        tip = "Score each stratified fold by the optimum of the others"
        start = button("Cross-validate", tip, self._start)
        self.result = label(wrap=True)
        self._computed_for: object = None
        self.setLayout(column(row(start, self.count, None), self.result))

    def show_setup(self) -> None:
        if self._computed_for != self._inputs():
            self.session.jobs.cancel(id(self))
            self.result.hide()

    def _inputs(self) -> object:
        return self.session.problem, self.session.settings.threshold

    def _start(self) -> None:
        count = _FOLDS[self.count.currentIndex()]
        work = partial(cross_validate, self.session.problem, self.session.settings, count)
        self._computed_for = self._inputs()
        self.result.setText("Working…")
        self.result.show()
        self.session.jobs.submit(id(self), work, self._show, self._show_error)

    def _show(self, folds: list[Metrics]) -> None:
        lines = map("\t".join, metrics_table({}, folds)[1:])
        heading = f"Mean ± standard deviation over {len(folds)} folds, each at its optimum:"
        self.result.setText("\n".join([heading, *lines]))
        scroll_into_view(self.result)

    def _show_error(self, error: InputError) -> None:
        self.result.setText(str(error))
