"""The base of every view: it follows the state while in sight, and costs nothing while hidden."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.state import Lab


class View(QWidget):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self._scene_is_stale = True
        lab.scene_changed.connect(self._scene_changed)
        lab.theme_changed.connect(self._scene_changed)
        lab.frame_changed.connect(self.refresh)

    def show_scene(self) -> None:
        """The setup or the theme has changed. `show_frame` follows."""

    def show_frame(self) -> None:
        """The run has moved on, or has been replaced and has no frame yet."""

    def refresh(self) -> None:
        if self.isVisible():
            if self._scene_is_stale:
                self._scene_is_stale = False
                self.show_scene()
            self.show_frame()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _scene_changed(self) -> None:
        self._scene_is_stale = True
        self.refresh()
