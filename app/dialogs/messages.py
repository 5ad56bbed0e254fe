"""Message boxes. None of them blocks, so training goes on behind."""

import traceback
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from logreg_core.messages import shortened


def _plain_box(parent: QWidget, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    box.setText(text)
    return box


def show_message(parent: QWidget, title: str, text: str, details: str = "") -> QMessageBox:
    box = _plain_box(parent, title, text)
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


def ask(
    parent: QWidget, title: str, text: str, answers: Mapping[str, Callable[[], object] | None]
) -> None:
    """Enter gives the first answer, and Escape the one that does nothing."""
    box = _plain_box(parent, title, text)
    for words, act in answers.items():
        choice = box.addButton(words, QMessageBox.ButtonRole.ActionRole)
        choice.setAccessibleName(words.rstrip("…"))
        if act is None:
            box.setEscapeButton(choice)
        else:  # once the box has gone, since the answer may open another or close the window
            choice.clicked.connect(lambda _=False, act=act: QTimer.singleShot(0, parent, act))
        if box.defaultButton() is None:
            box.setDefaultButton(choice)
    box.open()
