"""The base of every view: it follows the state while in sight, and costs nothing while hidden."""

import time
from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from .state.lab import Lab

_READABLE_SECONDS = 0.1


class View(QWidget):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self._scene_is_stale, self._scene_shown = True, 0
        lab.scene_changed.connect(self.renew)
        lab.theme_changed.connect(self.renew)
        lab.frame_changed.connect(self.refresh)

    def show_scene(self) -> None:
        """The setup or the theme has changed. `show_frame` follows."""

    def show_frame(self) -> None:
        """The run has moved on, or has been replaced and has no frame yet."""

    def show_only_if(self, applies: Callable[[], bool]) -> None:
        self.lab.scene_changed.connect(lambda: self.setHidden(not applies()))
        if not applies():
            self.hide()

    def refresh(self) -> None:
        if self.isVisible():
            # Another signal may come first, in the middle of a change of scene.
            if self._scene_is_stale or self._scene_shown != self.lab.scenes_shown:
                self._scene_is_stale, self._scene_shown = False, self.lab.scenes_shown
                self.show_scene()
            self.show_frame()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def renew(self) -> None:
        self._scene_is_stale = True
        self.refresh()


class TextView(View):
    """Of figures. Digits that change every frame are a blur, so these change less often."""

    _shown_at = 0.0

    def show_text(self) -> None:
        """Show the figures of the current frame."""

    def show_frame(self) -> None:
        frame = self.lab.frame
        in_flight = self.lab.activity == "training" and frame is not None
        if frame and not frame.lead.evaluation.is_current:
            return  # its counts are of another step than its weights
        if not in_flight or time.monotonic() > self._shown_at + _READABLE_SECONDS:
            self._shown_at = time.monotonic()
            self.show_text()
