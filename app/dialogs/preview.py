"""A table's first rows, under each column's kind and role, which can be changed."""

from typing import Any, get_args

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QMenu

from logreg_core.data import source
from logreg_core.data.summary import about_values
from logreg_core.data.table import Table

from ..tables import ROOT, DataTable, Index, Role
from ..text import tooltip
from ..theme import theme
from ..widgets import accessible

_HEADINGS = ("Kind", "Role", "Missing")
KIND, ROLE, MISSING = range(3)
_CHOICES = {KIND: get_args(source.Kind), ROLE: get_args(source.Role)}
_WORDS = {"target": "class", "ignored": "left out"}
_ROWS = 200


class _Cells(QAbstractTableModel):
    table: Table | None = None

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS) + min(self.table.n_rows, _ROWS) if self.table else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.columns) if self.table else 0

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if self.table is None or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if side == Qt.Orientation.Horizontal:
            text = self.table.columns[section].title
        else:
            text = _HEADINGS[section] if section <= MISSING else str(section - MISSING)
        return text if role == Role.DisplayRole else tooltip(text)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.table is None:
            return None
        row, column = index.row(), self.table.columns[index.column()]
        its_role = self.table.role(index.column())
        if role == Role.ToolTipRole and row <= MISSING:
            return tooltip(f"{column.name}: {about_values(column)}")
        if role == Role.BackgroundRole and row in _CHOICES:
            return QColor(theme().tint_border if its_role == "target" else theme().tint)
        if role == Role.ForegroundRole and row not in _CHOICES:
            return QColor(theme().muted) if row == MISSING or its_role == "ignored" else None
        if role != Role.DisplayRole:
            return None
        if row in _CHOICES:
            return f"{column.kind if row == KIND else _WORDS.get(its_role, its_role)} ▾"
        if row == MISSING:
            return f"{column.n_missing:,}"
        column = column.as_written or column
        return column.text_of(column.values[row - len(_HEADINGS)])


class Preview(DataTable):
    chosen = Signal(int, int, str)  # KIND or ROLE, the column, and the choice

    def __init__(self) -> None:
        super().__init__()
        accessible(self, "Preview", "Click a kind or a role, or press Space on it, to change it")
        self._cells = _Cells()
        self.setModel(self._cells)
        self.setSelectionMode(DataTable.SelectionMode.SingleSelection)
        self.clicked.connect(self._offer)

    def show_table(self, table: Table | None) -> None:
        at, scrolled = self.currentIndex(), self.horizontalScrollBar().value()
        place = at.row(), at.column()
        self._cells.beginResetModel()
        self._cells.table = table
        self._cells.endResetModel()
        self.fit_columns(90)
        self.setCurrentIndex(self._cells.index(*place))
        self.horizontalScrollBar().setValue(scrolled)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_F2):
            self._offer(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _offer(self, index: QModelIndex) -> None:
        row, column = index.row(), index.column()
        if row not in _CHOICES:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for choice in _CHOICES[row]:
            menu.addAction(_WORDS.get(choice, choice)).setData(choice)
        menu.triggered.connect(lambda action: self.chosen.emit(row, column, action.data()))
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
