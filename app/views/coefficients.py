"""The coefficients: as equations, and as a table."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter
from PySide6.QtWidgets import (
    QGridLayout,
    QHeaderView,
    QLabel,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from logreg_core.arrays import Vector
from logreg_core.data import Problem
from logreg_core.errors import ProgressCallback
from logreg_core.formatting import listed, shortened
from logreg_core.model import ALL_DIGITS, WINDOW_DIGITS, Equation, Model, centring_of
from logreg_core.settings import parse_number

from ..controls.selection import ModelChoice
from ..state.editing import EditController
from ..state.jobs import LatestResult
from ..state.session import Session
from ..view import TextView
from ..widgets.basic import accessible, button, combo, label, tooltip
from ..widgets.drawing import colour_of, marker
from ..widgets.layouts import clear_layout, column, hidden_when_presenting, row, scrolling
from ..widgets.tables import Index, TextTable
from ..widgets.theme import theme

_QUICK_CELLS, _QUICK_WEIGHTS = 250_000, 100  # up to these sizes, the GUI thread finds the digits
_MAX_TERMS = 12
_MAX_MODELS = 10
_LONGEST_NAME = 36
_ORIGINAL_UNITS, _AS_TRAINED = 1, 2  # columns of the Weights table


class _SignificantDigits:
    """Finds how many digits to show an equation with, in the background for a large table."""

    def __init__(self, session: Session, ready: Callable[[], None]) -> None:
        self._session = session
        # Both are keyed by `Equation.as_trained`.
        self._latest = {key: LatestResult(session.jobs, _digits, ready) for key in (False, True)}
        self._known = {False: WINDOW_DIGITS, True: WINDOW_DIGITS}

    def of(self, equation: Equation) -> int:
        """The number of digits. A large table keeps its last during training, to save time."""
        model, as_trained = equation.model, equation.as_trained
        weights, rows = model.theta.size, len(model.problem.table_rows)
        quick = weights <= _QUICK_WEIGHTS and weights * rows <= _QUICK_CELLS
        if quick or self._session.activity != "training":
            found = self._latest[as_trained].result(model.problem, (model, as_trained), quick)
            self._known[as_trained] = found or WINDOW_DIGITS
        return self._known[as_trained]


def _digits(request: tuple[Model, bool], on_progress: ProgressCallback) -> int:
    return Equation(*request).digits(WINDOW_DIGITS, lambda: on_progress(0))


class Equations(QWidget):
    """The equation z = θ₀ + θ₁x₁ + … of each score, in original units or as trained."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._digits = _SignificantDigits(session, lambda: self.show_model(self._model))
        self._model: Model | None = None
        self.lines: list[QLabel] = []
        self.meaning = label(muted=True, wrap=True)
        self.units = combo(
            "Units of the equation",
            "In original units, or θ as trained, on standardised features where those are on",
            lambda _: self.show_model(self._model),
        )
        self.units.addItems(["in original units", "θ as trained"])
        tip = "Copy every equation, with all terms and digits"
        self.copy = button("Copy", tip, self._copy, "link")
        self._grid = QGridLayout()
        self._grid.setColumnStretch(1, 1)
        self._grid.setSpacing(4)
        header = row(label("Equation", "heading"), self.units, self.copy, wide=1)
        self.setLayout(column(header, self._grid, self.meaning, spacing=5))

    def show_problem(self, problem: Problem) -> None:
        clear_layout(self._grid)
        classes, names = problem.classes, problem.score_titles
        self.lines = [label(wrap=True) for _ in names[:_MAX_MODELS]]
        for n, line in enumerate(self.lines):
            icon = QLabel(pixmap=marker(classes.levels[classes.positives[n]]))
            self._grid.addWidget(icon, n, 0, Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(line, n, 1)
            line.setToolTip(tooltip(f"The score of {names[n]}"))
        more = f"Copy gives all {len(names)} equations. " if len(names) > _MAX_MODELS else ""
        if len(names) == 1:
            self.meaning.setText(f"P({shortened(names[0], 40)}) = σ(z) = 1 / (1 + exp(−z))")
        else:
            part = problem.family.numerator
            self.meaning.setText(f"{more}P(class) is its {part} over the sum of all {len(names)}.")

    def show_model(self, model: Model | None) -> None:
        self._model = model
        if model is None:
            for line in self.lines:
                line.setText("z = …")
            return
        equation = self._equation(model)
        texts = equation.lines(self._digits.of(equation), _MAX_TERMS, _LONGEST_NAME)
        for line, text in zip(self.lines, texts, strict=False):
            line.setText(text)

    def _equation(self, model: Model) -> Equation:
        return Equation(model, as_trained=self.units.currentIndex() == 1)

    def _copy(self) -> None:
        if model := self._model:
            equation = self._equation(model)
            named = zip(model.problem.score_titles, equation.lines(ALL_DIGITS), strict=True)
            lines = [f"For {name}: {text}" for name, text in named]
            lines += [f"where {each}" for each in equation.definitions()]
            QGuiApplication.clipboard().setText("\n".join(lines).replace("\u00a0", " "))


class _WeightBarDelegate(QStyledItemDelegate):
    """Paints each weight as a bar to the left or right of the cell's centre."""

    lengths: Vector = np.empty(0)  # from −1 to 1
    colour = QColor()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = QRectF(option.rect).adjusted(8, 0, -4, 0)
        middle, length = cell.center().x(), self.lengths[index.row()] * cell.width() / 2
        bar = QRectF(middle, cell.top() + 5, length, cell.height() - 10)
        painter.fillRect(bar.normalized(), self.colour)
        painter.fillRect(QRectF(middle, cell.top(), 1, cell.height()), QColor(theme().border))


class CoefficientsView(TextView):
    """The Equation view: the model's equations, and an editable table of one score's weights."""

    def __init__(self, editor: EditController, show_statistics: Callable[[], None]) -> None:
        super().__init__(session := editor.session)
        self.editor = editor
        self._digits = _SignificantDigits(session, self.refresh)
        headings = "Term", "Original units", "As trained", ""
        self.table = accessible(TextTable(headings), "Weights", "The current weights")
        self.table.texts.editable = (_ORIGINAL_UNITS, _AS_TRAINED)
        # Queued, since the new run resets the table that the editor is still open in.
        self.table.texts.typed.connect(self._typed, Qt.ConnectionType.QueuedConnection)
        self.table.setSelectionMode(TextTable.SelectionMode.SingleSelection)
        self._bars = _WeightBarDelegate(self.table)
        self.table.setItemDelegateForColumn(3, self._bars)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.caption = label(muted=True, wrap=True)
        tip = "Odds ratios and tests at the optimum, in Explain"
        statistics = button("Odds ratios…", tip, show_statistics, "link")
        top = hidden_when_presenting(row(ModelChoice(session, "Weights of"), None, statistics))
        caption = hidden_when_presenting(self.caption)
        self.equations = Equations(session)
        self.table.setMinimumHeight(130)
        parts = column(self.equations, top, self.table, caption, margins=(12, 10, 12, 8), tall=2)
        self.setLayout(column(scrolling(parts)))

    def show_setup(self) -> None:
        problem = self.session.problem
        self.equations.show_problem(problem)
        self.table.setColumnWidth(3, self.fontMetrics().horizontalAdvance("nnnnnnn"))
        comparable = "standardised" if problem.scaled else "in mixed units"
        caption = f"Double-click a weight to type it. Bars are {comparable}."
        if not problem.scaled and (origins := centring_of(problem).origins):
            names = listed((factor.name for factor in origins), most=3)
            caption += f" The weights as trained do not centre {names}."
        self.caption.setText(caption)

    def show_text(self) -> None:
        evaluation = self.session.evaluation
        self.equations.show_model(evaluation.model if evaluation else None)
        if evaluation is None:
            self.table.show_rows([])
            return
        model, score = evaluation.model, self.session.selection.score
        theta, classes = model.theta[score], model.problem.classes
        slopes = np.append(0, theta[1:])  # the intercept would dwarf the rest
        self._bars.lengths = slopes / (np.abs(slopes).max() or 1)
        self._bars.colour = colour_of(classes.levels[classes.positives[score]])
        columns = []
        for section in (_ORIGINAL_UNITS, _AS_TRAINED):
            equation = Equation(model, as_trained=section == _AS_TRAINED)
            digits = self._digits.of(equation)
            columns.append([f"{weight + 0:.{digits}g}" for weight in equation.weights[score]])
            texts = "-0.0000".ljust(7 + digits, "0"), self.table.texts.headings[section] + "00"
            width = max(map(self.fontMetrics().horizontalAdvance, texts))
            self.table.setColumnWidth(section, width)
        rows = zip(model.centring.term_names, *columns, strict=True)
        self.table.show_rows([(*cells, "") for cells in rows])  # the last column holds the bar

    def _typed(self, term: int, column: int, text: str) -> None:
        if (evaluation := self.session.evaluation) is None:
            return
        model, score = evaluation.model, self.session.selection.score
        with self.session.reporting_errors():
            weight = parse_number(text, "A weight")
            theta = model.with_weight(score, term, weight, column == _ORIGINAL_UNITS)
            self.editor.set_weights(theta)
