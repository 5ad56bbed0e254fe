"""The Predict tab: the current model's probabilities for the values that the user gives."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from logreg_core.model import prediction_at

from ..state.session import Session
from ..view import TextView
from ..widgets.basic import button, label
from ..widgets.drawing import colour_of
from ..widgets.layouts import column, hidden_when_presenting, row, scrolling
from ..widgets.tables import LEFT, RIGHT
from ..widgets.theme import theme

_MAX_BARS = 5


class _ProbabilityBars(QWidget):
    """A horizontal bar chart of class probabilities."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Probabilities")
        self.bars: list[tuple[str, int, float]] = []  # name, level and probability

    def show_bars(self, bars: list[tuple[str, int, float]]) -> None:
        self.bars = bars
        self.setAccessibleDescription(", ".join(f"{name} {p:.3f}" for name, _, p in bars))
        self.update()

    @property
    def line_height(self) -> int:
        return self.fontMetrics().height() + 8

    def paintEvent(self, event: QPaintEvent) -> None:
        start, height, metrics = self.width() * 0.3, self.line_height, self.fontMetrics()
        length = self.width() - start - metrics.horizontalAdvance("0.000  ")
        with QPainter(self) as painter:
            painter.setPen(QColor(theme().text))
            for n, (name, level, probability) in enumerate(self.bars):
                line = QRectF(0, n * height, self.width(), height)
                elided = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, int(start) - 6)
                painter.drawText(line, LEFT, elided)
                painter.drawText(line, RIGHT, f"{probability:.3f}")
                bar = QRectF(start, line.top() + 5, length, height - 10)
                painter.fillRect(bar, QColor(theme().grid))
                bar.setWidth(length * probability)
                painter.fillRect(bar, colour_of(level))


class PredictView(TextView):
    """The Predict tab: the predicted class and probabilities for a row that the user enters."""

    def __init__(self, session: Session, inputs: QWidget, score_a_file: Callable[[], None]) -> None:
        super().__init__(session)
        self.answer, self.probabilities = label(name="heading", wrap=True), _ProbabilityBars()
        self.caption = label(muted=True, wrap=True)
        editors = scrolling(column(inputs, None, margins=(0, 4, 2, 0)))
        tip = "Write predictions for a file of new rows"
        score_file = hidden_when_presenting(button("Score a file…", tip, score_a_file, "link"))
        parts = row(self.answer, score_file, wide=0), self.probabilities, editors, self.caption
        self.setLayout(column(*parts, margins=(12, 10, 12, 8), tall=2))
        session.selection.new_row_changed.connect(self.show_text)

    def show_setup(self) -> None:
        n_bars = min(len(self.session.problem.classes.names), _MAX_BARS)
        self.probabilities.setFixedHeight(self.probabilities.line_height * n_bars)
        caption = "Boundary marks this row with a cross."
        if self.session.plane.off_axis:
            caption += " The plot is a slice, so it need not agree there."
        self.caption.setText(caption)

    def show_text(self) -> None:
        evaluation, new_row = self.session.evaluation, self.session.selection.new_row
        model = evaluation.model if evaluation else None
        found = prediction_at(model, new_row) if model and new_row else None
        if model is None or found is None:
            self.answer.setText("The model has no value here." if model and new_row else "…")
            self.probabilities.show_bars([])
            return
        (predicted, probabilities), classes = found, model.problem.classes
        shown = sorted((-probabilities).argsort(kind="stable")[:_MAX_BARS].tolist())
        bars = [(classes.titles[n], classes.levels[n], probabilities[n]) for n in shown]
        self.probabilities.show_bars(bars)
        answer = "Train first." if model.is_blank else f"Predicted: {classes.titles[predicted]}"
        self.answer.setText(answer)
