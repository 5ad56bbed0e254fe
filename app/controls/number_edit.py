"""Typed numbers. A spin box would turn 1e-3 into 13, and 0.001 into 1 in a German locale."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit


class NumberEdit(QLineEdit):
    typed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("1,000,0000") + 22)
        self.editingFinished.connect(self.commit)

    def show_text(self, text: str) -> None:
        """Show the value in force, unless the user is in the middle of typing another."""
        if not self.isModified():
            self.setText(text)
            self.setCursorPosition(0 if not self.hasFocus() else len(text))

    def commit(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.typed.emit(self.text())

    def event(self, event: QEvent) -> bool:
        # No number has a space in it, so Space is left to train, with what has been typed.
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            self.commit()
            event.ignore()
            return True
        return super().event(event)
