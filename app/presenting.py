"""Presentation mode: full screen, with everything larger and only the scene's controls."""

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, QTimer, Signal
from PySide6.QtWidgets import QMainWindow, QWidget

from .controls.sidebar import PANEL, Sidebar
from .state.lessons import LessonPlayer
from .widgets.layouts import HIDDEN_WHEN_PRESENTING
from .workspaces.learn import LearnWorkspace

_UNZOOMED_SCREEN = 800, 610  # the screen that would be filled with no zoom
_SETTLING_MILLISECONDS = 500
_QWIDGETSIZE_MAX = 2**24 - 1  # Qt's value for no maximum size
_DEFAULT_CONTROLS = "alpha", PANEL  # shown when no scene chooses its own


class Presenting(QObject):
    """Switches the window into and out of presentation mode."""

    changed = Signal()  # `is_on` or `zoom`

    def __init__(
        self,
        window: QMainWindow,
        player: LessonPlayer,
        views: LearnWorkspace,
        sidebar: Sidebar,
        status: QWidget,
    ) -> None:
        super().__init__(window)
        self._window, self._player, self._views, self._sidebar = window, player, views, sidebar
        self._status = status
        self._splitter_states: list[QByteArray] = []
        self._window_state = window.windowState()
        self._arrangement: object = None
        player.changed.connect(self._show_controls)
        views.session.workspace_changed.connect(self._show_controls)
        views.tabs.currentChanged.connect(self._show_controls)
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
            self._splitter_states = [views.saveState(), views.right.saveState()]
            self._window_state = window.windowState()
            # Half way through the change, the layout would push the window past the screen.
            window.setMinimumSize(1, 1)
        (views.right if self.is_on else views).insertWidget(0, views.sidebar_card)
        bars = window.menuBar(), views.tabs.tabBar(), views.panels.tabBar()
        for each in (*bars, *window.findChildren(QWidget, HIDDEN_WHEN_PRESENTING)):
            each.setVisible(not self.is_on)
        self._fit_to_screen()
        if self.is_on:
            window.showFullScreen()
        else:
            self._sidebar.setMinimumHeight(0)
            self._sidebar.setMaximumHeight(_QWIDGETSIZE_MAX)
            window.setWindowState(self._window_state)
            views.restoreState(saved[0])
            views.right.restoreState(saved[1])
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
        needs_width = self.is_on and controls == () and views.view_key == "this-step"
        # A scene's answer takes the place of the verdict.
        has_answer = bool(scene and scene.answer) and self._player.is_unchanged
        self._status.setHidden((self.is_on and has_answer) or views.session.workspace != "learn")
        if (controls, self.is_on, needs_width) == self._arrangement:
            return
        self._arrangement = controls, self.is_on, needs_width
        if self.is_on and controls is None:
            controls = _DEFAULT_CONTROLS
        has_panel = not self.is_on or PANEL in (controls or ())
        self._sidebar.show_only(controls)
        views.sidebar_card.setVisible(controls is None or bool(set(controls) - {PANEL}))
        views.panel_card.setVisible(has_panel)
        views.right.setHidden(needs_width)
        if self.is_on:
            self._size_splitters(has_panel)
            if page := self._window.centralWidget():
                page.setFocus()  # so that Space trains

    def _size_splitters(self, has_panel: bool) -> None:
        screen, views = self.screen_size(), self._views
        right = min(round((0.42 if has_panel else 0.36) * screen.width()), round(400 * self.zoom))
        views.setSizes([screen.width() - right, right])
        self._sidebar.setFixedHeight(min(self._sidebar.needed_height, screen.height() // 3))
        views.right.setSizes([0, screen.height() * 9 // 20, screen.height() * 11 // 20])
