"""Presentation mode: full screen, with everything larger and only the scene's controls."""

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, QTimer, Signal
from PySide6.QtWidgets import QMainWindow, QWidget

from .controls.sidebar import RESULTS
from .state.lessons import LessonPlayer
from .widgets.layouts import HIDDEN_WHEN_PRESENTING
from .workspaces.learn import LearnWorkspace

_UNZOOMED_SCREEN = 800, 610  # the screen that would be filled with no zoom
_SETTLING_MILLISECONDS = 500
_DEFAULT_CONTROLS = "alpha", RESULTS  # shown when no scene chooses its own


class Presenting(QObject):
    """Switches the window into and out of presentation mode."""

    changed = Signal()  # `is_on` or `zoom`

    def __init__(
        self, window: QMainWindow, player: LessonPlayer, views: LearnWorkspace, status: QWidget
    ) -> None:
        super().__init__(window)
        self._window, self._player, self._views = window, player, views
        self._status = status
        self._splitter_states: list[QByteArray] = []
        self._window_state = window.windowState()
        self._arrangement: object = None
        player.changed.connect(self._show_controls)
        views.session.workspace_changed.connect(self._show_controls)
        views.views_changed.connect(self._show_controls)
        self._fitted_to = QSize()
        window.installEventFilter(self)

    @property
    def is_on(self) -> bool:
        return bool(self._splitter_states)

    @property
    def zoom(self) -> float:
        """The factor by which text and plots are enlarged, which is 1 unless presenting."""
        screen = self.screen_size()
        fit = min(screen.width() / _UNZOOMED_SCREEN[0], screen.height() / _UNZOOMED_SCREEN[1])
        return max(1.0, round(fit, 2)) if self.is_on else 1.0

    def screen_size(self) -> QSize:
        return self._window.screen().size()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Fit the screen again when its size changes, as when a projector is plugged in."""
        is_resized = event.type() == QEvent.Type.Resize and self.is_on
        if is_resized and self.screen_size() != self._fitted_to:
            self._arrangement = None
            self._fit_to_screen()
        return False

    def toggle(self) -> None:
        window, views = self._window, self._views
        saved, self._splitter_states = self._splitter_states, []
        if not saved:
            self._splitter_states = views.splitter_states
            self._window_state = window.windowState()
            # Half way through the change, the layout would push the window past the screen.
            window.setMinimumSize(1, 1)
        for each in (window.menuBar(), *window.findChildren(QWidget, HIDDEN_WHEN_PRESENTING)):
            each.setVisible(not self.is_on)
        self._player.answers_at_end = not self.is_on
        self._fit_to_screen()
        if self.is_on:
            window.showFullScreen()
        else:
            window.setWindowState(self._window_state)
            views.restore_splitters(saved)
            QTimer.singleShot(_SETTLING_MILLISECONDS, self, self._restore_minimum_size)

    def _fit_to_screen(self) -> None:
        self._fitted_to = self.screen_size()
        self.changed.emit()
        self._show_controls()

    def _restore_minimum_size(self) -> None:
        if not self.is_on:
            self._window.setMinimumSize(0, 0)

    def _show_controls(self) -> None:
        views, controls, scene = self._views, self._player.controls, self._player.scene
        # A scene's answer takes the place of the verdict.
        has_answer = bool(scene and scene.answer) and self._player.is_unchanged
        self._status.setHidden((self.is_on and has_answer) or views.session.workspace != "learn")
        arrangement = controls, self.is_on, views.shown_keys
        if arrangement == self._arrangement:
            return
        self._arrangement = arrangement
        views.show_controls(
            _DEFAULT_CONTROLS if self.is_on and controls is None else controls, self.is_on
        )
        if self.is_on:
            screen = self.screen_size()
            views.arrange_for_screen(screen.width(), round(0.72 * screen.height()))
            if page := self._window.centralWidget():
                page.setFocus()  # so that Space trains
