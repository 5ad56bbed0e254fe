"""The ways of bringing data in."""

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from app.state import Lab


class DataCommands:
    def __init__(self, window: QWidget, lab: Lab) -> None:
        self._window, self._lab = window, lab

    def ask_for_file(self) -> None:
        kinds = "Tables (*.csv *.tsv *.txt *.data *.dat *.tab *.xlsx);;All files (*)"
        dialog = QFileDialog(self._window, "Open data", "", kinds)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda path: self._lab.open(Path(path)))
        dialog.open()


def file_in(content: QMimeData) -> Path | None:
    """The local file that was dropped or copied, if it is one."""
    return next((Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()), None)
