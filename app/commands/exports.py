"""Pictures, tables, the script and the report, from the window."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from logreg_core.export.exports import SUFFIXES, export, files_of, model_of
from logreg_core.messages import listed, quoted
from logreg_core.saved.fits import recording_of
from logreg_core.saved.writing import atomic_write, check_output_path

from ..background import ProgressCallback
from ..dialogs.files import TABLES, ask_to_open, ask_to_write, confirm_replacing
from ..plots.figure import KINDS, Figure
from ..state.document import Document
from ..state.notice import Notice
from ..views import Views
from .animation import Animation
from .files import FileCommands

_FILE_KINDS = {".csv": "CSV table", ".py": "Python script", ".html": "Web page"}


class ExportCommands:
    def __init__(self, views: Views, document: Document, files: FileCommands) -> None:
        self._views, self._document, self._files = views, document, files
        self._session = document.session

    @property
    def is_writing(self) -> bool:
        return any(isinstance(channel, Path) for channel in self._session.jobs.titled)

    def copy_picture(self, view: QWidget | None = None) -> None:
        if figure := self._figure(view):
            QGuiApplication.clipboard().setImage(figure.image())
            self._session.notify(Notice("The picture is on the clipboard."))

    def ask_for_picture(self, view: QWidget | None = None) -> None:
        if self._figure(view):
            self._ask(
                "Export a picture", ".png", KINDS, lambda path: self.write_picture(path, view)
            )

    def write_picture(self, path: Path, view: QWidget | None = None) -> None:
        if figure := self._figure(view):
            contents = figure.as_file(path.suffix.lower())

            def work(_: ProgressCallback) -> list[str]:
                with atomic_write(path) as file:
                    file.write(contents())
                return []

            self._in_the_background([path], work)

    def ask_for_animation(self) -> None:
        if self._can_animate():
            self._ask("Export the run", ".gif", {".gif": "Animated GIF"}, self.write_animation)

    def write_animation(self, path: Path) -> None:
        if self._can_animate():
            Animation(self._views, path, lambda: self._tell_of([path]))

    def ask_for(self, what: str, rows: Path | None = None) -> None:
        suffix, title = SUFFIXES[what], f"Export the {what}"
        with self._session.reporting_errors():
            (model_of if what == "predictions" else recording_of)(self._session.saved_run)
            ending = f" {what}{suffix}" if suffix != ".py" else suffix
            self._ask(
                title,
                ending,
                {suffix: _FILE_KINDS[suffix]},
                lambda path: self.write(what, path, rows),
                what,
                rows,
            )

    def ask_for_rows_to_score(self) -> None:
        with self._session.reporting_errors():
            model_of(self._session.saved_run)
            ask_to_open(
                self._views,
                "Rows to score",
                self._files.folder,
                f"Tables ({TABLES})",
                lambda rows: self.ask_for("predictions", rows),
            )

    def check(self, path: Path, replace: bool, rows: Path | None = None) -> None:
        tables = [
            *self._document.experiment.tables,
            *(each.table for each in self._session.open_tables.setups),
        ]
        check_output_path(path, tables, replace, self._document.path, rows)

    def _ask(
        self,
        title: str,
        ending: str,
        kinds: Mapping[str, str],
        write: Callable[[Path], None],
        what: str = "",
        rows: Path | None = None,
    ) -> None:
        def chosen(path: Path) -> None:
            with self._session.reporting_errors():
                for each in files_of(what, path):
                    self.check(each, replace=True, rows=rows)
                confirm_replacing(self._views, files_of(what, path), lambda: write(path))

        ask_to_write(self._views, title, self._files.proposed(ending, rows), kinds, chosen)

    def write(self, what: str, path: Path, rows: Path | None = None) -> None:
        saved_run = self._session.saved_run
        self._in_the_background(files_of(what, path), partial(export, saved_run, what, path, rows))

    def _in_the_background(
        self, paths: list[Path], work: Callable[[ProgressCallback], list[str]]
    ) -> None:
        done, title = partial(self._tell_of, paths), f"Writing {paths[0].name}"
        self._session.jobs.submit(paths[0], work, done, self._session.report_error, title=title)

    def _tell_of(self, paths: list[Path], notes: list[str] | None = None) -> None:
        wrote = f"Wrote {listed(quoted(path.name) for path in paths)}."
        self._session.notify(Notice(" ".join([wrote, *(notes or [])[:6]])))

    def _figure(self, view: QWidget | None) -> Figure | None:
        with self._session.reporting_errors():
            return self._views.figure_of(view)
        return None

    def _can_animate(self) -> bool:
        if not (self._session.frame and self._session.frame.end):
            self._session.show_error("There is no run to animate yet. Train first.")
            return False
        return self._figure(None) is not None
