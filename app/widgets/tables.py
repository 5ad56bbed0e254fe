"""Table widgets: of data, and of ready-made text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from .basic import tooltip
from .glossary import Term, TermTips, mentions_in_text, terms_in, underline, with_definitions
from .theme import theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Header(QHeaderView):
    """A header that paints itself. Qt's checks every selected row, which stalls on a million."""

    def __init__(self, table: QTableView, lines: int) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._lines = lines
        TermTips(self.viewport(), self._terms_at)

    def _terms_at(self, point: QPointF) -> list[Term]:
        section = self.logicalIndexAt(point.toPoint())
        if section < 0 or self.isSortIndicatorShown():  # these headings are the user's columns
            return []
        return terms_in(self.model().headerData(section, Qt.Orientation.Horizontal))

    def sizeHint(self) -> QSize:
        return QSize(0, self._lines * self.fontMetrics().height() + 10)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        model, side = self.model(), Qt.Orientation.Horizontal
        arrow = ""
        if self.isSortIndicatorShown() and section == self.sortIndicatorSection():
            arrow = " ↑" if self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else " ↓"
        inside, metrics = rect.adjusted(4, 0, -4, 0), self.fontMetrics()
        room = inside.width() - metrics.horizontalAdvance(arrow)
        lines = model.headerData(section, side).split("\n")
        elided = (metrics.elidedText(each, Qt.TextElideMode.ElideRight, room) for each in lines)
        painter.setPen(QColor(theme().border))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        painter.setPen(QColor(theme().accent if arrow else theme().muted))
        alignment = model.headerData(section, side, Role.TextAlignmentRole) or LEFT
        text = "\n".join(elided) + arrow
        painter.drawText(inside, alignment, text)
        if not self.isSortIndicatorShown():
            underline(painter, mentions_in_text(text, painter.font(), QRectF(inside), alignment))


class DataTable(QTableView):
    """A table view with fixed row heights, which stays fast with a million rows."""

    def __init__(self, heading_lines: int = 1) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False)
        self.setHorizontalHeader(_Header(self, heading_lines))
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._fit_rows()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_rows()

    def _fit_rows(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)

    def fit_columns(self, narrowest: int) -> None:
        """Size the columns by their titles and first cells. Qt would measure a thousand rows."""
        model, metrics = self.model(), self.fontMetrics()
        rows = range(min(model.rowCount(), 12))
        for column in range(min(model.columnCount(), 60)):
            cells = [model.index(row, column).data() or "" for row in rows]
            texts = [model.headerData(column, Qt.Orientation.Horizontal), *cells]
            needed = 26 + max(metrics.horizontalAdvance(text[:60]) for text in texts)
            self.setColumnWidth(column, min(max(needed, narrowest), 220))


class _TextModel(QAbstractTableModel):
    typed = Signal(int, int, str)  # row, column and text

    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__()
        self.headings = headings
        self.rows: Sequence[Sequence[str]] = ()
        self.editable: Sequence[int] = ()  # columns

    def set_contents(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.beginResetModel()
        self.headings, self.rows = headings, rows
        self.endResetModel()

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
        if side != Qt.Orientation.Horizontal:
            return None
        if role == Role.ToolTipRole:
            return tooltip(self.headings[section])
        return self.headings[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self.rows[index.row()][index.column()]
        if role == Role.TextAlignmentRole:
            return RIGHT if index.column() else LEFT
        if role != Role.ToolTipRole:
            return None
        row = self.rows[index.row()]
        return with_definitions(tooltip(row[0]), terms_in(row[index.column()]))


class TextTable(DataTable):
    """A table of ready-made strings, with names in the first column and numbers in the rest."""

    def __init__(self, headings: Sequence[str], heading_lines: int = 1) -> None:
        super().__init__(heading_lines)
        self.texts = _TextModel(headings)
        self.setModel(self.texts)
        self.setShowGrid(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionMode(DataTable.SelectionMode.NoSelection)
        self.verticalHeader().hide()

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """Replace the rows. If there are as many as before, the scroll position is kept."""
        if len(rows) == len(self.texts.rows):
            self.texts.rows = rows
            self.viewport().update()
        else:
            self.texts.set_contents(self.texts.headings, rows)

    def fit_number_columns(self, share_for_names: float = 0) -> None:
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


class FittedTable(TextTable):
    """A text table that is as tall as its rows, and fits its columns to its width."""

    def __init__(self, heading_lines: int = 2) -> None:
        super().__init__((), heading_lines)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setMinimumSectionSize(10)

    def show_table(self, table: Sequence[Sequence[str]]) -> None:
        """Show a table whose first row is its headings."""
        headings, *rows = table
        if headings != self.texts.headings:
            self.texts.set_contents(headings, rows)
        self.show_rows(rows)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        metrics, texts = self.fontMetrics(), self.texts
        if not texts.rows:
            return
        columns = zip(*texts.rows, strict=True)
        needed = [
            12 + max(map(metrics.horizontalAdvance, sorted(each, key=len)[-8:])) for each in columns
        ]
        titles = [
            10 + max(metrics.horizontalAdvance(line[:16]) for line in each.split("\n"))
            for each in texts.headings
        ]
        wanted = np.maximum(needed, titles)
        spare = self.width() - 4 - wanted.sum()
        if spare >= 0:
            wanted[1:] += spare // (len(wanted) - 1)
        elif wanted[0] + spare > self.width() / 3:  # shorten the names
            wanted[0] += spare
        elif sum(needed) < self.width() - 4 and -spare < self.width() / 3:  # narrow the titles
            slack = wanted - needed
            wanted -= np.ceil(slack * min(1, -spare / slack.sum())).astype(int)
        for column, width in enumerate(wanted.tolist()):
            self.setColumnWidth(column, width)
        line = metrics.height() + 5
        self.verticalHeader().setMinimumSectionSize(line)
        self.verticalHeader().setDefaultSectionSize(line)
        scroll_bar = 12 if wanted.sum() > self.width() - 2 else 0
        header = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(header + line * len(texts.rows) + 2 + scroll_bar)
