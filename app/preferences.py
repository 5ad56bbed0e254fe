"""What is remembered between launches."""

from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal

_MOST_RECENT = 8


class Preferences(QObject):
    theme_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._store = QSettings(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, "logreg-lab", "preferences", self
        )

    @property
    def theme(self) -> str:
        return str(self._store.value("theme", "System"))

    def set_theme(self, choice: str) -> None:
        self._store.setValue("theme", choice)
        self.theme_changed.emit()

    @property
    def recent_files(self) -> list[Path]:
        stored = self._store.value("recent", [], list)
        return [Path(str(each)) for each in stored] if isinstance(stored, list) else []

    def remember_file(self, path: Path) -> None:
        newest_first = dict.fromkeys([path.absolute(), *self.recent_files])
        self._store.setValue("recent", [str(each) for each in newest_first][:_MOST_RECENT])

    def forget_files(self) -> None:
        self._store.remove("recent")
