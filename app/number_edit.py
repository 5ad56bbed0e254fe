"""Typed numbers. A spin box would turn 1e-3 into 13, and 0.001 into 1 in a German locale."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from .widgets import as_wide_as

_ARROWS = Qt.Key.Key_Left, Qt.Key.Key_Right


class NumberEdit(QLineEdit):
    typed = Signal(str)

    def __init__(self, widest: str = "1,000,0000") -> None:
        super().__init__()
        as_wide_as(f"{widest}000", self)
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
        # No number has a space in it, or words to skip, so those keys are left to train and step.
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent):
            steps = (
                event.key() in _ARROWS and event.modifiers() == Qt.KeyboardModifier.ControlModifier
            )
            if steps or event.key() == Qt.Key.Key_Space:
                self.commit()
                event.ignore()
                return True
        return super().event(event)
