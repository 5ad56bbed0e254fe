"""A small table that shows all of itself."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from .text_table import TextTable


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
