"""What the window's tables share."""

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from .theme import theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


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
