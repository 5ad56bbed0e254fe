"""Asking for a file to read or to write. Nothing here blocks, so training goes on behind."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from logreg_core.messages import listed, quoted

from .messages import ask

TABLES = "*.csv *.tsv *.txt *.data *.dat *.tab *.xlsx"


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
