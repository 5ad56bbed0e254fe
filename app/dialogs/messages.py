"""Message boxes, file dialogs and help. None of them blocks, so training goes on behind."""

import math
import traceback
from collections.abc import Callable, Mapping
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QFileDialog, QGridLayout, QMessageBox, QWidget

from logreg_core import __version__
from logreg_core.data import TABLE_SUFFIXES
from logreg_core.formatting import listed, quoted, shortened

from ..widgets.basic import Dialog, button, label
from ..widgets.keys import key_name
from ..widgets.layouts import column, row

TABLES = " ".join(f"*{suffix}" for suffix in TABLE_SUFFIXES)

_SHORTCUTS, _ABOUT = "Keyboard shortcuts", "About LogReg Lab"
_COLUMNS = 3
_OTHER_KEYS = (
    "Tab moves between controls. Space presses a button that Tab has reached; F5 always trains. "
    "On a plot, the arrow keys pan, + and − zoom, and 0 shows everything."
)


def _plain_box(parent: QWidget, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    box.setText(text)
    return box


def _show_message(parent: QWidget, title: str, text: str, details: str = "") -> QMessageBox:
    box = _plain_box(parent, title, text)
    box.setDetailedText(details)
    box.setStandardButtons(QMessageBox.StandardButton.Close)
    box.setModal(False)
    box.show()
    return box


def show_fault(parent: QWidget, error: BaseException) -> None:
    """Print an unexpected exception, and show it unless such a box is already open."""
    traceback.print_exception(error)
    if any(box.isVisible() for box in parent.findChildren(QMessageBox, "fault")):
        return
    cause = shortened(f"{type(error).__name__}: {error}", 300)
    text = f"Something went wrong inside LogReg Lab. You can carry on, or press Reset.\n\n{cause}"
    details = "".join(traceback.format_exception(error))
    _show_message(parent, "Unexpected error", text, details).setObjectName("fault")


def ask(
    parent: QWidget, title: str, text: str, answers: Mapping[str, Callable[[], object] | None]
) -> None:
    """Ask a question, with a button for each answer that calls its function.

    Enter gives the first answer, and Escape the one whose function is None.
    """
    box = _plain_box(parent, title, text)
    for answer, act in answers.items():
        choice = box.addButton(answer, QMessageBox.ButtonRole.ActionRole)
        choice.setAccessibleName(answer.rstrip("…"))
        if act is None:
            box.setEscapeButton(choice)
        else:  # once the box has gone, since the answer may open another or close the window
            choice.clicked.connect(lambda _=False, act=act: QTimer.singleShot(0, parent, act))
        if box.defaultButton() is None:
            box.setDefaultButton(choice)
    box.open()


def ask_to_open(
    parent: QWidget, title: str, folder: Path, kinds: str, chosen: Callable[[Path], None]
) -> None:
    """Ask for an existing file, and call `chosen` with its path. `kinds` is a name filter."""
    dialog = QFileDialog(parent, title, str(folder), f"{kinds};;All files (*)")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda name: chosen(Path(name)), Qt.ConnectionType.QueuedConnection)
    dialog.open()


def ask_to_write(
    parent: QWidget,
    title: str,
    proposed: Path,
    kinds: Mapping[str, str],
    chosen: Callable[[Path], None],
) -> None:
    """Ask for a path to write, and call `chosen` with it. `kinds` names each suffix.

    A missing suffix is added, so it is for the caller to confirm replacing the file.
    """
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    dialog = QFileDialog(parent, title, str(proposed), ";;".join(filters))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)

    def complete(name: str) -> None:
        suffix = filters.get(dialog.selectedNameFilter(), next(iter(kinds)))
        dialog.hide()
        chosen(Path(name if Path(name).suffix.lower() in kinds else name + suffix))

    dialog.fileSelected.connect(complete)
    dialog.open()


def confirm_replacing(parent: QWidget, paths: list[Path], proceed: Callable[[], None]) -> None:
    """Call `proceed`, after asking for confirmation if any of the paths exists."""
    if existing := [quoted(path.name) for path in paths if path.is_symlink() or path.exists()]:
        ask(
            parent, "Replace?", f"Replace {listed(existing)}?", {"Cancel": None, "Replace": proceed}
        )
    else:
        proceed()


def show_shortcuts(window: QWidget) -> None:
    """Show a list of the window's keyboard shortcuts."""
    if _raise_if_open(window, _SHORTCUTS):
        return
    dialog, grid, actions = Dialog(window, _SHORTCUTS), QGridLayout(), window.actions()
    grid.setHorizontalSpacing(14)
    for n, action in enumerate(actions):
        across, down = divmod(n, math.ceil(len(actions) / _COLUMNS))
        keys = " or ".join(map(key_name, action.shortcuts()))
        grid.addWidget(label(keys, "heading"), down, 2 * across, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(label(action.iconText().rstrip("…")), down, 2 * across + 1)
    close = row(None, button("Close", "Close this list", dialog.close))
    other_keys = label(_OTHER_KEYS, muted=True, wrap=True)
    dialog.setLayout(column(grid, other_keys, close, margins=(16, 14, 16, 12), spacing=12))
    dialog.show()


def show_about(window: QWidget) -> None:
    """Show the version and the credits for the data."""
    if _raise_if_open(window, _ABOUT):
        return
    text = f"LogReg Lab {__version__} shows logistic regression learning, live."
    credits = (files("logreg_assets") / "CREDITS.md").read_text(encoding="utf-8")
    _show_message(window, _ABOUT, f"{text}\nThe details credit its data.", credits)


def _raise_if_open(window: QWidget, title: str) -> bool:
    """Raise the open dialog with this title, and return whether there is one."""
    for dialog in window.findChildren(QDialog):
        if dialog.isVisible() and dialog.windowTitle() == title:
            dialog.raise_()
            dialog.activateWindow()
            return True
    return False
