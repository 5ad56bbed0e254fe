"""The confusion matrix: true classes down the side, predicted ones across the top."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from logreg_core.arrays import Indices
from logreg_core.messages import counted, shortened

from ..tables import ROOT, Index, Role
from ..text import tooltip
from ..theme import theme
from ..widgets import accessible

_ROW_HEIGHT = 28
_ROWS_IN_SIGHT = 6


class _Counts(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.names: tuple[str, ...] = ()
        self.counts: Indices | None = None

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    columnCount = rowCount

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.counts is None or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        count = int(self.counts[index.row(), index.column()])
        if role == Role.DisplayRole:
            return f"{count:,}"
        true, predicted = self.names[index.row()], self.names[index.column()]
        return tooltip(f"{counted(count, 'row')} of {true} predicted as {predicted}")

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return shortened(self.names[section], 14)
        return tooltip(self.names[section]) if role == Role.ToolTipRole else None


class _Tiles(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        text = index.data() or ""
        colour = theme().tint if index.row() == index.column() else theme().danger_tint
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme().window if text in ("", "0") else colour))
        painter.drawRoundedRect(option.rect.adjusted(2, 2, -2, -2), 4, 4)
        painter.setPen(QColor(theme().muted if text == "0" else theme().text))
        painter.drawText(option.rect, Qt.AlignmentFlag.AlignCenter, text)


class ConfusionTable(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False)
        accessible(
            self, "Confusion matrix", "Rows by true class (down) and predicted class (across)"
        )
        self.setObjectName("plain")
        self.setTabKeyNavigation(False)
        self._counts = _Counts()
        self.setModel(self._counts)
        self.setItemDelegate(_Tiles(self))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setMinimumSectionSize(52)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def show_classes(self, names: tuple[str, ...]) -> None:
        self._counts.beginResetModel()
        self._counts.names, self._counts.counts = names, None
        self._counts.endResetModel()
        widest = max(self.fontMetrics().horizontalAdvance(shortened(name, 14)) for name in names)
        self.verticalHeader().setFixedWidth(widest + round(20 * theme().zoom))
        self.verticalHeader().setDefaultSectionSize(line := round(_ROW_HEIGHT * theme().zoom))
        rows = line * min(len(names), _ROWS_IN_SIGHT)
        scroll_bar = 10 * (len(names) > 3)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + scroll_bar + 3)

    def show_counts(self, counts: Indices | None) -> None:
        earlier, self._counts.counts = self._counts.counts, counts
        if counts is None or earlier is None or not np.array_equal(counts, earlier):
            self.viewport().update()
