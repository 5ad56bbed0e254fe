"""The Results card: accuracies, the confusion matrix and the equations."""

import time

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.panels.confusion import ConfusionTable
from app.panels.equations import Equations
from app.state import Lab
from app.text import label
from app.view import View
from app.widgets import column, combo, row, scrolling
from logreg_core.analysis.metrics import Confusion
from logreg_core.analysis.wording import percent

_READABLE_SECONDS = 0.1  # digits that change faster than this are a blur


class _Accuracy(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.figure, self.tally = label(name="figure"), label(muted=True)
        self.figure.setAccessibleDescription(title)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        numbers = row(self.figure, self.tally, None, spacing=7)
        numbers.setAlignment(self.tally, Qt.AlignmentFlag.AlignBottom)
        self.tally.setContentsMargins(0, 0, 0, 3)
        self.setLayout(column(label(title, muted=True), numbers, spacing=0))

    def show_confusion(self, confusion: Confusion | None) -> None:
        self.figure.setText(percent(confusion) if confusion else "–")
        if confusion is None or not confusion.rows:
            self.tally.setText("no rows" if confusion else "")
        else:
            gap = " " if confusion.rows < 1000 else "\n"
            self.tally.setText(f"{confusion.right:,}{gap}of {confusion.rows:,}")


class ResultsView(View):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.test, self.train = _Accuracy("Test accuracy"), _Accuracy("Training accuracy")
        self.rows = combo(
            "Rows of the confusion matrix", "Which rows to count", lambda _: self._show()
        )
        self.rows.addItems(["Test rows", "Training rows"])
        self.rows.setMinimumContentsLength(9)
        self.confusion = ConfusionTable()
        self.equations = Equations()
        self._shown_at = 0.0
        content = column(
            row(self.test, self.train),
            column(
                row(self.rows, None, label("true ↓   predicted →", muted=True)),
                self.confusion,
                spacing=2,
            ),
            self.equations,
            None,
            margins=(12, 10, 12, 8),
            spacing=9,
        )
        self.setLayout(column(scrolling(content)))

    def show_scene(self) -> None:
        problem = self.lab.scene.problem
        if not problem.test.rows or not self.rows.isEnabled():
            self.rows.setCurrentIndex(0 if problem.test.rows else 1)
        self.rows.setEnabled(problem.test.rows > 0)
        self.confusion.show_classes(problem.classes.names)
        self.equations.show_problem(problem)
        self._shown_at = 0.0

    def show_frame(self) -> None:
        in_flight = self.lab.activity == "training" and self.lab.frame is not None
        if not in_flight or time.monotonic() > self._shown_at + _READABLE_SECONDS:
            self._show()

    def _show(self) -> None:
        self._shown_at = time.monotonic()
        evaluation = self.lab.frame.lead.evaluation if self.lab.frame else None
        test, train = (evaluation.test, evaluation.train) if evaluation else (None, None)
        self.test.show_confusion(test)
        self.train.show_confusion(train)
        counted = train if self.rows.currentIndex() else test
        self.confusion.show_counts(counted.counts if counted else None)
        self.equations.show_model(evaluation.model if evaluation else None)
