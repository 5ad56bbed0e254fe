"""The ways of bringing data in."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from app.dialogs.review import ReviewDialog
from app.preferences import Preferences
from app.state.lab import Lab
from logreg_core.data.added import without_added
from logreg_core.data.source import Pasted, Reading, Source
from logreg_core.messages import InputError


class DataCommands:
    def __init__(self, window: QWidget, lab: Lab, preferences: Preferences) -> None:
        self._window, self._lab, self._preferences = window, lab, preferences
        lab.opened.connect(self._remember)

    def ask_for_file(self) -> None:
        kinds = "Tables (*.csv *.tsv *.txt *.data *.dat *.tab *.xlsx);;All files (*)"
        folder = next((str(path.parent) for path in self._preferences.recent_files), "")
        dialog = QFileDialog(self._window, "Open data", folder, kinds)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda path: self._lab.open(Path(path)))
        dialog.open()

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content and (path := file_in(content)):
            self._lab.open(path)
        elif content and content.text().strip():
            self._lab.open(Pasted(content.text()))
        else:
            self._lab.refuse(InputError("The clipboard holds no text. Copy some cells first."))

    def review(self, source: Source | None = None, reading: Reading | None = None) -> None:
        """Of the table on show, unless another is given."""
        setup = self._lab.scene.setup
        origin = setup.table.origin
        assert origin is not None
        if source is None or (source, reading) == (origin.source, origin.reading):
            shown = replace(without_added(setup.table), target=setup.task.target)
            dialog = ReviewDialog(self._window, self._lab, origin.source, origin.reading, shown)
        else:
            dialog = ReviewDialog(self._window, self._lab, source, reading or Reading())
        dialog.open()

    def _remember(self) -> None:
        origin = self._lab.scene.setup.table.origin
        if origin and isinstance(origin.source, Path):
            self._preferences.remember_file(origin.source)


def file_in(content: QMimeData) -> Path | None:
    """The local file that was dropped or copied, if it is one."""
    return next((Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()), None)
