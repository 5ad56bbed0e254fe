"""The rows as Qt sees them. A cell is worked out only when it is painted."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from logreg_core.analysis.row_table import PREDICTED, RowTable
from logreg_core.arrays import Indices, Mask

from ..tables import LEFT, RIGHT, ROOT, Index, Role
from ..text import tooltip
from ..theme import theme


class RowsModel(QAbstractTableModel):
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
        wrong = column == PREDICTED and self.rows.is_wrong(row)
        return self.rows.text(row, column) + " ✗" * wrong


class RowsDelegate(QStyledItemDelegate):
    """Qt's delegate would call back into Python seven times for each cell."""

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
        painter.setPen(
            QColor(colours.danger if wrong else colours.muted if left_out else colours.text)
        )
        text = model.data(index)
        if len(text) > 6:
            text = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, rect.width() - 8
            )
        painter.drawText(
            rect.adjusted(4, 0, -4, 0), RIGHT if model.rows.is_number(column) else LEFT, text
        )
