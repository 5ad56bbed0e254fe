"""A pane that shows one of many views, under tabs or a menu that choose which."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from .basic import button
from .layouts import column, framed, hidden_when_presenting, row
from .theme import icon_path

_MORE = "More"


class ViewPane(QWidget):
    """Shows one view. The common views have tabs where there is room, and a menu has the rest."""

    chosen = Signal(str)  # the key of the view that the user wants here

    def __init__(
        self,
        name: str,
        titles: Mapping[str, str],
        tabs: Sequence[str],
        variants: Sequence[Mapping[str, str]],
        corner: QWidget,
    ) -> None:
        """Each of `variants` gives short titles to views that share a tab, such as 2D and 3D."""
        super().__init__()
        self.key = ""
        self._name, self._titles, self._variants, self._corner = name, titles, variants, corner
        self._available: Collection[str] = titles
        self._last_variant = {key: key for key in tabs}
        self._tabs = {
            key: self._button(titles[key], titles[key], "tab", partial(self._choose_tab, key))
            for key in tabs
        }
        self._switches = {
            key: self._button(short, titles[key], "variant", partial(self._choose, key))
            for group in variants
            for key, short in group.items()
        }
        for key, switch in self._switches.items():
            switch.setAccessibleName(f"{name}: {titles[key]} ({switch.text()})")
        self._more = self._button(_MORE, "menu", "tab", self._show_menu)
        self._more.setToolTip("Choose another view")
        self._more.setIcon(QIcon(icon_path("down.svg")))
        self._more.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # the arrow follows the text
        parts = *self._tabs.values(), self._more, None, *self._switches.values()
        header = row(row(*parts, spacing=0), corner, margins=(6, 0, 8, 0), wide=0)
        self._body = column(spacing=0)
        top = hidden_when_presenting(framed(header, "tabs"))
        self.setLayout(column(top, self._body, spacing=0, tall=1))
        self.setMinimumSize(230, 150)

    def show_view(self, key: str, view: QWidget) -> None:
        """Show a view in the empty pane."""
        self.key = key
        self._last_variant[self._tab_of(key)] = key
        self._body.addWidget(view)
        view.show()
        self._show_header()

    def clear(self) -> None:
        """Hide the view, and take it out of the pane."""
        self.key = ""
        if (item := self._body.takeAt(0)) and (view := item.widget()):
            view.hide()

    def set_available(self, keys: Collection[str]) -> None:
        """Offer only these views."""
        self._available = keys
        self._show_header()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_header()

    def _button(self, text: str, title: str, look: str, clicked: Callable[[], None]) -> QPushButton:
        widget = button(text, f"Show {title}", clicked, look)
        widget.setAccessibleName(f"{self._name}: {title}")
        widget.setCheckable(True)
        return widget

    def _tab_of(self, key: str) -> str:
        return next((next(iter(group)) for group in self._variants if key in group), key)

    @property
    def _visible_tabs(self) -> list[str]:
        """The tabs to show: all that are available if they fit, and otherwise none."""

        def width(buttons: Mapping[str, QPushButton], keys: Collection[str]) -> int:
            return sum(buttons[key].sizeHint().width() for key in keys if key in self._available)

        switches = max(width(self._switches, group) for group in self._variants)
        corner = 0 if self._corner.isHidden() else self._corner.sizeHint().width()
        more = self.fontMetrics().horizontalAdvance(_MORE) + 58
        fits = width(self._tabs, self._tabs) + more + switches + corner <= self.width()
        return [key for key in self._tabs if fits and key in self._available]

    def _show_header(self) -> None:
        tab, tabs = self._tab_of(self.key), self._visible_tabs
        for key, each in self._tabs.items():
            each.setVisible(key in tabs)
            each.setChecked(key == tab)
        for key, each in self._switches.items():
            each.setVisible(self._tab_of(key) == tab and key in self._available)
            each.setChecked(key == self.key)
        self._more.setChecked(tab not in tabs)
        self._more.setText(_MORE if tab in tabs else self._titles.get(tab, ""))

    def _choose(self, key: str) -> None:
        self.chosen.emit(key)
        self._show_header()  # a second click must not release the button

    def _choose_tab(self, tab: str) -> None:
        key = self._last_variant[tab]
        self._choose(key if key in self._available else tab)

    def _show_menu(self) -> None:
        self._show_header()
        menu, tabs = QMenu(self), self._visible_tabs
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for key, title in self._titles.items():
            if key in self._available and key not in tabs:
                menu.addAction(title).triggered.connect(lambda _=False, key=key: self._choose(key))
        menu.popup(self._more.mapToGlobal(QPoint(0, self._more.height())))
