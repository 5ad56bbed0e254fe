"""Controls as this window uses them: named, explained, and within reach of Tab."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QProxyStyle,
    QPushButton,
    QSlider,
    QStyle,
    QStyleHintReturn,
    QStyleOption,
    QWidget,
)

from .text import tooltip

Widget = TypeVar("Widget", bound=QWidget)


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


def accessible(widget: Widget, name: str, tip: str) -> Widget:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(tooltip(tip))
    if isinstance(widget, QAbstractButton | QComboBox | QAbstractSlider):
        widget.installEventFilter(_KeyAndWheelFilter(widget))
        # A click leaves the focus elsewhere, so that Space still trains afterwards.
        is_button = isinstance(widget, QAbstractButton)
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus if is_button else Qt.FocusPolicy.StrongFocus)
    if isinstance(widget, QSlider):
        widget.setStyle(_slider_style())
    return widget


def button(text: str, tip: str, clicked: Callable[[], object], look: str = "") -> QPushButton:
    widget = accessible(QPushButton(text, autoDefault=False), text.rstrip("…"), tip)
    widget.setObjectName(look)
    widget.clicked.connect(lambda: clicked())
    return widget


def combo(name: str, tip: str, chosen: Callable[[int], object]) -> QComboBox:
    """`chosen` hears only of the user's choices, never of the program's."""
    widget = accessible(QComboBox(maxVisibleItems=20, minimumContentsLength=6), name, tip)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.activated.connect(chosen)
    return widget


def restyle(widget: QWidget, name: str, value: bool) -> None:
    """Set a property that the style sheet looks at."""
    if widget.property(name) == value:
        return
    widget.setProperty(name, value)
    widget.style().unpolish(widget)
    widget.style().polish(widget)


def refill(box: QComboBox, texts: list[str], otherwise: int = 0) -> None:
    """Replace the choices, and keep the current one if it is still there."""
    current = box.currentText()
    box.clear()
    box.addItems(texts)
    box.setCurrentIndex(texts.index(current) if current in texts else otherwise)


def set_value_silently(slider: QAbstractSlider, position: int) -> None:
    """Show a value on a slider, without it being taken for the user's choice."""
    with QSignalBlocker(slider):
        slider.setValue(position)


class _TextWidth(QObject):
    def __init__(self, widget: QWidget, text: str) -> None:
        super().__init__(widget)
        self._text = text

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, QWidget) and event.type() == QEvent.Type.FontChange:
            watched.setFixedWidth(watched.fontMetrics().horizontalAdvance(self._text))
        return False


def as_wide_as(text: str, widget: Widget) -> Widget:
    """In whatever font the widget comes to have."""
    widget.setFixedWidth(widget.fontMetrics().horizontalAdvance(text))
    widget.installEventFilter(_TextWidth(widget, text))
    return widget
