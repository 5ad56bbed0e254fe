"""Opening, pasting and saving tables and experiments from the window."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from logreg_core.data import DataRemedy, Pasted, Question, ReadOptions
from logreg_core.formatting import listed, quoted
from logreg_core.project import SUFFIX, is_experiment

from .dialogs.messages import TABLES, ask, ask_to_open, ask_to_write, confirm_replacing
from .dialogs.question import ClassDialog, RemedyDialog
from .state.document import Document, Recovery
from .state.preferences import Preferences
from .widgets.basic import Dialog


class FileCommands:
    """The File menu's commands, with the dialogs that they need."""

    def __init__(self, window: QWidget, document: Document, preferences: Preferences) -> None:
        self._window, self._document, self._preferences = window, document, preferences
        self._session = document.session
        self._session.opener.opened.connect(self._remember_data)
        self._session.opener.question_raised.connect(self._ask_question)
        document.path_changed.connect(self._remember_experiment)
        document.open_interrupted.connect(self.confirm_discarding)

    def proposed_path(self, ending: str, like: Path | None = None) -> Path:
        """A path for a new file in `folder`, named after `like`, the document or the table."""
        like = like or self._document.path
        name = like.name if like else self._session.table.name
        return self.folder / (re.sub(r"[^\w ()-]", "_", Path(name).stem) + ending)

    @property
    def folder(self) -> Path:
        """The folder of the most recent file, or else the working directory."""
        return next((path.parent for path in self._preferences.recent_files), Path.cwd())

    def open(self, source: str | Path, target: str | None = None, cut: float | None = None) -> None:
        """Open a table or an experiment. `target` and `cut` name a table's class."""
        if is_experiment(source):
            self.confirm_discarding(lambda: self._document.open(Path(source)))
        else:
            read_options = None if target is None else ReadOptions(roles={target: "target"})
            self._session.opener.open(source, read_options, cut=cut)

    def ask_for_file(self) -> None:
        kinds = f"Tables and experiments ({TABLES} *{SUFFIX})"
        ask_to_open(self._window, "Open", self.folder, kinds, self.open)

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content and (path := file_in(content)):
            self.open(path)
        elif content and content.text().strip():
            self._session.opener.open(Pasted(content.text()))
        else:
            self._session.show_error("The clipboard holds no text. Copy some cells first.")

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        """Save the experiment, asking for a name if it has none, and call `then` on success."""
        document, path = self._document, self._document.path
        if path is None:
            self.save_as(then)
        elif document.was_changed_elsewhere:
            answers = {
                "Save as…": lambda: self.save_as(then),
                "Replace": lambda: document.save(path, then),
                "Cancel": None,
            }
            text = f"{quoted(path.name)} has been changed since this window opened or saved it."
            ask(self._window, "Replace?", text, answers)
        else:
            document.save(path, then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        def chosen(path: Path) -> None:
            confirm_replacing(self._window, [path], lambda: self._document.save(path, then))

        proposed = self.proposed_path(SUFFIX)
        ask_to_write(self._window, "Save", proposed, {SUFFIX: "Experiment"}, chosen)

    def confirm_discarding(self, proceed: Callable[[], object]) -> None:
        """Call `proceed`, after asking what to do with any unsaved work."""
        if unsaved := self._document.unsaved:
            answers = {
                # More work may be done while the file is being written.
                "Save…": lambda: self.save(lambda: self.confirm_discarding(proceed)),
                "Discard": proceed,
                "Cancel": None,
            }
            ask(self._window, "Unsaved work", f"Your {listed(unsaved)} are not saved.", answers)
        else:
            proceed()

    def offer_recovery(self, recovery: Recovery) -> None:
        """Offer to restore unsaved work from a window that crashed, if there is any."""
        if copy := recovery.claim_orphaned_copy():
            text = "LogReg Lab ended with unsaved points, pins or scenes. There is a copy of them."
            answers = {
                "Restore": lambda: self.confirm_discarding(lambda: recovery.restore(copy)),
                "Delete the copy": lambda: recovery.discard(copy),
                "Ask next time": None,
            }
            ask(self._window, "Unsaved work", text, answers)

    def _ask_question(self, question: Question) -> None:
        table, check, session = question.table, question.check, self._session
        review = None if session.workspace == "data" else partial(session.show_workspace, "data")

        def choose(target: int, cut: float | None) -> None:
            session.opener.answer(table, {"roles": {target + 1: "target"}}, cut)

        def apply(remedy: DataRemedy) -> None:
            session.opener.answer(table, remedy.read_options)

        if check.kind == "counts":
            dialog: Dialog = RemedyDialog(self._window, check, apply, review)
        else:
            dialog = ClassDialog(self._window, table, choose, review, to_cut=table.target)
        dialog.rejected.connect(session.opener.forget_unopened if review else lambda: None)
        dialog.open()

    def _remember_data(self) -> None:
        origin = self._session.table.origin
        if origin and isinstance(origin.source, Path):
            self._preferences.remember_file(origin.source)

    def _remember_experiment(self) -> None:
        if self._document.path:
            self._preferences.remember_file(self._document.path)


def file_in(content: QMimeData) -> Path | None:
    """The local file that was dropped or copied, if it is one."""
    return next((Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()), None)
