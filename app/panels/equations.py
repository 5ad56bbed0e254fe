"""Each model's equation, with its current numbers."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from logreg_core.analysis.equation import ALL_DIGITS, Equation
from logreg_core.analysis.model import Model
from logreg_core.analysis.wording import score_titles
from logreg_core.data.problem import Problem
from logreg_core.messages import shortened

from ..layouts import clear_layout, column, row
from ..markers import marker
from ..state.lab import Session
from ..text import label, tooltip
from ..widgets import button, combo
from .digits import Digits

_MOST_TERMS = 12
_MOST_MODELS = 10
_LONGEST_NAME = 36


class Equations(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._digits = Digits(session, lambda: self.show_model(self._model))
        self._model: Model | None = None
        self.lines: list[QLabel] = []
        self.meaning = label(muted=True, wrap=True)
        self.units = combo(
            "Units of the equation",
            "In the data's own units, or θ as trained, on standardised features where those are on",
            lambda _: self.show_model(self._model),
        )
        self.units.addItems(["in the data's own units", "θ as trained"])
        self.copy = button(
            "Copy", "Copy every equation, with all terms and digits", self._copy, "link"
        )
        self._grid = QGridLayout()
        self._grid.setColumnStretch(1, 1)
        self._grid.setSpacing(4)
        header = row(label("Equation", "heading"), self.units, self.copy, wide=1)
        self.setLayout(column(header, self._grid, self.meaning, spacing=5))

    def show_problem(self, problem: Problem) -> None:
        clear_layout(self._grid)
        classes, names = problem.classes, score_titles(problem)
        self.lines = [label(wrap=True) for _ in names[:_MOST_MODELS]]
        for n, line in enumerate(self.lines):
            icon = QLabel(pixmap=marker(classes.levels[classes.positives[n]]))
            self._grid.addWidget(icon, n, 0, Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(line, n, 1)
            line.setToolTip(tooltip(f"The score of {names[n]}"))
        more = f"Copy gives all {len(names)} equations. " if len(names) > _MOST_MODELS else ""
        if len(names) == 1:
            self.meaning.setText(f"P({shortened(names[0], 40)}) = σ(z) = 1 / (1 + exp(−z))")
        else:
            part = "exp(z)" if problem.softmax else "σ(z)"
            self.meaning.setText(f"{more}P(class) is its {part} over the sum of all {len(names)}.")

    def show_model(self, model: Model | None) -> None:
        self._model = model
        if model is None:
            for line in self.lines:
                line.setText("z = …")
            return
        equation = self._equation(model)
        texts = equation.lines(self._digits.of(equation), _MOST_TERMS, _LONGEST_NAME)
        for line, text in zip(self.lines, texts, strict=False):
            line.setText(text)

    def _equation(self, model: Model) -> Equation:
        return Equation(model, as_trained=self.units.currentIndex() == 1)

    def _copy(self) -> None:
        if model := self._model:
            equation = self._equation(model)
            named = zip(score_titles(model.problem), equation.lines(ALL_DIGITS), strict=True)
            lines = [f"For {name}: {text}" for name, text in named]
            lines += [f"where {each}" for each in equation.definitions()]
            QGuiApplication.clipboard().setText("\n".join(lines).replace("\u00a0", " "))
