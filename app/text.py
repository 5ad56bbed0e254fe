"""Users' text stays text. Qt would read `<b>` as markup and `&` as a shortcut."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy


def escaped(text: str) -> str:
    """For a place that takes HTML."""
    return html.escape(text).replace("\n", "<br>")


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so make sure that it is."""
    return f"<qt>{escaped(text)}</qt>"


def no_shortcut(text: str) -> str:
    """For a button or a menu item."""
    return text.replace("&", "&&")


def label(text: str = "", name: str = "", muted: bool = False, wrap: bool = False) -> QLabel:
    """A plain-text label. `name` picks its look in the style sheet."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setObjectName(name)
    widget.setProperty("muted", muted)
    if wrap:  # a long word must not widen the window
        policy = widget.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        widget.setSizePolicy(policy)
    return widget
