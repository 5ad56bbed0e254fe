"""Exporting pictures, animations, web pages, tables, the script and the report from the window."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter
from PySide6.QtWidgets import QLayout, QProgressDialog, QWidget

from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import listed, quoted
from logreg_core.project import (
    Experiment,
    Lesson,
    atomic_write,
    check_output_path,
    recording_of,
    save_experiment,
    saved_run_of,
)
from logreg_core.reports import (
    SUFFIXES,
    GifFrame,
    export,
    files_of,
    model_of,
    percent,
    write_gif,
    write_predictions,
)

from .dialogs.messages import TABLES, ask_to_open, ask_to_write, confirm_replacing
from .dialogs.scoring import ModelSource, ScoringDialog
from .file_commands import FileCommands
from .state.document import Document
from .state.lessons import LessonPlayer
from .state.session import Notice
from .widgets.figure import KINDS, Figure
from .widgets.theme import theme
from .workspaces.learn import LearnWorkspace
from .workspaces.stack import Workspaces

if TYPE_CHECKING:
    from logreg_core.reports import Predictions

# Names the file whose length a process that draws a web page sets to the percentage done.
PROGRESS_FILE = "LOGREG_PROGRESS_FILE"
_FILE_KINDS = {".csv": "CSV table", ".py": "Python script", ".html": "Web page"}
_GIF_FRAMES = 60
_HEADING_HEIGHT = 70  # pixels


class ExportCommands:
    """The Export menu's commands, which ask for a path and write the file in the background."""

    def __init__(self, workspaces: Workspaces, document: Document, files: FileCommands) -> None:
        self._views, self._document, self._files = workspaces, document, files
        self._session = document.session

    @property
    def is_writing(self) -> bool:
        """Whether a file is being written. Each such job has its path as its channel."""
        return any(isinstance(channel, Path) for channel in self._session.jobs.titled)

    def copy_picture(self, view: QWidget | None = None) -> None:
        if figure := self._figure(view):
            QGuiApplication.clipboard().setImage(figure.image())
            self._session.notify(Notice("The picture is on the clipboard."))

    def ask_for_picture(self, view: QWidget | None = None) -> None:
        if self._figure(view):
            write = partial(self.write_picture, view=view)
            self._ask_for_path("Export a picture", ".png", KINDS, write)

    def write_picture(self, path: Path, view: QWidget | None = None) -> None:
        if figure := self._figure(view):
            contents = figure.as_file(path.suffix.lower())

            def work(_: ProgressCallback) -> list[str]:
                with atomic_write(path) as file:
                    file.write(contents())
                return []

            self._write_in_background([path], work)

    def ask_for_animation(self) -> None:
        if self._can_animate():
            kinds = {".gif": "Animated GIF"}
            self._ask_for_path("Export the run", ".gif", kinds, self.write_animation)

    def write_animation(self, path: Path) -> None:
        if self._can_animate():
            GifExportDialog(self._views.learn, path, lambda: self._report_written([path]))

    def ask_for_lesson_page(self, player: LessonPlayer) -> None:
        """Ask where to write the lesson that is being given, or else the user's own."""
        if player.number is None and not player.own.scenes:
            self._session.show_error("There is no lesson to export. Open one, or add a scene.")
        elif player.number is None:
            self._ask_for_page("lesson", self._document.experiment)
        else:
            self._ask_for_page(f"lesson {player.number}", player.number)

    def ask_for_run_page(self) -> None:
        with self._session.reporting_errors():
            recording_of(self._session.saved_run)  # raises if there is nothing to export yet
            pins = tuple(self._session.pins.others)
            self._ask_for_page(
                "run", replace(self._document.experiment, pins=pins, lesson=Lesson())
            )

    def _ask_for_page(self, what: str, source: Experiment | int) -> None:
        def write(path: Path) -> None:
            self._write_in_background([path], partial(_write_page, source, path))

        kinds = {".html": _FILE_KINDS[".html"]}
        self._ask_for_path(
            f"Export {'' if isinstance(source, int) else 'the '}{what}",
            f" {what}.html",
            kinds,
            write,
        )

    def ask_for_export(self, what: str) -> None:
        """Ask where to write `what`, a key of `SUFFIXES`."""
        with self._session.reporting_errors():
            if not self._is_of_explain(what):  # each raises if there is nothing to export yet
                (model_of if what == "predictions" else recording_of)(self._session.saved_run)
            suffix = SUFFIXES[what]
            ending = suffix if suffix == ".py" else f" {what}{suffix}"
            kinds = {suffix: _FILE_KINDS[suffix]}
            self._ask_for_path(
                f"Export the {what}", ending, kinds, partial(self.write_export, what), what
            )

    def write_export(self, what: str, path: Path) -> None:
        """Write an export of the model on show: Explain's, or else the run in Learn."""
        shown, explainer = self._session.saved_run, self._views.explainer
        analysis = explainer.explanation().analysis if self._is_of_explain(what) else None
        kept = explainer.kept

        def work(on_progress: ProgressCallback) -> list[str]:
            fit = analysis and analysis.reporting_to(on_progress).fit
            saved_run = shown
            if fit:  # an analysis is reused across thresholds, so its own may be an earlier one
                saved_run = saved_run_of(fit, shown.setup.explain)
                threshold = {"threshold": shown.setup.settings.threshold}
                saved_run = replace(saved_run, setup=saved_run.setup.with_settings(threshold))
            return export(saved_run, what, path, on_progress, kept)

        self._write_in_background(files_of(what, path), work)

    def _is_of_explain(self, what: str) -> bool:
        return self._session.workspace == "explain" and what not in ("history", "script")

    def ask_for_rows_to_score(self) -> None:
        """Ask for a table of new rows, and show their predictions."""
        with self._session.reporting_errors():
            self._model_source()  # raises if the run is untrained
            ask_to_open(
                self._views, "Rows to score", self._files.folder, f"Tables ({TABLES})", self._score
            )

    def _model_source(self) -> ModelSource:
        if not self._is_of_explain("predictions"):
            model = model_of(self._session.saved_run)
            return lambda _: model
        explanation = self._views.explainer.explanation()
        return lambda on_progress: explanation.analysis.reporting_to(on_progress).model_at(
            explanation.threshold
        )

    def _score(self, rows: Path) -> None:
        def save(predictions: "Predictions", columns: list[str]) -> None:
            def write(path: Path) -> None:
                def work(_: ProgressCallback) -> list[str]:
                    write_predictions(predictions, columns, path)
                    return predictions.notes

                self._write_in_background([path], work)

            kinds = {".csv": _FILE_KINDS[".csv"]}
            self._ask_for_path("Save the predictions", " predictions.csv", kinds, write, rows=rows)

        with self._session.reporting_errors():
            ScoringDialog(self._views, self._session, rows, self._model_source, save).open()

    def check(self, path: Path, replace: bool, rows: Path | None = None) -> None:
        """Raise `InputError` if `path` may not be written, as when it is an input file."""
        open_tables = (each.table for each in self._session.open_tables.setups)
        tables = [*self._document.experiment.tables, *open_tables]
        check_output_path(path, tables, replace, self._document.path, rows)

    def _ask_for_path(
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

        ask_to_write(self._views, title, self._files.proposed_path(ending, rows), kinds, chosen)

    def _write_in_background(
        self, paths: list[Path], work: Callable[[ProgressCallback], list[str]]
    ) -> None:
        done, title = partial(self._report_written, paths), f"Writing {paths[0].name}"
        self._session.jobs.submit(paths[0], work, done, self._session.report_error, title=title)

    def _report_written(self, paths: list[Path], notes: list[str] | None = None) -> None:
        wrote = f"Wrote {listed(quoted(path.name) for path in paths)}."
        self._session.notify(Notice(" ".join([wrote, *(notes or [])[:6]])))

    def _figure(self, view: QWidget | None) -> Figure | None:
        """The view's figure, or None after telling the user why it has none."""
        with self._session.reporting_errors():
            return self._views.figure_of(view)
        return None

    def _can_animate(self) -> bool:
        if self._session.workspace != "learn":
            self._session.show_error("Only a run in Learn can be exported as a GIF.")
            return False
        if not (self._session.frame and self._session.frame.end):
            self._session.show_error("There is no run to animate yet. Train first.")
            return False
        return self._figure(None) is not None


def spread_ticks(end: int, most: int) -> list[int]:
    """Ticks from 0 to `end`, which are closest together at the start, where most happens."""
    return sorted({round(tick) - 1 for tick in np.geomspace(1, 1 + end, most).tolist()})


def _write_page(source: Experiment | int, path: Path, on_progress: ProgressCallback) -> list[str]:
    """Have `logreg-lab --export` draw an experiment, or the built-in lesson of this number.

    A process of its own has its own window and theme, so the user's neither change nor stall.
    """
    with TemporaryDirectory(prefix="logreg-", ignore_cleanup_errors=True) as folder:
        saved, page, progress, errors = (
            Path(folder, name) for name in ("page.logreg", "page.html", "progress", "errors")
        )
        if isinstance(source, Experiment):
            save_experiment(source, saved)
        progress.touch()
        opened = f"--lesson={source}" if isinstance(source, int) else saved
        with errors.open("wb") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "logreg_lab.launch", opened, "--export", page],
                env={**os.environ, PROGRESS_FILE: str(progress), "PYTHONIOENCODING": "utf-8"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        try:
            while process.poll() is None:
                on_progress(progress.stat().st_size / 100)  # raises on Cancel
                time.sleep(0.05)
        finally:
            process.kill()
            process.wait()
        if not page.exists():
            why = errors.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise InputError(f"The page could not be drawn. {why.removeprefix('logreg-lab: ')}")
        on_progress(1)
        with atomic_write(path) as file:
            file.write(page.read_bytes())
    return []


class GifExportDialog(QProgressDialog):
    """A progress dialog that replays the run, draws each frame and writes a GIF."""

    def __init__(self, views: LearnWorkspace, path: Path, done: Callable[[], None]) -> None:
        super().__init__("Drawing the run…", "Cancel", 0, 100, views, autoReset=False)
        self.setWindowTitle("Export the run")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._views, self._session, self._path, self._done = views, views.session, path, done
        self._pictures: list[GifFrame] = []
        self._ticks: list[int] = []
        self._original_tick = self._settled_polls = 0
        self.canceled.connect(self._end)
        self._session.trainer.play(False)
        self._session.jobs.ticked.connect(self._advance)
        self._has_ended = False
        self._enable_layouts(False)  # or a longer status line would resize the plots between frames
        self.open()

    def _enable_layouts(self, is_enabled: bool) -> None:
        layouts = self._views.window().findChildren(QLayout)
        for layout in layouts:
            layout.setEnabled(is_enabled)
        for layout in layouts:
            layout.activate()  # a disabled layout drops its requests, and would post no more

    def _advance(self) -> None:
        """Once the views have settled, capture a frame and seek to the next, or write the file."""
        session = self._session
        if (progress := session.jobs.progress(self)) is not None:
            self.setValue(round(70 + 30 * progress))
        # A view may start more work once laid out, so wait for two settled polls in a row.
        self._settled_polls = self._settled_polls + 1 if session.is_settled else 0
        if self._has_ended or self._settled_polls < 2 or session.frame is None:
            return
        self._settled_polls = 0
        if self._ticks:
            self._pictures.append(self._picture())
        else:
            self._ticks = spread_ticks(session.frame.end, _GIF_FRAMES)
            self._original_tick = session.frame.tick
        if len(self._pictures) < len(self._ticks):
            session.trainer.seek(self._ticks[len(self._pictures)])
        else:
            write = partial(write_gif, self._pictures, self._path)
            session.jobs.submit(self, write, self._on_written, self._on_failed)
        # Last, because it handles waiting events, and one of them may be Cancel.
        self.setValue(70 * len(self._pictures) // len(self._ticks))

    def _picture(self) -> GifFrame:
        assert self._session.frame is not None
        run, views = self._session.frame.main, self._views
        main = views.figure_of(None).without_caption().image(1)
        cost = views.figure_of(views.cost).without_caption().image(1)
        size = main.width() + cost.width(), max(main.height(), cost.height() + _HEADING_HEIGHT)
        width, height = self._pictures[0].size if self._pictures else size
        image = QImage(width, height, QImage.Format.Format_RGBX8888)
        image.fill(QColor(theme().card))
        top = (size[1] - cost.height() - _HEADING_HEIGHT) // 2
        accuracy = f"training {percent(run.evaluation.train)}"
        if run.evaluation.test.n_rows:
            accuracy += f", test {percent(run.evaluation.test)}"
        font = QGuiApplication.font()
        font.setPointSizeF(1.5 * font.pointSizeF())
        with QPainter(image) as painter:
            painter.drawImage(0, 0, main)
            painter.drawImage(main.width(), top + _HEADING_HEIGHT, cost)
            painter.setFont(font)
            painter.setPen(QColor(theme().text))
            text = f"Cost at step {run.snapshot.step:,}\nAccuracy: {accuracy}"
            painter.drawText(QRect(main.width() + 12, top, cost.width(), _HEADING_HEIGHT), text)
        return GifFrame((image.width(), image.height()), bytes(image.constBits()))

    def _on_written(self, _: None) -> None:
        self._end()
        self._done()

    def _on_failed(self, error: InputError) -> None:
        self._end()
        self._session.report_error(error)

    def _end(self) -> None:
        if not self._has_ended:
            self._has_ended = True
            self._enable_layouts(True)
            self._session.jobs.cancel(self)
            if self._ticks:
                self._session.trainer.seek(self._original_tick)
            self.close()
