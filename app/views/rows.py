"""Every row, with or without its prediction, sortable, and selected together with the plot."""

import time
from copy import copy
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QColor, QPainter, QShowEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from logreg_core.arrays import Indices, Mask
from logreg_core.data import Problem
from logreg_core.formatting import counted
from logreg_core.model import Evaluation
from logreg_core.reports import PART, PREDICTED, PROBABILITY, ROW, RowTable

from ..state.session import Session
from ..view import View
from ..widgets.basic import accessible, combo, label, tooltip
from ..widgets.layouts import column, row
from ..widgets.tables import LEFT, RIGHT, ROOT, DataTable, Index, Role
from ..widgets.theme import theme

_REPAINT_SECONDS = 0.25
_MAX_RANGES = 300  # that are copied into Qt's own selection


class RowsModel(QAbstractTableModel):
    """A Qt table model of every row and its prediction, in the current sort order."""

    def __init__(self, rows: RowTable) -> None:
        super().__init__()
        self.replace(rows)

    def replace(self, rows: RowTable) -> None:
        self.beginResetModel()
        self.rows = rows
        self.order: Indices = np.arange(rows.problem.table.n_rows)
        self.is_selected: Mask = np.zeros(len(self.order), bool)
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.rows.titles)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if side == Qt.Orientation.Vertical:
            return None
        if role == Role.TextAlignmentRole:
            return RIGHT if self.rows.is_number(section) else LEFT
        title = self.rows.titles[section]
        if role == Role.ToolTipRole:
            return tooltip(f"Sort by {title}")
        return title if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        row, column = int(self.order[index.row()]), index.column()
        text = self.rows.text(row, column)
        return f"{text} ✗" if column == PREDICTED and self.rows.is_wrong(row) else text


class RowsDelegate(QStyledItemDelegate):
    """Paints a cell directly, since Qt's delegate would call into Python seven times for each."""

    def __init__(self, model: RowsModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, column, rect = self._model, index.column(), option.rect
        row, colours = int(model.order[index.row()]), theme()
        if model.is_selected[row]:
            painter.fillRect(rect, QColor(colours.tint_border))
        wrong = column == PREDICTED and model.rows.is_wrong(row)
        left_out = model.rows.problem.positions[row] < 0
        colour = colours.danger if wrong else colours.muted if left_out else colours.text
        painter.setPen(QColor(colour))
        text, inside = model.data(index), rect.adjusted(4, 0, -4, 0)
        if len(text) > 6:
            metrics = painter.fontMetrics()
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, inside.width())
        painter.drawText(inside, RIGHT if model.rows.is_number(column) else LEFT, text)


