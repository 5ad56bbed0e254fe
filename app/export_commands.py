"""Exporting pictures, animations, tables, the script and the report from the window."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter
from PySide6.QtWidgets import QProgressDialog, QWidget

from logreg_core.errors import InputError
from logreg_core.formatting import listed, quoted
from logreg_core.project import atomic_write, check_output_path, recording_of
from logreg_core.reports import SUFFIXES, GifFrame, export, files_of, model_of, percent, write_gif

from .dialogs.messages import TABLES, ask_to_open, ask_to_write, confirm_replacing
from .file_commands import FileCommands
from .state.document import Document
from .state.jobs import ProgressCallback
from .state.session import Notice
from .widgets.figure import KINDS, Figure
from .widgets.theme import theme
from .workspaces.learn import Views

_FILE_KINDS = {".csv": "CSV table", ".py": "Python script", ".html": "Web page"}

_FRAMES = 60
_HEADING = 70  # pixels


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


class Animation(QProgressDialog):
    def __init__(self, views: Views, path: Path, done: Callable[[], None]) -> None:
        super().__init__("Drawing the run…", "Cancel", 0, 100, views, autoReset=False)
        self.setWindowTitle("Export the run")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._views, self._session, self._path, self._done = views, views.session, path, done
        self._pictures: list[GifFrame] = []
        self._ticks: list[int] = []
        self._tick_before = self._calm_turns = 0
        self.canceled.connect(self._end)
        self._session.trainer.play(False)
        self._session.jobs.ticked.connect(self._go_on)
        self._is_over = False
        self.open()

    def _go_on(self) -> None:
        session = self._session
        if (progress := session.jobs.progress(self)) is not None:
            self.setValue(round(70 + 30 * progress))
        # A view may ask for more once it is laid out, so it takes two calm turns to be sure.
        self._calm_turns = self._calm_turns + 1 if session.is_settled else 0
        if self._is_over or self._calm_turns < 2 or session.frame is None:
            return
        self._calm_turns = 0
        if self._ticks:
            self._pictures.append(self._picture())
        else:  # the early steps, where most happens, get the most frames
            ticks = np.geomspace(1, 1 + session.frame.end, _FRAMES).round().astype(int) - 1
            self._ticks, self._tick_before = np.unique(ticks).tolist(), session.frame.tick
        if len(self._pictures) < len(self._ticks):
            session.trainer.seek(self._ticks[len(self._pictures)])
        else:
            session.jobs.submit(self, self._write, self._written, self._failed)
        # Last, because it handles waiting events, and one of them may be Cancel.
        self.setValue(70 * len(self._pictures) // len(self._ticks))

    def _picture(self) -> GifFrame:
        assert self._session.frame is not None
        run, views = self._session.frame.main, self._views
        main, cost = (
            views.figure_of(each).without_caption().image(1) for each in (None, views.cost)
        )
        size = main.width() + cost.width(), max(main.height(), cost.height() + _HEADING)
        image = QImage(
            *(self._pictures[0].size if self._pictures else size), QImage.Format.Format_RGBX8888
        )
        image.fill(QColor(theme().card))
        top = (size[1] - cost.height() - _HEADING) // 2
        tested = f", test {percent(run.evaluation.test)}" * (run.evaluation.test.n_rows > 0)
        font = QGuiApplication.font()
        font.setPointSizeF(1.5 * font.pointSizeF())
        with QPainter(image) as painter:
            painter.drawImage(0, 0, main)
            painter.drawImage(main.width(), top + _HEADING, cost)
            painter.setFont(font)
            painter.setPen(QColor(theme().text))
            right = f"training {percent(run.evaluation.train)}{tested}"
            words = f"Cost at step {run.snapshot.step:,}\nAccuracy: {right}"
            painter.drawText(QRect(main.width() + 12, top, cost.width(), _HEADING), words)
        return GifFrame((image.width(), image.height()), bytes(image.constBits()))

    def _write(self, on_progress: ProgressCallback) -> None:
        write_gif(self._pictures, self._path, on_progress)

    def _written(self, _: None) -> None:
        self._end()
        self._done()

    def _failed(self, error: InputError) -> None:
        self._end()
        self._session.report_error(error)

    def _end(self) -> None:
        if not self._is_over:
            self._is_over = True
            self._session.jobs.cancel(self)
            if self._ticks:
                self._session.trainer.seek(self._tick_before)
            self.close()
