"""What is remembered between launches."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QObject, QSettings, Signal

_MAX_RECENT_FILES = 8


class Preferences(QObject):
    """The window's layout, the theme and the recent files, stored with `QSettings`."""

    theme_changed = Signal()

    def __init__(self, parent: QObject, remembers: bool) -> None:
        super().__init__(parent)
        self._remembers = remembers
        self._store = QSettings(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, "logreg-lab", "preferences", self
        )

    @property
    def folder(self) -> Path:
        return Path(self._store.fileName()).parent

    @property
    def layout(self) -> list[QByteArray]:
        """The saved geometry of the window, and then the states of its splitters."""
        stored = self._stored_list("window") if self._remembers else []
        return [each for each in stored if isinstance(each, QByteArray)]

    def set_layout(self, *parts: QByteArray) -> None:
        if self._remembers:
            self._store.setValue("window", list(parts))

    @property
    def offers_tour(self) -> bool:
        return self._remembers and not self._store.value("tour_dismissed", False, bool)

    def dismiss_tour(self) -> None:
        self._store.setValue("tour_dismissed", True)

    @property
    def theme(self) -> str:
        return str(self._store.value("theme", "System")) if self._remembers else "Light"

    def set_theme(self, choice: str) -> None:
        self._store.setValue("theme", choice)
        self.theme_changed.emit()

    @property
    def recent_files(self) -> list[Path]:
        return [Path(str(each)) for each in self._stored_list("recent")]

    def remember_file(self, path: Path) -> None:
        newest_first = dict.fromkeys([path.absolute(), *self.recent_files])
        if self._remembers:
            self._store.setValue("recent", [str(each) for each in newest_first][:_MAX_RECENT_FILES])

    def forget_files(self) -> None:
        self._store.remove("recent")

    def _stored_list(self, key: str) -> list[object]:
        stored = self._store.value(key, [], list)
        return stored if isinstance(stored, list) else []
