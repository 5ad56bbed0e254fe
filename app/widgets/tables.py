"""Table widgets: of data, of ready-made text, and the confusion matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from logreg_core.arrays import Indices
from logreg_core.formatting import counted, shortened

from .basic import accessible, tooltip
from .theme import theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

_ROW_HEIGHT = 28
_ROWS_IN_SIGHT = 6


class _Header(QHeaderView):
    """Qt's own header asks after every row of a selection, which stalls on a million."""

    def __init__(self, table: QTableView, lines: int) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._lines = lines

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
        title = "\n".join(
            metrics.elidedText(each, Qt.TextElideMode.ElideRight, room) for each in lines
        )
        painter.setPen(QColor(theme().border))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        painter.setPen(QColor(theme().accent if arrow else theme().muted))
        alignment = model.headerData(section, side, Role.TextAlignmentRole) or LEFT
        painter.drawText(inside, alignment, title + arrow)


class DataTable(QTableView):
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
        """By their titles and first cells. Qt would measure a thousand rows of each."""
        model, metrics = self.model(), self.fontMetrics()
        for column in range(min(model.columnCount(), 60)):
            cells = [
                model.index(row, column).data() or "" for row in range(min(model.rowCount(), 12))
            ]
            texts = [model.headerData(column, Qt.Orientation.Horizontal), *cells]
            needed = 26 + max(metrics.horizontalAdvance(text[:60]) for text in texts)
            self.setColumnWidth(column, min(max(needed, narrowest), 220))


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
