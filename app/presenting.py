"""Full screen, with everything larger and only what the scene needs."""

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, QTimer, Signal
from PySide6.QtWidgets import QMainWindow, QWidget

from .controls.sidebar import PANEL, Sidebar
from .state.lessons import LessonPlayer
from .widgets.layouts import HIDDEN_WHEN_PRESENTING
from .workspaces.learn import Views

_DESIGNED_FOR = 800, 610  # the screen that would be filled with no zoom
_SETTLING_MILLISECONDS = 500
_NO_LIMIT = 2**24 - 1  # to Qt
_WITHOUT_A_SCENE = "alpha", PANEL


class Presenting(QObject):
    changed = Signal()

    def __init__(
        self,
        window: QMainWindow,
        player: LessonPlayer,
        views: Views,
        sidebar: Sidebar,
        status: QWidget,
    ) -> None:
        super().__init__(window)
        self._window, self._player, self._views, self._sidebar = window, player, views, sidebar
        self._status = status
        self._before: list[QByteArray] = []
        self._state = window.windowState()
        self._arranged: object = None
        player.changed.connect(self._show_controls)
        views.tabs.currentChanged.connect(self._show_controls)
        self._fitted_to = QSize()
        window.installEventFilter(self)

    @property
    def is_on(self) -> bool:
        return bool(self._before)

    @property
    def zoom(self) -> float:
        screen = self.screen_size()
        fit = min(screen.width() / _DESIGNED_FOR[0], screen.height() / _DESIGNED_FOR[1])
        return max(1.0, round(fit, 2)) if self.is_on else 1.0

    def screen_size(self) -> QSize:
        return self._window.screen().size()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A projector that is plugged in late changes the size of the full screen."""
        is_resized = event.type() == QEvent.Type.Resize and self.is_on
        if is_resized and self.screen_size() != self._fitted_to:
            self._arranged = None
            self._fit_the_screen()
        return False

    def toggle(self) -> None:
        window, views = self._window, self._views
        before, self._before = self._before, []
        if not before:
            self._before = [views.saveState(), views.right.saveState()]
            self._state = window.windowState()
            # Half way through the change, the layout would push the window past the screen.
            window.setMinimumSize(1, 1)
        (views.right if self.is_on else views).insertWidget(0, views.sidebar_card)
        bars = window.menuBar(), views.tabs.tabBar(), views.panels.tabBar()
        for each in (*bars, *window.findChildren(QWidget, HIDDEN_WHEN_PRESENTING)):
            each.setVisible(not self.is_on)
        self._fit_the_screen()
        if self.is_on:
            window.showFullScreen()
        else:
            self._sidebar.setMinimumHeight(0)
            self._sidebar.setMaximumHeight(_NO_LIMIT)
            window.setWindowState(self._state)
            views.restoreState(before[0])
            views.right.restoreState(before[1])
            QTimer.singleShot(_SETTLING_MILLISECONDS, self, self._limit_the_size_again)

    def _fit_the_screen(self) -> None:
        self._fitted_to = self.screen_size()
        self.changed.emit()
        self._show_controls()

    def _limit_the_size_again(self) -> None:
        if not self.is_on:
            self._window.setMinimumSize(0, 0)

    def _show_controls(self) -> None:
        views, controls, scene = self._views, self._player.controls, self._player.scene
        needs_width = self.is_on and controls == () and views.view_key == "this-step"
        # A scene's answer takes the place of the verdict.
        self._status.setHidden(
            self.is_on and bool(scene and scene.answer) and self._player.is_unchanged
        )
        if (controls, self.is_on, needs_width) == self._arranged:
            return
        self._arranged = controls, self.is_on, needs_width
        if self.is_on and controls is None:
            controls = _WITHOUT_A_SCENE
        has_panel = not self.is_on or PANEL in (controls or ())
        self._sidebar.show_only(controls)
        views.sidebar_card.setVisible(controls is None or bool(set(controls) - {PANEL}))
        views.panel_card.setVisible(has_panel)
        views.right.setHidden(needs_width)
        if self.is_on:
            self._share_out_the_screen(has_panel)
            if page := self._window.centralWidget():
                page.setFocus()  # so that Space trains

    def _share_out_the_screen(self, has_panel: bool) -> None:
        screen, views = self.screen_size(), self._views
        right = min(round((0.42 if has_panel else 0.36) * screen.width()), round(400 * self.zoom))
        views.setSizes([screen.width() - right, right])
        self._sidebar.setFixedHeight(min(self._sidebar.needed_height, screen.height() // 3))
        views.right.setSizes([0, screen.height() * 9 // 20, screen.height() * 11 // 20])
