"""The Results card: accuracies, the confusion matrix and the equations."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from logreg_core.analysis.metrics import ConfusionMatrix, Evaluation
from logreg_core.analysis.wording import percent

from ..layouts import column, hidden_when_presenting, row, scrolling
from ..state.lab import Session
from ..text import label, tooltip
from ..view import TextView
from .confusion import ConfusionTable
from .equations import Equations
from .row_choice import RowChoice


class _Accuracy(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.figure, self.tally = label(name="figure"), label(name="fine", muted=True)
        self.figure.setAccessibleDescription(title)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        numbers = row(self.figure, tally := hidden_when_presenting(self.tally), None, spacing=7)
        numbers.setAlignment(tally, Qt.AlignmentFlag.AlignVCenter)
        self.tally.setToolTip(tooltip("The baseline is for always predicting the majority class"))
        self.setLayout(column(label(title, muted=True), numbers, spacing=0))

    def show_confusion(
        self, evaluation: Evaluation | None, confusion: ConfusionMatrix | None
    ) -> None:
        self.figure.setText(percent(confusion) if confusion else "–")
        if evaluation is None or confusion is None or not confusion.n_rows:
            self.tally.setText("no rows" if confusion else "")
        else:
            baseline = percent(evaluation.baseline(confusion))
            self.tally.setText(
                f"{confusion.correct:,} of {confusion.n_rows:,}\nbaseline {baseline}"
            )


class ResultsView(TextView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.test, self.train = _Accuracy("Test accuracy"), _Accuracy("Training accuracy")
        self.rows = RowChoice("Rows of the confusion matrix", self.show_text)
        self.confusion = ConfusionTable()
        self.equations = Equations(session)
        content = column(
            row(self.test, self.train),
            column(
                row(self.rows, None, label("true ↓   predicted →", muted=True)),
                self.confusion,
                spacing=2,
            ),
            hidden_when_presenting(self.equations),
            None,
            margins=(12, 10, 12, 8),
            spacing=6,
        )
        self.setLayout(column(scrolling(content)))

    def show_setup(self) -> None:
        problem = self.session.prepared.problem
        self.rows.show_problem(problem)
        self.confusion.show_classes(problem.classes.names)
        self.equations.show_problem(problem)

    def show_text(self) -> None:
        evaluation = self.session.frame.main.evaluation if self.session.frame else None
        test, train = (evaluation.test, evaluation.train) if evaluation else (None, None)
        self.test.show_confusion(evaluation, test)
        self.train.show_confusion(evaluation, train)
        counted = test if self.rows.is_test else train
        self.confusion.show_counts(counted.counts if counted else None)
        self.equations.show_model(evaluation.model if evaluation else None)
