"""Puts the state, the controls and the views together."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow

from .commands.exports import ExportCommands
from .commands.files import FileCommands, file_in
from .controls.sidebar import Sidebar
from .controls.toolbar import Toolbar
from .dialogs.messages import show_fault
from .layouts import column, holding
from .menus import Menus
from .panels.checks_bar import ChecksBar
from .panels.lesson_bar import LessonBar
from .panels.notice_bar import NoticeBar
from .panels.progress_bar import ProgressBar
from .panels.status import StatusStrip
from .preferences import Preferences
from .presenting import Presenting
from .state.course import Course
from .state.document import Document
from .state.hand import Hand
from .state.lab import Lab
from .state.recovery import Recovery
from .theme import apply_theme, icon_path
from .views import Views


class MainWindow(QMainWindow):
    def __init__(self, remembers: bool = True) -> None:
        """One that `remembers` takes up, and leaves, its layout and the list of recent files."""
        super().__init__()
        QApplication.setStyle("Fusion")
        self.setWindowTitle("LogReg Lab")
        self.setWindowIcon(QIcon(icon_path("app.svg")))
        self.setAcceptDrops(True)
        self.preferences = Preferences(self, remembers)
        apply_theme(self, self.preferences.theme)
        self.lab = lab = Lab(self)
        self.hand, self.course = Hand(lab), Course(lab)
        self.document = Document(self.course, lambda: self.views.outlook())
        self.recovery = Recovery(self.document, self.preferences.folder / "unsaved")
        self.files = FileCommands(self, self.document, self.preferences)
        self._may_close = False

        sidebar = Sidebar(lab, self.files.review)
        self.views: Views = Views(self.hand, sidebar)
        self.toolbar = Toolbar(lab, self.files.ask_for_file, lambda: self.presenting.toggle())
        self.lesson, self.status = LessonBar(self.course), StatusStrip(lab)
        self.notice, self.progress = NoticeBar(lab, self.files.review), ProgressBar(lab)
        self.checks = ChecksBar(lab)
        self.presenting: Presenting = Presenting(
            self, self.course, self.views, sidebar, self.status
        )
        self.exports = ExportCommands(self.views, self.document, self.files)
        self._lay_out()
        self.menus = Menus(
            self,
            self.views,
            self.course,
            self.files,
            self.exports,
            self.presenting,
            self.preferences,
        )

        lab.playback.failed.connect(self.report_fault)
        self.course.outlook_wanted.connect(self.views.turn_to)
        self.views.scoring_wanted.connect(self.exports.ask_for_rows_to_score)
        self.course.left.connect(lambda: self.hand.pick(None))
        self.document.filed.connect(self._show_title)
        self.preferences.theme_changed.connect(self._apply_theme)
        self.presenting.changed.connect(self._apply_theme)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        # Loading the engine competes for the GIL, so it waits until the window has been drawn.
        QTimer.singleShot(50, self, lab.background.trainer.start)
        if remembers:
            QTimer.singleShot(60, self, lambda: self.files.offer_back(self.recovery))

    def report_fault(self, error: BaseException) -> None:
        # Deferred, so that the box comes up over the window even during start-up or a paint.
        QTimer.singleShot(100, self, lambda: show_fault(self, error))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(file_in(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := file_in(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the source
            event.accept()
            self.files.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        # Writing may yet fail, and must then say so.
        if self.document.is_saving or self.exports.is_writing:
            event.ignore()
            QTimer.singleShot(100, self, self._close_unless_refused)
        elif self.document.unsaved and not self._may_close:
            event.ignore()
            self.files.when_safe(self.close_without_asking)
        else:
            self._shut_down()

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def _close_unless_refused(self) -> None:
        if not (self.lab.notice and self.lab.notice.is_error):
            self.close()

    def _shut_down(self) -> None:
        if self.presenting.is_on:
            self.presenting.toggle()
        if self.isVisible():
            self.preferences.set_layout(
                self.saveGeometry(), self.views.saveState(), self.views.right.saveState()
            )
        self.hide()
        self.lab.background.close()
        self.recovery.close()

    def _lay_out(self) -> None:
        parts = self.lesson, self.views, self.progress, self.notice, self.checks, self.status
        body = column(*parts, margins=(9, 9, 9, 9), spacing=7, tall=1)
        page = holding(column(self.toolbar, body, spacing=0, tall=1))
        page.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # so a click anywhere commits typed text
        self.setCentralWidget(page)
        page.setFocus()
        screen = self.screen().availableSize()
        self.resize(min(1440, screen.width()), min(860, screen.height() - 30))
        restorers = self.restoreGeometry, self.views.restoreState, self.views.right.restoreState
        for restore, saved in zip(restorers, self.preferences.layout, strict=False):
            restore(saved)

    def _show_title(self) -> None:
        path = self.document.path
        self.setWindowTitle(
            f"{path.name} – LogReg Lab".replace("[*]", "[*][*]") if path else "LogReg Lab"
        )

    def _apply_theme(self) -> None:
        apply_theme(self, self.preferences.theme, self.presenting.zoom, self.presenting.is_on)
        self.lab.theme_changed.emit()
