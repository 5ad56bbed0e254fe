"""Functions that build Qt layouts and frames from their contents, and a lazily built widget."""

from collections.abc import Callable, Mapping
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
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from .basic import Widget, accessible
from .theme import theme

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | None  # None takes up the spare room
HIDDEN_WHEN_PRESENTING = "aside"  # an object name
Margins = tuple[int, int, int, int]


def row(
    *parts: Part, spacing: int = 8, margins: Margins = (0, 0, 0, 0), wide: int = -1
) -> QHBoxLayout:
    """A horizontal layout of the parts. `wide` is the position of the one that stretches."""
    return _filled(QHBoxLayout(), parts, spacing, margins, wide)


def column(
    *parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0), tall: int = -1
) -> QVBoxLayout:
    """A vertical layout of the parts. `tall` is the position of the one that stretches."""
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
    """A frame that holds a layout. `name` picks its style in the style sheet."""
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def card(widget: QWidget) -> QFrame:
    """The widget inside a frame with the style sheet's card border."""
    return framed(column(widget, margins=(1, 1, 1, 1)), "card")


def scrolling(layout: QLayout) -> QScrollArea:
    """An area that scrolls a layout vertically."""
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.viewport().setObjectName("scrolled")
    area.setWidget(framed(layout, "scrolled"))
    return area


def scrolling_if_needed(widget: QWidget) -> QScrollArea:
    """An area that a widget fills, and that scrolls only on a screen too small for it."""
    area = scrolling(column(widget))
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
    return area


def clear_layout(layout: QLayout) -> None:
    """Empty a layout, and delete its widgets."""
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


def split(
    sizes: Mapping[Widget, int], orientation: Qt.Orientation = Qt.Orientation.Vertical
) -> QSplitter:
    """A splitter of the widgets, each with its initial size."""
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=8)
    for position, widget in enumerate(sizes):
        splitter.addWidget(widget)
        splitter.setStretchFactor(position, 1)
    splitter.setSizes(list(sizes.values()))
    return splitter


def hidden_when_presenting(part: QWidget | QLayout) -> QFrame:
    """The part inside a frame that presentation mode hides."""
    return framed(column(part), HIDDEN_WHEN_PRESENTING)


class LazyWidget(QWidget):
    """A placeholder that builds its widget when first shown, so the window opens sooner."""

    def __init__(self, make: Callable[[], QWidget], margins: Margins = (0, 0, 0, 0)) -> None:
        super().__init__()
        self._make, self._content = make, column(margins=margins)
        self._widget: QWidget | None = None
        self.setLayout(self._content)

    def fill(self) -> QWidget:
        """Return the widget, building it first unless it has been built."""
        if self._widget:
            return self._widget
        self._widget = widget = self._make()
        self._content.addWidget(widget)
        for each in widget.findChildren(QWidget, HIDDEN_WHEN_PRESENTING):
            each.setHidden(theme().is_presenting)
        # New widgets would otherwise come last in the window's tab order.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        # Not by nextInFocusChain, whose result PySide 6.9 adopts and later invalidates.
        children = filter(self.isAncestorOf, widget.findChildren(QWidget))  # leaves out pop-ups
        focusable = (each for each in children if each.focusPolicy() & Qt.FocusPolicy.TabFocus)
        for earlier, later in pairwise([self, *focusable]):
            QWidget.setTabOrder(earlier, later)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        widget.setVisible(not widget.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide))
        return widget

    def setVisible(self, visible: bool) -> None:
        if visible:
            self.fill()
        super().setVisible(visible)


def lazy_tabs(name: str, makers: Mapping[str, Callable[[], QWidget]]) -> QTabWidget:
    """Tabs with these titles, each of which builds its widget when it is first shown."""
    tabs = QTabWidget()
    accessible(tabs.tabBar(), name, "What to show. The View menu has a key for each.")
    for title, make in makers.items():
        tabs.addTab(LazyWidget(make), title)
    return tabs
