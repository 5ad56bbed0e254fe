"""A table of ready-made text, with names on the left and figures on the right."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QResizeEvent

from app.tables import LEFT, RIGHT, ROOT, DataTable, Index, Role
from app.text import tooltip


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

    def fit_figures(self) -> None:
        """Give every figure the room it needs, and the names what is left."""
        metrics, used = self.fontMetrics(), 0
        columns = zip(self.texts.headings, *self.texts.rows, strict=True)
        for n, texts in list(enumerate(columns))[1:]:
            longest = sorted(texts, key=len)[-5:]
            self.setColumnWidth(n, 10 + max(map(metrics.horizontalAdvance, longest)))
            used += self.columnWidth(n)
        self.setColumnWidth(0, max(76, self.width() - used - 14))


class WholeTable(TextTable):
    """As tall as its rows, with figures that share its width where they can."""

    def __init__(self) -> None:
        super().__init__((), heading_lines=2)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setMinimumSectionSize(10)

    def show_table(self, table: Sequence[Sequence[str]]) -> None:
        headings, *rows = table
        if headings != self.texts.headings:
            self.texts.beginResetModel()
            self.texts.headings, self.texts.rows = headings, rows
            self.texts.endResetModel()
        self.show_rows(rows)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        metrics, texts = self.fontMetrics(), self.texts
        if not texts.rows:
            return
        needed = [
            12 + metrics.horizontalAdvance(max(each, key=len))
            for each in zip(*texts.rows, strict=True)
        ]
        titles = [
            10 + max(metrics.horizontalAdvance(line[:16]) for line in each.split("\n"))
            for each in texts.headings
        ]
        wanted = np.maximum(needed, titles)
        spare = self.width() - 4 - wanted.sum()
        if spare >= 0:
            wanted[1:] += spare // (len(wanted) - 1)
        elif sum(needed) < self.width() - 4 and -spare < self.width() / 3:  # titles give way
            slack = wanted - needed
            wanted -= np.ceil(slack * min(1, -spare / slack.sum())).astype(int)
        for column, width in enumerate(wanted.tolist()):
            self.setColumnWidth(column, width)
        line = metrics.height() + 5
        self.verticalHeader().setMinimumSectionSize(line)
        self.verticalHeader().setDefaultSectionSize(line)
        bar = 12 * (wanted.sum() > self.width() - 2)
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + line * len(texts.rows) + 2 + int(bar)
        )
