"""Controls and layouts as this window uses them: named, explained, and within reach of Tab."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from app.text import tooltip
from app.theme import theme

Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | None  # None takes up the spare room
ASIDE = "aside"
Margins = tuple[int, int, int, int]


class _Manners(QObject):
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


def described(widget: Widget, name: str, tip: str) -> Widget:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(tooltip(tip))
    if isinstance(widget, QAbstractButton | QComboBox | QAbstractSlider):
        widget.installEventFilter(_Manners(widget))
        # A click leaves the focus elsewhere, so that Space still trains afterwards.
        is_button = isinstance(widget, QAbstractButton)
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus if is_button else Qt.FocusPolicy.StrongFocus)
    return widget


def button(text: str, tip: str, clicked: Callable[[], object], look: str = "") -> QPushButton:
    widget = described(QPushButton(text, autoDefault=False), text.rstrip("…"), tip)
    widget.setObjectName(look)
    widget.clicked.connect(lambda: clicked())
    return widget


def combo(name: str, tip: str, chosen: Callable[[int], object]) -> QComboBox:
    """`chosen` hears only of the user's choices, never of the program's."""
    widget = described(QComboBox(maxVisibleItems=20, minimumContentsLength=6), name, tip)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.activated.connect(chosen)
    return widget


def row(
    *parts: Part, spacing: int = 8, margins: Margins = (0, 0, 0, 0), wide: int = -1
) -> QHBoxLayout:
    """`wide` is the position of the part that stretches."""
    return _filled(QHBoxLayout(), parts, spacing, margins, wide)


def column(
    *parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0), tall: int = -1
) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins, tall)


def _filled(box: Box, parts: tuple[Part, ...], spacing: int, margins: Margins, grows: int) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for position, part in enumerate(parts):
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, position == grows)
        else:
            box.addWidget(part, position == grows)
    return box


def holding(layout: QLayout, name: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def card(widget: QWidget) -> QFrame:
    return holding(column(widget, margins=(1, 1, 1, 1)), "card")


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.viewport().setObjectName("scrolled")
    area.setWidget(holding(layout, "scrolled"))
    return area


def empty_out(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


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


def reveal(widget: QWidget) -> None:
    """Scroll a widget into sight, once the layout has made room for it."""
    area = widget.parentWidget()
    while area is not None and not isinstance(area, QScrollArea):
        area = area.parentWidget()
    if area is not None:
        QTimer.singleShot(30, widget, partial(area.ensureWidgetVisible, widget, 0, 8))


def move_quietly(slider: QAbstractSlider, position: int) -> None:
    """Show a value on a slider, without it being taken for the user's choice."""
    with QSignalBlocker(slider):
        slider.setValue(position)


def split(sizes: dict[QWidget, int]) -> QSplitter:
    """One above the other."""
    splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=9)
    for position, widget in enumerate(sizes):
        splitter.addWidget(widget)
        splitter.setStretchFactor(position, 1)
    splitter.setSizes(list(sizes.values()))
    return splitter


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


def aside(part: QWidget | QLayout) -> QFrame:
    """For what is hidden while presenting."""
    return holding(column(part), ASIDE)


class Later(QWidget):
    """Stands in for a widget, and makes it when it is first shown. The window opens sooner."""

    def __init__(self, make: Callable[[], QWidget], margins: Margins = (0, 0, 0, 0)) -> None:
        super().__init__()
        self._make, self._content = make, column(margins=margins)
        self.setLayout(self._content)

    def fill(self) -> None:
        if self._content.count():
            return
        self._content.addWidget(made := self._make())
        for each in made.findChildren(QWidget, ASIDE):
            each.setHidden(theme().is_presenting)
        # Tab would otherwise reach the newcomers last of all.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for earlier, later in pairwise([self, *_in_tab_order(made)]):
            QWidget.setTabOrder(earlier, later)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        made.setVisible(not made.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide))

    def setVisible(self, visible: bool) -> None:
        if visible:
            self.fill()
        super().setVisible(visible)


def _in_tab_order(root: QWidget) -> Iterator[QWidget]:
    widget = root.nextInFocusChain()
    while widget is not None and widget is not root:
        if root.isAncestorOf(widget) and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield widget
        widget = widget.nextInFocusChain()
