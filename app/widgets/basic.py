"""Labels, buttons and inputs with accessible names and tooltips, and escaping for users' text."""

import html
import math
from collections.abc import Callable
from functools import cache, partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QProxyStyle,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyleHintReturn,
    QStyleOption,
    QTabBar,
    QWidget,
)

from .glossary import Mention, Term, TermTips, mentions_in_text, terms_at, terms_in, underline
from .theme import theme

Widget = TypeVar("Widget", bound=QWidget)

_ARROWS = Qt.Key.Key_Left, Qt.Key.Key_Right
_STOPS_PER_DECADE = ("1", "1.5", "2", "3", "5", "7")
_HANDLE_WIDTH = 14  # pixels


def escaped(text: str) -> str:
    """The text as HTML, with its line breaks kept."""
    return html.escape(text).replace("\n", "<br>")


def tooltip(text: str) -> str:
    """The text as an HTML tooltip, so that Qt never mistakes part of it for markup."""
    return f"<qt>{escaped(text)}</qt>"


def escape_mnemonics(text: str) -> str:
    """The text with each & doubled, so that a button or menu does not make it a mnemonic."""
    return text.replace("&", "&&")


class TermLabel(QLabel):
    """A plain-text label that underlines the glossary's terms, and explains them."""

    def __init__(self, text: str = "", name: str = "", wrap: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setObjectName(name)
        if wrap:  # a long word must not widen the window
            policy = self.sizePolicy()
            policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
            self.setSizePolicy(policy)
        TermTips(self, self._terms_at)

    def mentions(self) -> list[Mention]:
        """Each term in the text, with its place in the label."""
        room = QRectF(self.contentsRect())
        if self.frameWidth() and self.alignment() & Qt.AlignmentFlag.AlignLeft:  # as QLabel indents
            room.setLeft(room.left() + self.fontMetrics().horizontalAdvance("x") // 2)
        return mentions_in_text(self.text(), self.font(), room, self.alignment(), self.wordWrap())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        is_reachable = not self.testAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        if is_reachable and not all(term.common for term in terms_in(self.text())):
            with QPainter(self) as painter:
                underline(painter, self.mentions())

    def _terms_at(self, point: QPointF) -> list[Term]:
        return terms_at(self.mentions(), point)


def label(text: str = "", name: str = "", muted: bool = False, wrap: bool = False) -> QLabel:
    """A plain-text label. `name` picks its look in the style sheet."""
    widget = TermLabel(text, name, wrap)
    widget.setProperty("muted", muted)
    return widget


class _KeyAndWheelFilter(QObject):
    """Space presses a button that Tab has reached, and scrolling past a control leaves it alone."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, QAbstractButton):
            is_override = event.type() == QEvent.Type.ShortcutOverride
            if is_override and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
                event.accept()
        elif event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False


class _SliderStyle(QProxyStyle):
    """Makes a left press anywhere on a slider's track start a drag of its handle."""

    def styleHint(
        self,
        hint: QStyle.StyleHint,
        option: QStyleOption | None = None,
        widget: QWidget | None = None,
        returnData: QStyleHintReturn | None = None,
    ) -> int:
        if hint == QStyle.StyleHint.SH_Slider_AbsoluteSetButtons:
            return int(Qt.MouseButton.LeftButton.value)
        return super().styleHint(hint, option, widget, returnData)


@cache
def _slider_style() -> QStyle:
    # Not the application's style, or every widget's hints would be slowed by a call into Python.
    style = _SliderStyle("Fusion")
    style.setParent(QApplication.instance())
    return style


def _terms_on(control: QAbstractButton | QComboBox | QTabBar, point: QPointF) -> list[Term]:
    """The terms in a control's text. Common words count only if they are all of it."""
    if isinstance(control, QTabBar):
        text = control.tabText(control.tabAt(point.toPoint()))
    else:
        text = control.currentText() if isinstance(control, QComboBox) else control.text()
    return [term for term in terms_in(text) if not term.common or " " not in text]


def accessible(widget: Widget, name: str, tip: str) -> Widget:
    """Give a widget its accessible name, tooltip and keyboard behaviour, and return it."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(tooltip(tip))
    if isinstance(widget, QAbstractButton | QComboBox | QAbstractSlider):
        widget.installEventFilter(_KeyAndWheelFilter(widget))
        # A click leaves the focus elsewhere, so that Space still trains afterwards.
        is_button = isinstance(widget, QAbstractButton)
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus if is_button else Qt.FocusPolicy.StrongFocus)
    if isinstance(widget, QAbstractButton | QComboBox | QTabBar):
        TermTips(widget, partial(_terms_on, widget), on_click=False)
    if isinstance(widget, QSlider):
        widget.setStyle(_slider_style())
    return widget


def button(text: str, tip: str, clicked: Callable[[], object], look: str = "") -> QPushButton:
    """A push button. `look` picks its style in the style sheet."""
    widget = accessible(QPushButton(text, autoDefault=False), text.rstrip("…"), tip)
    widget.setObjectName(look)
    widget.clicked.connect(lambda: clicked())
    return widget


def combo(name: str, tip: str, chosen: Callable[[int], object]) -> QComboBox:
    """A combo box that calls `chosen` with the index that the user picks."""
    widget = accessible(QComboBox(maxVisibleItems=20, minimumContentsLength=6), name, tip)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.activated.connect(chosen)
    return widget


def restyle(widget: QWidget, name: str, value: bool) -> None:
    """Set a property that the style sheet selects on, and apply the style again."""
    if widget.property(name) == value:
        return
    widget.setProperty(name, value)
    widget.style().unpolish(widget)
    widget.style().polish(widget)


def refill(box: QComboBox, texts: list[str], otherwise: int = 0) -> None:
    """Replace a combo box's items, keeping the current one if it is still there."""
    current = box.currentText()
    box.clear()
    box.addItems(texts)
    box.setCurrentIndex(texts.index(current) if current in texts else otherwise)


def set_value_silently(slider: QAbstractSlider, position: int) -> None:
    """Move a slider without emitting its signals."""
    with QSignalBlocker(slider):
        slider.setValue(position)


class _TextWidth(QObject):
    """Keeps a widget as wide as a text when its font changes."""

    def __init__(self, widget: QWidget, text: str) -> None:
        super().__init__(widget)
        self._text = text

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, QWidget) and event.type() == QEvent.Type.FontChange:
            watched.setFixedWidth(watched.fontMetrics().horizontalAdvance(self._text))
        return False


def as_wide_as(text: str, widget: Widget) -> Widget:
    """Fix a widget's width to that of `text`, in any later font too, and return it."""
    widget.setFixedWidth(widget.fontMetrics().horizontalAdvance(text))
    widget.installEventFilter(_TextWidth(widget, text))
    return widget


class Dialog(QDialog):
    """A dialog with a title, which is deleted when it is closed."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)


class TextEdit(QLineEdit):
    """A line edit that emits `typed` when the user finishes a change."""

    typed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.editingFinished.connect(self.commit)
        self.textEdited.connect(self._commit_if_cleared)

    def _commit_if_cleared(self, text: str) -> None:
        if self.isClearButtonEnabled() and not text:
            self.setModified(True)
            self.commit()

    def show_text(self, text: str) -> None:
        """Show the value in force, unless the user is in the middle of typing another."""
        if not self.isModified():
            self.setText(text)
            self.setCursorPosition(0 if not self.hasFocus() else len(text))

    def commit(self) -> None:
        """Emit `typed` if the user has changed the text."""
        if self.isModified():
            self.setModified(False)
            self.typed.emit(self.text())


class NumberEdit(TextEdit):
    """A text edit for a number, as wide as the longest that it is likely to hold."""

    def __init__(self, widest: str = "1,000,0000") -> None:
        super().__init__()
        as_wide_as(f"{widest}000", self)

    def event(self, event: QEvent) -> bool:
        # Typing a number needs neither Space nor Ctrl+arrow, so they stay the window's shortcuts.
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent):
            has_control = event.modifiers() == Qt.KeyboardModifier.ControlModifier
            if (has_control and event.key() in _ARROWS) or event.key() == Qt.Key.Key_Space:
                self.commit()
                event.ignore()
                return True
        return super().event(event)


class LogSlider(QSlider):
    """A slider over round numbers on a logarithmic scale, optionally starting at zero."""

    value_chosen = Signal(float)  # the value that the user chose

    def __init__(self, lowest_power: int, highest_power: int, with_zero: bool = False) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        powers = range(lowest_power, highest_power)
        stops = [float(f"{n}e{p}") for p in powers for n in _STOPS_PER_DECADE]
        stops.append(10.0**highest_power)
        self._stops = [0.0, *stops] if with_zero else stops
        self._mark: float | None = None
        self.setRange(0, len(self._stops) - 1)
        self.setPageStep(len(_STOPS_PER_DECADE))
        self.valueChanged.connect(lambda position: self.value_chosen.emit(self._stops[position]))

    def show_value(self, value: float, mark: float | None = None) -> None:
        """Move to the stop nearest `value` without a signal, and draw a line at `mark`."""
        self._mark = mark
        set_value_silently(self, round(self._position(value)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._mark is not None and self._stops[0] < self._mark < self._stops[-1]:
            track = self.width() - _HANDLE_WIDTH
            x = _HANDLE_WIDTH / 2 + track * self._position(self._mark) / self.maximum()
            with QPainter(self) as painter:
                painter.setPen(QPen(QColor(theme().muted), 1))
                painter.drawLine(QLineF(x, 2, x, self.height() - 3))

    def _position(self, value: float) -> float:
        """The value's position, interpolated logarithmically between stops."""
        above = next((n for n, stop in enumerate(self._stops) if stop >= value), self.maximum())
        low, high = self._stops[max(above - 1, 0)], self._stops[above]
        return above - math.log(high / value, high / low) if 0 < low < value < high else above
