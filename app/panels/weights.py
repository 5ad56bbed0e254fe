"""The Weights tab: the current weights in both units, with a bar for each."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from logreg_core.analysis.centring import centring_of
from logreg_core.analysis.equation import Equation
from logreg_core.arrays import Vector
from logreg_core.messages import InputError, listed
from logreg_core.settings import typed_number

from ..layouts import column, hidden_when_presenting, row
from ..markers import colour_of
from ..plots.model_choice import ModelChoice
from ..state.hand import EditController
from ..tables import Index
from ..text import label
from ..theme import theme
from ..view import TextView
from ..widgets import accessible, button
from .digits import Digits
from .text_table import TextTable

_OWN_UNITS, _AS_TRAINED = 1, 2


class _Bars(QStyledItemDelegate):
    lengths: Vector = np.empty(0)  # from −1 to 1
    colour = QColor()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = QRectF(option.rect).adjusted(8, 0, -4, 0)
        middle, length = cell.center().x(), self.lengths[index.row()] * cell.width() / 2
        bar = QRectF(middle, cell.top() + 5, length, cell.height() - 10)
        painter.fillRect(bar.normalized(), self.colour)
        painter.fillRect(QRectF(middle, cell.top(), 1, cell.height()), QColor(theme().border))


class WeightsView(TextView):
    def __init__(self, editor: EditController, show_statistics: Callable[[], None]) -> None:
        super().__init__(session := editor.session)
        self.editor = editor
        self._digits = Digits(session, self.refresh)
        self.table = accessible(
            TextTable(("Term", "Own units", "As trained", "")), "Weights", "The current weights"
        )
        self.table.texts.editable = (_OWN_UNITS, _AS_TRAINED)
        # Queued, since the new run resets the table that the editor is still open in.
        self.table.texts.typed.connect(self._typed, Qt.ConnectionType.QueuedConnection)
        self.table.setSelectionMode(TextTable.SelectionMode.SingleSelection)
        self._bars = _Bars(self.table)
        self.table.setItemDelegateForColumn(3, self._bars)
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.caption = label(muted=True, wrap=True)
        more = button(
            "Statistics…",
            "Standard errors and odds ratios, at the optimum",
            show_statistics,
            "link",
        )
        parts = (
            hidden_when_presenting(row(ModelChoice(session, "Weights of"), None, more)),
            self.table,
            hidden_when_presenting(self.caption),
        )
        self.setLayout(column(*parts, margins=(12, 10, 12, 8), tall=1))

    def show_setup(self) -> None:
        problem = self.session.prepared.problem
        self.table.setColumnWidth(3, self.fontMetrics().horizontalAdvance("nnnnnnn"))
        comparable = "standardised" if problem.scaled else "in mixed units"
        caption = f"Double-click a weight to type it. Bars are {comparable}."
        if not problem.scaled and (origins := centring_of(problem).origins):
            names = listed((factor.name for factor in origins), most=3)
            caption += f" As trained, nothing is taken off {names}."
        self.caption.setText(caption)

    def show_text(self) -> None:
        if self.session.frame is None:
            self.table.show_rows([])
            return
        model, score = self.session.frame.main.evaluation.model, self.session.selection.score
        theta, classes = model.theta[score], model.problem.classes
        slopes = np.append(0, theta[1:])  # the intercept would dwarf the rest
        self._bars.lengths = slopes / (np.abs(slopes).max() or 1)
        self._bars.colour = colour_of(classes.levels[classes.positives[score]])
        columns = []
        for section in (_OWN_UNITS, _AS_TRAINED):
            equation = Equation(model, as_trained=section == _AS_TRAINED)
            digits = self._digits.of(equation)
            columns.append([f"{weight + 0:.{digits}g}" for weight in equation.weights[score]])
            widest = "-0.0000".ljust(7 + digits, "0")
            self.table.setColumnWidth(section, self.fontMetrics().horizontalAdvance(widest))
        rows = zip(model.centring.term_names, *columns, strict=True)
        self.table.show_rows([(*cells, "") for cells in rows])

    def _typed(self, term: int, column: int, text: str) -> None:
        if self.session.frame is None:
            return
        try:
            weight = typed_number(text, "A weight")
        except InputError as error:
            self.session.report_error(error)
            return
        model, score = self.session.frame.main.evaluation.model, self.session.selection.score
        self.editor.set_weights(model.with_weight(score, term, weight, column == _OWN_UNITS))
