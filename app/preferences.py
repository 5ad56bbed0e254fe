"""What is remembered between launches."""

from PySide6.QtCore import QObject, QSettings, Signal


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
