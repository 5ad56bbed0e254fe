"""The main window, which puts the state, the controls and the views together."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow

from .controls.sidebar import Sidebar
from .controls.toolbar import Toolbar
from .dialogs.messages import show_fault
from .export_commands import ExportCommands
from .file_commands import FileCommands, file_in
from .menus import Menus
from .presenting import Presenting
from .state.document import Document, Recovery
from .state.editing import EditController
from .state.explain import Explainer
from .state.lessons import LessonPlayer
from .state.preferences import Preferences
from .state.session import Session
from .views.bars import ChecksBar, NoticeBar, ProgressBar
from .views.lesson import LessonBar, TourOffer
from .views.status import StatusBar
from .widgets.glossary import set_users_names
from .widgets.layouts import column, framed
from .widgets.theme import apply_theme, icon_path
from .workspaces.learn import LearnWorkspace
from .workspaces.stack import Workspaces


class MainWindow(QMainWindow):
    """The application's window, which owns the session and everything that shows it."""

    def __init__(self, remembers: bool = True) -> None:
        """With `remembers`, it loads and stores its layout, theme and recent files."""
        super().__init__()
        QApplication.setStyle("Fusion")
        self.setWindowTitle("LogReg Lab")
        self.setWindowIcon(QIcon(icon_path("app.svg")))
        self.setAcceptDrops(True)
        self.preferences = Preferences(self, remembers)
        apply_theme(self, self.preferences.theme)
        self.session = session = Session(self)
        self.editor, self.player = EditController(session), LessonPlayer(session)
        self.explainer = Explainer(session)
        self.document = Document(self.player, self.explainer, lambda: self.workspaces.view_state())
        self.recovery = Recovery(self.document, self.preferences.folder / "unsaved")
        self.files = FileCommands(self, self.document, self.preferences)
        self._may_close = False

        self.views: LearnWorkspace = LearnWorkspace(self.editor, Sidebar(session))
        self.workspaces: Workspaces = Workspaces(self.views, self.explainer)
        self.exports = ExportCommands(self.workspaces, self.document, self.files)
        export_report = partial(self.exports.ask_for_export, "report")
        self.toolbar = Toolbar(
            self.explainer,
            self.files.ask_for_file,
            export_report,
            lambda place: self.menus.lessons.popup(place),
            lambda: self.presenting.toggle(),
        )
        self.lesson = LessonBar(self.player)
        self.status = StatusBar(session, TourOffer(self.player, self.preferences))
        self.notice, self.progress = NoticeBar(session), ProgressBar(session)
        self.checks = ChecksBar(session)
        self.presenting: Presenting = Presenting(self, self.player, self.views, self.status)
        self._lay_out()
        self.menus: Menus = Menus(
            self,
            self.workspaces,
            self.player,
            self.files,
            self.exports,
            self.presenting,
            self.preferences,
        )

        session.trainer.failed.connect(self.report_fault)
        self.player.view_state_requested.connect(self.workspaces.restore_view_state)
        self.workspaces.scoring_requested.connect(self.exports.ask_for_rows_to_score)
        self.player.left.connect(lambda: self.editor.pick(None))
        self.player.left.connect(partial(session.optimum_task.set_drawn, True))
        self._exempt_names_from_glossary()
        session.setup_changed.connect(self._exempt_names_from_glossary)
        self.document.path_changed.connect(self._show_title)
        self.preferences.theme_changed.connect(self._apply_theme)
        self.presenting.changed.connect(self._apply_theme)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        # Loading the engine competes for the GIL, so it waits until the window has been drawn.
        QTimer.singleShot(50, self, session.jobs.worker.start)
        if remembers:
            QTimer.singleShot(60, self, lambda: self.files.offer_recovery(self.recovery))

    def report_fault(self, error: BaseException) -> None:
        """Show an unexpected exception in a message box."""
        # Deferred, so that the box comes up over the window even during start-up or a paint.
        QTimer.singleShot(100, self, lambda: show_fault(self, error))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(file_in(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := file_in(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the source
            event.accept()
            self.session.show_workspace("learn")
            self.files.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        # Wait for files being written, so that a failure can still be reported.
        if self.document.is_saving or self.exports.is_writing:
            event.ignore()
            QTimer.singleShot(100, self, self._close_unless_failed)
        elif self.document.unsaved and not self._may_close:
            event.ignore()
            self.files.confirm_discarding(self.close_without_asking)
        else:
            self._shut_down()

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def _close_unless_failed(self) -> None:
        if not (self.session.notice and self.session.notice.is_error):
            self.close()

    def _shut_down(self) -> None:
        if self.presenting.is_on:
            self.presenting.toggle()
        if self.isVisible():
            self.preferences.set_layout(self.saveGeometry(), *self.views.splitter_states)
        self.hide()
        self.session.jobs.close()
        self.recovery.close()

    def _lay_out(self) -> None:
        parts = self.lesson, self.workspaces, self.progress, self.notice, self.checks, self.status
        body = column(*parts, margins=(8, 8, 8, 8), spacing=7, tall=1)
        page = framed(column(self.toolbar, body, spacing=0, tall=1))
        page.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # so a click anywhere commits typed text
        self.setCentralWidget(page)
        page.setFocus()
        screen = self.screen().availableSize()
        self.resize(min(1440, screen.width()), min(860, screen.height() - 30))
        if saved := self.preferences.layout:
            self.restoreGeometry(saved[0])
            self.views.restore_splitters(saved[1:])

    def _exempt_names_from_glossary(self) -> None:
        columns, classes = self.session.table.columns, self.session.problem.classes
        names = [*(each.name for each in columns), *classes.names]
        set_users_names(names if self.session.table.is_users_own else ())

    def _show_title(self) -> None:
        path = self.document.path
        title = f"{path.name} – LogReg Lab" if path else "LogReg Lab"
        self.setWindowTitle(title.replace("[*]", "[*][*]"))  # Qt reads [*] as a placeholder

    def _apply_theme(self) -> None:
        apply_theme(self, self.preferences.theme, self.presenting.zoom, self.presenting.is_on)
        self.session.announce_theme()
