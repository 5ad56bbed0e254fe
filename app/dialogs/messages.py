"""Message boxes. None of them blocks, so training goes on behind."""

import traceback

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from app.text import shortened


def show_message(parent: QWidget, title: str, text: str, details: str = "") -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    box.setText(text)
    box.setDetailedText(details)
    box.setStandardButtons(QMessageBox.StandardButton.Close)
    box.setModal(False)
    box.show()
    return box


def show_fault(parent: QWidget, error: BaseException) -> None:
    """Report an error that is ours, not the user's. One that repeats is shown once."""
    traceback.print_exception(error)
    if any(box.isVisible() for box in parent.findChildren(QMessageBox, "fault")):
        return
    cause = shortened(f"{type(error).__name__}: {error}", 300)
    text = f"Something went wrong inside LogReg Lab. You can carry on, or press Reset.\n\n{cause}"
    details = "".join(traceback.format_exception(error))
    show_message(parent, "Unexpected error", text, details).setObjectName("fault")
