"""The base of every view: it follows the state while in sight, and costs nothing while hidden."""

import time
from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from .state.lab import Session

_READABLE_SECONDS = 0.1


class View(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._setup_is_stale, self._setup_shown = True, 0
        session.setup_changed.connect(self.invalidate)
        session.theme_changed.connect(self.invalidate)
        session.frame_changed.connect(self.refresh)

    def show_setup(self) -> None:
        """The setup or the theme has changed. `show_frame` follows."""

    def show_frame(self) -> None:
        """The run has moved on, or has been replaced and has no frame yet."""

    def show_only_if(self, applies: Callable[[], bool]) -> None:
        self.session.setup_changed.connect(lambda: self.setHidden(not applies()))
        if not applies():
            self.hide()

    def refresh(self) -> None:
        if self.isVisible():
            # Another signal may come first, in the middle of a change of scene.
            if self._setup_is_stale or self._setup_shown != self.session.setups_shown:
                self._setup_is_stale, self._setup_shown = False, self.session.setups_shown
                self.show_setup()
            self.show_frame()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def invalidate(self) -> None:
        self._setup_is_stale = True
        self.refresh()


class TextView(View):
    """Of figures. Digits that change every frame are a blur, so these change less often."""

    _shown_at = 0.0

    def show_text(self) -> None:
        """Show the figures of the current frame."""

    def show_frame(self) -> None:
        frame = self.session.frame
        in_flight = self.session.activity == "training" and frame is not None
        if frame and not frame.main.evaluation.is_current:
            return  # its counts are of another step than its weights
        if not in_flight or time.monotonic() > self._shown_at + _READABLE_SECONDS:
            self._shown_at = time.monotonic()
            self.show_text()
