"""A widget that shows lines of code in monospace, with values beside them."""

import keyword
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QEvent, QLineF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QHelpEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from logreg_core.reports import CodeLine

from .basic import tooltip
from .drawing import faded
from .theme import theme

_VECTOR_COLUMNS = 29  # for three numbers and an ellipsis
_VALUE_COLUMNS = 36
_NUMBER_COLUMNS = 4  # for line numbers, which only a wide widget has
_MAX_ENLARGEMENT = 1.25
_GAP = 0.5  # between functions, in lines


def monospace(font: QFont) -> QFont:
    """The system's fixed-width font, at the size of `font`."""
    fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    fixed.setStyleHint(QFont.StyleHint.Monospace)
    fixed.setPointSizeF(font.pointSizeF())
    return fixed


class _Piece(NamedTuple):
    """Text in one look, at a column and a row of characters."""

    column: int
    row: float
    text: str
    look: str


class CodeListing(QWidget):
    """Lines of code, each with its values at the right, or under it where there is no room."""

    def __init__(self, name: str, room: Callable[[], int]) -> None:
        """`room` gives the width to fill.

        The widget's own would not do: it changes with the scroll bar, which depends on the height.
        """
        super().__init__()
        self._room = room
        self.setAccessibleName(name)
        self.lines: Sequence[CodeLine] = ()
        self.values: Sequence[Sequence[str]] = ()
        self._pieces: list[_Piece] = []
        self._tops: list[float] = []  # the row of each line
        self._value_places: list[tuple[int, float]] = []  # the first free column, and the row
        self._value_widths: list[int] = []  # they only grow, so that lines stay in their places
        self._lay_out()

    def show_lines(self, lines: Sequence[CodeLine]) -> None:
        self.lines, self.values, self._value_widths = lines, (), [0] * len(lines)
        self.setAccessibleDescription("\n".join(line.text for line in lines))
        self._lay_out()

    def show_values(self, values: Sequence[Sequence[str]]) -> None:
        """Show the values of each line, or none."""
        self.values = values
        needed = [max(map(_room_for, texts), default=0) for texts in values]
        if any(map(operator.gt, needed, self._value_widths)):
            self._value_widths = list(map(max, needed, self._value_widths))
            self._lay_out()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange:
            self._lay_out()
        elif event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent) and self.lines:
            row = event.y() / self._line_height
            line = self.lines[max(sum(top <= row for top in self._tops) - 1, 0)]
            text = f"{line.about}\n{line.file}, line {line.number}"
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, bold = theme(), QFont(self._font)
        bold.setBold(True)
        pens = {
            "unused": faded(colours.muted, 0.55),
            "number": faded(colours.muted, 0.55),
            "keyword": QColor(colours.series[3]),
            "value": QColor(colours.accent),
        }
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            values = list(self._value_pieces())
            for free, piece in values:
                box = self._box_of(piece).adjusted(-3, 1, 3, -1)
                if 0 < free < piece.column - 3:  # a rule leads the eye from the code to its value
                    y = round(box.center().y()) + 0.5
                    painter.setPen(QColor(colours.grid))
                    painter.drawLine(QLineF((free + 1) * self._advance, y, box.left(), y))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.tint))
                painter.drawRoundedRect(box, 3, 3)
            for piece in (*self._pieces, *(each for _, each in values)):
                painter.setFont(bold if piece.look == "name" else self._font)
                painter.setPen(pens.get(piece.look, QColor(colours.text)))
                flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
                painter.drawText(self._box_of(piece), flags, piece.text)

    def _box_of(self, piece: _Piece) -> QRectF:
        left, top = piece.column * self._advance, piece.row * self._line_height
        return QRectF(left, top, len(piece.text) * self._advance, self._line_height)

    def _value_pieces(self) -> Iterator[tuple[int, _Piece]]:
        """Each value, after the column at which the code on its row ends."""
        for (free, top), texts in zip(self._value_places, self.values, strict=False):
            for n, text in enumerate(texts):
                room = self._columns - 1
                shown = text if len(text) <= room else f"{text[: room - 1]}…"
                if shown:
                    yield (
                        0 if n else free,
                        _Piece(self._columns - len(shown), top + n, shown, "value"),
                    )

    def _lay_out(self) -> None:
        self._font = monospace(self.font())
        longest = max((len(line.text) for line in self.lines), default=0)
        ideal, width = _NUMBER_COLUMNS + longest + _VALUE_COLUMNS, self._room()
        spare = width / (ideal * QFontMetricsF(self._font).horizontalAdvance("0"))
        self._font.setPointSizeF(self._font.pointSizeF() * min(max(spare, 1), _MAX_ENLARGEMENT))
        metrics = QFontMetricsF(self._font)
        self._advance, self._line_height = metrics.horizontalAdvance("0"), 1.1 * metrics.height()
        self._columns = columns = min(max(int(width / self._advance), 30), ideal)
        left = _NUMBER_COLUMNS if spare >= 1 else 0
        self._pieces, self._tops, self._value_places, row = [], [], [], 0.0
        for line, value_width in zip(self.lines, self._value_widths, strict=True):
            row += _GAP if row and line.text.startswith("def ") else 0
            self._tops.append(row)
            if left:
                self._pieces.append(_Piece(0, row, f"{line.number:>3}", "number"))
            looks, end = looks_of(line), 0
            for column, start, stop in _wrapped(line.text, columns - left):
                end = left + column
                for look, same in groupby(range(start, stop), looks.__getitem__):
                    text = "".join(line.text[n] for n in same)
                    self._pieces.append(_Piece(end, row, text, look))
                    end += len(text)
                row += 1
            self._value_places.append((end, row - 1) if end + value_width < columns else (0, row))
            if value_width:
                row = self._value_places[-1][1] + len(line.templates)
        self.setMinimumHeight(round(row * self._line_height) + 2)
        self.update()


def _room_for(value: str) -> int:
    """The columns to keep for a value, allowing for the longer ones that may follow it."""
    usual = value.index("[") + _VECTOR_COLUMNS if "[" in value else 8
    return max(len(value) + 1, usual) if value else 0


def looks_of(line: CodeLine) -> list[str]:
    """The look of each character of a line."""
    looks = ["plain"] * len(line.text)
    for word in re.finditer(r"\w+", line.text):
        if keyword.iskeyword(word[0]) or line.text[: word.start()] == "def ":
            look = "keyword" if keyword.iskeyword(word[0]) else "name"
            looks[word.start() : word.end()] = [look] * len(word[0])
    for start, end in line.unused:
        looks[start:end] = ["unused"] * (end - start)
    return looks


def _wrapped(text: str, columns: int) -> Iterator[tuple[int, int, int]]:
    """The (column, start, stop) of each row of a line that is broken at spaces."""
    start = column = indent = len(text) - len(text.lstrip())
    while len(text) - start > (room := max(columns - column, 12)):
        space = text.rfind(" ", start + 1, start + room + 1)
        stop = space if space > 0 else start + room
        yield column, start, stop
        start, column = stop + (space > 0), indent + 4
    yield column, start, len(text)