class RowsView(View):
    """A sortable table whose selection is shared with the plots."""

    def __init__(self, session: Session, has_predictions: bool = True) -> None:
        super().__init__(session)
        self._has_predictions = has_predictions
        self.model = RowsModel(RowTable(session.problem))
        self.table = accessible(DataTable(), "Rows", "Every row. Click a heading to sort by it.")
        self.table.setModel(self.model)
        self.table.setItemDelegate(RowsDelegate(self.model))
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.verticalHeader().hide()
        self.table.selectionModel().selectionChanged.connect(self._user_selected)
        self._header = self.table.horizontalHeader()
        self._header.setSectionsClickable(True)
        self._header.setSortIndicatorShown(True)
        self._header.setSortIndicator(ROW, Qt.SortOrder.AscendingOrder)
        self._header.sortIndicatorChanged.connect(self._sort)
        self.sort_by = combo("Sort by", "Choose the same column again to reverse it", self._sort_by)
        self.sort_by.setMinimumContentsLength(16)
        self.summary = label(muted=True)
        top = row(self.summary, None, label("Sort by", muted=True), self.sort_by)
        self.setLayout(column(top, self.table, margins=(12, 8, 12, 10), tall=1))
        self._is_selecting = False
        self._painted_at = 0.0
        self._shown: Problem | None = None
        self._sorted_for: Evaluation | None = None
        session.selection.rows_changed.connect(self._follow_selection)

    def show_setup(self) -> None:
        problem, earlier = self.session.problem, self.model.rows
        if problem is not self._shown:
            self._shown = problem
            self.model.replace(RowTable(problem, features_first=self._has_predictions))
            self.table.fit_columns(76)
            self.sort_by.clear()
            of_run = (
                (PREDICTED, PROBABILITY)
                if problem.task.test_where
                else (PART, PREDICTED, PROBABILITY)
            )
            for n, title in enumerate(self.model.rows.titles):
                self.table.setColumnHidden(n, n in of_run and not self._has_predictions)
                if not self.table.isColumnHidden(n):
                    self.sort_by.addItem(title, n)
            if earlier.titles != self.model.rows.titles:
                self._header.setSortIndicator(ROW, Qt.SortOrder.AscendingOrder)
            self._sort()
        self._follow_selection(scroll=False)

    def show_frame(self) -> None:
        evaluation, rows = self.session.evaluation, self.model.rows
        is_training = self.session.activity == "training" and rows.evaluation is not None
        if is_training and time.monotonic() < self._painted_at + _REPAINT_SECONDS:
            return
        is_new, rows.evaluation = evaluation is not rows.evaluation, evaluation
        self._painted_at = time.monotonic()
        if is_new:
            left = self.table.columnViewportPosition(PREDICTED)
            width = self.table.columnWidth(PREDICTED) + self.table.columnWidth(PROBABILITY)
            self.table.viewport().update(left, 0, width, self.table.height())
        # Rows would jump about if they were sorted anew during training.
        by_model = self._header.sortIndicatorSection() in (PREDICTED, PROBABILITY)
        if by_model and not is_training and evaluation is not self._sorted_for:
            self._sort()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_selection()

    def _sort_by(self, position: int) -> None:
        column = self.sort_by.itemData(position)
        up, down = Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder
        current = self._header.sortIndicatorSection(), self._header.sortIndicatorOrder()
        self._header.setSortIndicator(column, down if current == (column, up) else up)

    def _sort(self) -> None:
        rows, column = copy(self.model.rows), self._header.sortIndicatorSection()
        descending = self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        self._sorted_for = rows.evaluation
        self.sort_by.setCurrentIndex(self.sort_by.findData(column))
        quick = rows.problem.table.n_rows < 30_000
        self.session.jobs.submit(
            id(self), lambda _: rows.order(column, descending), self._show_order, quick=quick
        )

    def _show_order(self, order: Indices) -> None:
        self.model.order = order
        self._follow_selection(scroll=False)

    def _user_selected(self) -> None:
        if not self._is_selecting:
            selection = self.table.selectionModel().selection()
            ranges = map(selection.at, range(selection.count()))
            rows = [self.model.order[each.top() : each.bottom() + 1] for each in ranges]
            self._is_selecting = True
            self.session.selection.select(np.concatenate(rows) if rows else np.empty(0, int))
            self._is_selecting = False

    def _follow_selection(self, scroll: bool = True) -> None:
        """Show the session's selected rows in the table."""
        if not self.isVisible() or self._shown is not self.session.problem:
            return
        model, selection = self.model, self.session.selection.rows
        model.is_selected[:] = False
        model.is_selected[selection] = True
        chosen = f", {len(selection):,} selected" if len(selection) else ""
        self.summary.setText(counted(len(model.order), "row") + chosen)
        self.table.viewport().update()
        if self._is_selecting:
            return
        # Qt's own selection is only what Shift and Ctrl build on; the delegate paints ours.
        shown_at = np.flatnonzero(model.is_selected[model.order])[:_MAX_RANGES].tolist()
        ranges = QItemSelection()
        for at in shown_at:
            ranges.select(model.index(at, 0), model.index(at, model.columnCount() - 1))
        self._is_selecting = True
        self.table.selectionModel().select(ranges, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_selecting = False
        if shown_at and scroll:
            self.table.scrollTo(model.index(shown_at[0], max(0, self.table.columnAt(0))))
