"""Message boxes, file dialogs and help. None of them blocks, so training goes on behind."""

import traceback
from collections.abc import Callable, Mapping
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QFileDialog, QGridLayout, QMessageBox, QWidget

from logreg_core import __version__
from logreg_core.formatting import listed, quoted, shortened

from ..widgets.basic import button, label
from ..widgets.layouts import column, row

TABLES = "*.csv *.tsv *.txt *.data *.dat *.tab *.xlsx"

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


def ask_to_open(
    parent: QWidget, title: str, folder: Path, kinds: str, chosen: Callable[[Path], None]
) -> None:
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
    """`kinds` names each suffix. The caller confirms a replacement, by the final name."""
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


def confirm_replacing(parent: QWidget, paths: list[Path], go_on: Callable[[], None]) -> None:
    if existing := [quoted(path.name) for path in paths if path.is_symlink() or path.exists()]:
        ask(parent, "Replace?", f"Replace {listed(existing)}?", {"Cancel": None, "Replace": go_on})
    else:
        go_on()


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
