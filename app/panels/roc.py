"""The ROC tab: the threshold, the curves, and every measure of the current model."""

import numpy as np
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from logreg_core.analysis.model import Model
from logreg_core.analysis.ranking import RocMetrics, roc_metrics
from logreg_core.analysis.scorecard import METRIC_TITLES, classification_metrics
from logreg_core.messages import shortened

from ..background import LatestResult
from ..layouts import column, hidden_when_presenting, row, scrolling
from ..plots.legend import LegendEntry, score_entries
from ..plots.roc_plot import RocPlot
from ..state.lab import Session
from ..text import label
from ..view import TextView
from ..widgets import combo
from .confusion import ConfusionTable
from .folds import Folds
from .row_choice import RowChoice

_QUICK_CELLS = 10_000


class RocView(TextView):
    def __init__(self, session: Session, threshold: QWidget) -> None:
        super().__init__(session)
        self.rows = RowChoice("Rows of the curves", self.show_text)
        self.kind = combo("Kind of curve", "Which curve to draw", lambda _: self._restyle())
        self.kind.addItems(["ROC curve", "Precision and recall"])
        self.plot, self.confusion = RocPlot(), ConfusionTable()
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
        self.folds = Folds(session)
        self._roc: LatestResult[tuple[Model, bool], RocMetrics] = LatestResult(
            session.jobs, lambda request, _: roc_metrics(*request), self.refresh
        )
        parts = (
            hidden_when_presenting(row(self.rows, self.kind, wide=1)),
            threshold,
            row(self.plot, column(grid, None), wide=0),
            hidden_when_presenting(column(self.confusion, self.caption, self.folds)),
        )
        self.setLayout(column(scrolling(column(*parts, margins=(12, 10, 12, 8), tall=2))))

    @property
    def _is_test(self) -> bool:
        """The last test row can be erased in the middle of a stroke."""
        return self.rows.is_test and self.session.prepared.problem.test.n_rows > 0

    @property
    def explanation(self) -> str:
        rows = "test" if self._is_test else "training"
        return (
            f"{self.kind.currentText()}, on the {rows} rows. A marker is where the model predicts."
        )

    def show_setup(self) -> None:
        problem = self.session.prepared.problem
        names = problem.classes.titles
        self.rows.show_problem(problem)
        self.confusion.show_classes(problem.classes.names)
        self.confusion.setVisible(len(names) == 2)
        self.plot.show_kind(self.kind.currentIndex() == 0)
        whose = (
            f"are those of {shortened(names[1], 30)}"
            if len(names) == 2
            else "are means over the classes"
        )
        self.legend_entries = score_entries(problem)
        self.caption.setText(f"Precision, recall, F1 and AUC {whose}.")

    def show_text(self) -> None:
        evaluation = self.session.frame.main.evaluation if self.session.frame else None
        roc = self._roc_for(evaluation.model) if evaluation else None
        if evaluation is None or roc is None:
            self.plot.show_curves([], np.empty((0, 2)), [])
            self.confusion.show_counts(None)
            for figure in self.figures.values():
                figure.setText("–")
            return
        classes, is_test = evaluation.model.problem.classes, self._is_test
        confusion, is_roc = (
            evaluation.test if is_test else evaluation.train,
            self.kind.currentIndex() == 0,
        )
        precision, recall, _ = confusion.precision_recall_f1()
        points = (confusion.false_positive_rates(), recall) if is_roc else (recall, precision)
        self.plot.show_curves(
            [each.roc if is_roc else each.precision_recall for each in roc.curves],
            np.column_stack(points)[list(classes.positives)],
            [classes.levels[each] for each in classes.positives],
        )
        self.confusion.show_counts(confusion.counts)
        for figure, value in zip(
            self.figures.values(), classification_metrics(evaluation, roc, is_test), strict=True
        ):
            figure.setText(
                "–" if np.isnan(value) else f"{value:.3f}" if value < 100 else f"{value:.3g}"
            )

    def _roc_for(self, model: Model) -> RocMetrics | None:
        """The newest for these rows. Sorting many takes a while, so it may trail the run."""
        is_test, problem = self._is_test, model.problem
        quick = len(problem.table_rows) * len(model.theta) < _QUICK_CELLS
        return self._roc.result((problem, is_test), (model, is_test), quick)

    def _restyle(self) -> None:
        self.show_setup()
        self.show_text()
