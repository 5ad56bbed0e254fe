"""The Predict tab: the current model's probabilities for the values that the user gives."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from logreg_core.analysis.inputs import prediction_at

from ..layouts import aside, column, row, scrolling
from ..markers import colour_of
from ..state.lab import Lab
from ..tables import LEFT, RIGHT
from ..text import label
from ..theme import theme
from ..view import TextView
from ..widgets import button

_MOST_BARS = 5


class _Chances(QWidget):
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
        start, height = self.width() * 0.3, self.line_height
        length = self.width() - start - self.fontMetrics().horizontalAdvance("0.000  ")
        with QPainter(self) as painter:
            painter.setPen(QColor(theme().text))
            for n, (name, level, chance) in enumerate(self.bars):
                line = QRectF(0, n * height, self.width(), height)
                fitted = self.fontMetrics().elidedText(
                    name, Qt.TextElideMode.ElideMiddle, int(start) - 6
                )
                painter.drawText(line, LEFT, fitted)
                painter.drawText(line, RIGHT, f"{chance:.3f}")
                painter.fillRect(
                    QRectF(start, line.top() + 5, length, height - 10), QColor(theme().grid)
                )
                painter.fillRect(
                    QRectF(start, line.top() + 5, length * chance, height - 10), colour_of(level)
                )


class PredictView(TextView):
    def __init__(self, lab: Lab, inputs: QWidget, score_a_file: Callable[[], None]) -> None:
        super().__init__(lab)
        self.answer, self.chances = label(name="heading", wrap=True), _Chances()
        self.caption = label(muted=True, wrap=True)
        editors = scrolling(column(inputs, None, margins=(0, 4, 2, 0)))
        file = button(
            "Score a file…", "Write predictions for a file of new rows", score_a_file, "link"
        )
        parts = row(self.answer, aside(file), wide=0), self.chances, editors, self.caption
        self.setLayout(column(*parts, margins=(12, 10, 12, 8), tall=2))
        lab.focus.probe_changed.connect(self.show_text)

    def show_scene(self) -> None:
        scene = self.lab.scene
        self.chances.setFixedHeight(
            self.chances.line_height * min(len(scene.problem.classes.names), _MOST_BARS)
        )
        off_slice = " The plot is a slice, so it need not agree there." * bool(scene.plane.held)
        self.caption.setText(f"The cross on the plot is this row.{off_slice}")

    def show_text(self) -> None:
        frame, probe = self.lab.frame, self.lab.focus.probe
        model = frame.lead.evaluation.model if frame else None
        found = prediction_at(model, probe) if model and probe else None
        if model is None or found is None:
            self.answer.setText("The model has no value here." if model and probe else "…")
            self.chances.show_bars([])
            return
        (predicted, chances), classes = found, model.problem.classes
        shown = sorted((-chances).argsort(kind="stable")[:_MOST_BARS].tolist())
        self.chances.show_bars([(classes.titles[n], classes.levels[n], chances[n]) for n in shown])
        self.answer.setText(
            "Train first." if model.is_blank else f"Predicted: {classes.titles[predicted]}"
        )
