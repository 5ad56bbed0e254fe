"""The Help menu's two boxes."""

from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from logreg_core import __version__

from ..layouts import column, row
from ..text import label
from ..widgets import button
from .messages import show_message

_SHORTCUTS, _ABOUT = "Keyboard shortcuts", "About LogReg Lab"
_COLUMNS = 3
_OTHER_KEYS = (
    "Tab moves between controls. Space presses a button that Tab has reached; F5 always trains. "
    "On a plot, the arrow keys pan, + and − zoom, and 0 shows everything."
)


def show_shortcuts(window: QWidget) -> None:
    if _came_forward(window, _SHORTCUTS):
        return
    dialog, grid, actions = QDialog(window), QGridLayout(), window.actions()
    dialog.setWindowTitle(_SHORTCUTS)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    grid.setHorizontalSpacing(14)
    for n, action in enumerate(actions):
        across, down = divmod(n, -(-len(actions) // _COLUMNS))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        grid.addWidget(label(keys, "heading"), down, 2 * across, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(label(action.iconText().rstrip("…")), down, 2 * across + 1)
    close = row(None, button("Close", "Close this list", dialog.close))
    dialog.setLayout(
        column(
            grid,
            label(_OTHER_KEYS, muted=True, wrap=True),
            close,
            margins=(16, 14, 16, 12),
            spacing=12,
        )
    )
    dialog.show()


def show_about(window: QWidget) -> None:
    if _came_forward(window, _ABOUT):
        return
    text = f"LogReg Lab {__version__} shows logistic regression learning, live."
    credits = (files("logreg_assets") / "CREDITS.md").read_text(encoding="utf-8")
    show_message(window, _ABOUT, f"{text}\nThe details credit its data.", credits)


def _came_forward(window: QWidget, title: str) -> bool:
    """A box that is already open is raised, so that copies do not pile up."""
    for dialog in window.findChildren(QDialog):
        if dialog.isVisible() and dialog.windowTitle() == title:
            dialog.raise_()
            dialog.activateWindow()
            return True
    return False
