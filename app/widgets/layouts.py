"""Rows, columns and frames, written as what they hold."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from .theme import theme

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | None  # None takes up the spare room
HIDDEN_WHEN_PRESENTING = "aside"
Margins = tuple[int, int, int, int]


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


def framed(layout: QLayout, name: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def card(widget: QWidget) -> QFrame:
    return framed(column(widget, margins=(1, 1, 1, 1)), "card")


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.viewport().setObjectName("scrolled")
    area.setWidget(framed(layout, "scrolled"))
    return area


def clear_layout(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def scroll_into_view(widget: QWidget) -> None:
    """Scroll a widget into sight, once the layout has made room for it."""
    area = widget.parentWidget()
    while area is not None and not isinstance(area, QScrollArea):
        area = area.parentWidget()
    if area is not None:
        QTimer.singleShot(30, widget, partial(area.ensureWidgetVisible, widget, 0, 8))


def split(sizes: dict[QWidget, int]) -> QSplitter:
    """One above the other."""
    splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=9)
    for position, widget in enumerate(sizes):
        splitter.addWidget(widget)
        splitter.setStretchFactor(position, 1)
    splitter.setSizes(list(sizes.values()))
    return splitter


def hidden_when_presenting(part: QWidget | QLayout) -> QFrame:
    """For what is hidden while presenting."""
    return framed(column(part), HIDDEN_WHEN_PRESENTING)


class LazyWidget(QWidget):
    """Stands in for a widget, and makes it when it is first shown. The window opens sooner."""

    def __init__(self, make: Callable[[], QWidget], margins: Margins = (0, 0, 0, 0)) -> None:
        super().__init__()
        self._make, self._content = make, column(margins=margins)
        self.setLayout(self._content)

    def fill(self) -> None:
        if self._content.count():
            return
        self._content.addWidget(made := self._make())
        for each in made.findChildren(QWidget, HIDDEN_WHEN_PRESENTING):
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
