"""The Results card: the accuracy and the confusion matrix."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from logreg_core.data import Problem
from logreg_core.plotting import ConfusionChart
from logreg_core.reports import percent, subject_of

from ..state.session import Session
from ..view import TextView
from ..widgets.basic import combo, label, tooltip
from ..widgets.charts import FittedChartView
from ..widgets.layouts import column, hidden_when_presenting, row

_MAX_CLASSES_BELOW = 4  # with more, the matrix goes beside the figures, to have the whole height


class RowChoice(QWidget):
    """A combo box that chooses between the test rows and the training rows."""

    def __init__(self, name: str, chosen: Callable[[], None]) -> None:
        super().__init__()
        self._box = combo(name, "Which rows to count", lambda _: chosen())
        self._box.addItems(["Test rows", "Training rows"])
        self._box.setMinimumContentsLength(8)
        self.setLayout(row(self._box))

    @property
    def is_test(self) -> bool:
        return self._box.currentIndex() == 0

    def show_problem(self, problem: Problem) -> None:
        if not problem.test.n_rows or not self._box.isEnabled():
            self._box.setCurrentIndex(0 if problem.test.n_rows else 1)
        self._box.setEnabled(problem.test.n_rows > 0)


class ResultsView(TextView):
    """The accuracy and the confusion matrix of the test or training rows, once training begins."""

    def __init__(self, session: Session, title: str = "Results") -> None:
        super().__init__(session)
        self.rows = RowChoice(f"Rows of {title}", self.show_text)
        self.accuracy, self.tally = label(name="figure"), label(muted=True, wrap=True)
        self.accuracy.setAccessibleDescription("Accuracy")
        self.confusion = FittedChartView(f"{title}: counts")
        self._header = row(label(title, "heading"), hidden_when_presenting(self.rows), wide=0)
        self._header.addStrut(26)
        self._figures = row(self.accuracy, self.tally, wide=1)
        self._summary = column(self._header, self._figures, spacing=2)
        self._parts = column(
            self._summary, self.confusion, margins=(12, 6, 8, 4), spacing=0, tall=1
        )
        self.setLayout(self._parts)
        self.setMinimumSize(200, 110)
        self.tally.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def show_setup(self) -> None:
        problem, direction = self.session.problem, QBoxLayout.Direction
        self.rows.show_problem(problem)
        is_beside = len(problem.classes.names) > _MAX_CLASSES_BELOW
        self._parts.setDirection(direction.LeftToRight if is_beside else direction.TopToBottom)
        for layout in (self._header, self._figures):
            layout.setDirection(direction.TopToBottom if is_beside else direction.LeftToRight)
        self._header.setStretch(0, not is_beside)
        self.tally.setAlignment(
            Qt.AlignmentFlag.AlignTop if is_beside else Qt.AlignmentFlag.AlignVCenter
        )
        self.tally.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("baseline 100.0%") * is_beside
        )
        self.tally.setWordWrap(is_beside)
        self.confusion.least_width = 30 + 21 * min(len(problem.classes.names), 10)
        self._summary.setStretch(1, is_beside)
        self._summary.setContentsMargins(0, 0, 8 * is_beside, 0)

    def show_text(self) -> None:
        session, evaluation = self.session, self.session.evaluation
        noun, _ = subject_of(session.problem)
        has_scores = evaluation is not None and session.has_begun
        for each in (self.accuracy, self.tally, self.rows):
            each.setVisible(has_scores)
        if evaluation is None or not has_scores:
            self.confusion.show_chart(f"Train to see how many {noun}s the model gets right.")
            return
        is_test = self.rows.is_test and evaluation.test.n_rows > 0
        counted, other = (evaluation.test, evaluation.train)[:: 1 if is_test else -1]
        self.accuracy.setText(percent(counted))
        others = [f"baseline {percent(evaluation.baseline(counted))}"]
        if other.n_rows:
            others.insert(0, f"{'training' if is_test else 'test'} {percent(other)}")
        which = "" if self.rows.isVisible() else f" {'test' if is_test else 'training'} {noun}s"
        lines = [f"{counted.correct:,} of {counted.n_rows:,}{which} correct", ", ".join(others)]
        self.tally.setToolTip(tooltip("\n".join(lines)))
        room = self.width() - self.accuracy.sizeHint().width() - 28
        if self.fontMetrics().horizontalAdvance(lines[0]) > room and which:
            lines[0] = lines[0].replace(which, "")
        if self._parts.direction() == QBoxLayout.Direction.LeftToRight:
            lines[1:] = others
        elif self.fontMetrics().horizontalAdvance(lines[1]) > room:
            lines[1:] = others[:1]
        self.tally.setText("\n".join(lines))
        names = session.problem.classes.names
        self.confusion.show_chart(ConfusionChart("", names, counted.counts, noun))
