"""A table of ready-made text, with names on the left and figures on the right."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal

from ..tables import LEFT, RIGHT, ROOT, DataTable, Index, Role
from ..text import tooltip


class _Texts(QAbstractTableModel):
    typed = Signal(int, int, str)  # row, column and text

    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__()
        self.headings = headings
        self.rows: Sequence[Sequence[str]] = ()
        self.editable: Sequence[int] = ()  # columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() in self.editable else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index):
            self.typed.emit(index.row(), index.column(), value)
        return True

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return RIGHT if section else LEFT
        is_heading = role == Role.DisplayRole and side == Qt.Orientation.Horizontal
        if role == Role.ToolTipRole and side == Qt.Orientation.Horizontal:
            return tooltip(self.headings[section])
        return self.headings[section] if is_heading else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self.rows[index.row()][index.column()]
        if role == Role.TextAlignmentRole:
            return RIGHT if index.column() else LEFT
        return tooltip(self.rows[index.row()][0]) if role == Role.ToolTipRole else None


class TextTable(DataTable):
    def __init__(self, headings: Sequence[str], heading_lines: int = 1) -> None:
        super().__init__(heading_lines)
        self.texts = _Texts(headings)
        self.setModel(self.texts)
        self.setShowGrid(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionMode(DataTable.SelectionMode.NoSelection)
        self.verticalHeader().hide()

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """With as many rows as before, the table keeps its place."""
        if len(rows) == len(self.texts.rows):
            self.texts.rows = rows
            self.viewport().update()
        else:
            self.texts.beginResetModel()
            self.texts.rows = rows
            self.texts.endResetModel()

    def fit_figures(self, share_for_names: float = 0) -> None:
        """Give every figure the room it needs, and the names what is left.

        Names that need it get their share of the width, even if the table must then scroll.
        """
        columns = zip(self.texts.headings, *self.texts.rows, strict=True)
        names, *figures = (
            10 + max(map(self.fontMetrics().horizontalAdvance, sorted(texts, key=len)[-5:]))
            for texts in columns
        )
        least = min(names, round(share_for_names * self.width()))
        for n, width in enumerate([max(76, least, self.width() - sum(figures) - 14), *figures]):
            self.setColumnWidth(n, width)
