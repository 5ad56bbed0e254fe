"""`logreg-lab --export`: draw a picture, a GIF or a web page in an offscreen window."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog

from logreg_core.data import Question
from logreg_core.errors import InputError
from logreg_core.formatting import listed
from logreg_core.project import atomic_write, built_in_lessons

from .export_commands import PROGRESS_FILE
from .main_window import MainWindow
from .state.worker import UNLIMITED
from .web.recorder import PageRecorder
from .widgets.figure import KINDS
from .workspaces.learn import VIEW_TITLES

_WINDOW_SIZE = 1440, 860


def export(
    data: str | None,
    path: Path,
    view: str | None,
    force: bool,
    target: str | None = None,
    cut: float | None = None,
    lesson: int | None = None,
) -> None:
    """Open the data and write one view to `path`, training first if the run has no steps.

    A web page is of the built-in `lesson`, or with no `view` of the experiment's, or else the run.
    """
    if path.suffix.lower() not in (suffixes := [*KINDS, ".gif", ".html"]):
        raise InputError(
            f"The name must end in {listed(suffixes, last='or')}. For more, see logreg export."
        )
    is_page = path.suffix.lower() == ".html"
    if lesson is not None and not (is_page and 0 <= lesson < len(built_in_lessons())):
        last = len(built_in_lessons()) - 1
        raise InputError(f"--lesson takes a number from 0 to {last}, and writes an .html file.")
    window = MainWindow(remembers=False)
    # A page's plots are drawn one by one, so painting the window too would only take time.
    window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen, is_page)
    session, views = window.session, window.views

    def wait(condition: Callable[[], bool] = lambda: True) -> None:
        settled_polls = 0
        while settled_polls < 3:  # a view may start more work once it is laid out
            QApplication.processEvents()
            time.sleep(0.004)
            if session.notice and session.notice.is_error:
                raise InputError(session.notice.text)
            settled_polls = settled_polls + 1 if session.is_settled and condition() else 0

    def fail(error: Exception) -> None:
        raise error  # nobody is there to read the window's own report

    def refuse(question: Question) -> None:
        way = (
            " Give that to logreg summary --save, and export its file."
            if question.check.kind == "counts"
            else ""
        )
        session.show_error(f"{question}{way}")  # nor is anybody there to answer

    session.trainer.failed.connect(fail)
    session.opener.question_raised.connect(refuse)
    try:
        window.resize(*_WINDOW_SIZE)
        window.show()
        if data:
            window.files.open(data, target, cut)
        wait()
        window.exports.check(path, force)
        session.notify(None)
        if lesson is not None:
            window.player.start_built_in(lesson)
            wait()
        is_lesson = is_page and not view and window.player.lesson is not None
        if is_page and not is_lesson and session.workspace == "data":
            session.show_workspace("learn")
        if view:
            if view in VIEW_TITLES:
                views.show_views(view, "")
                if views.first.key != view:
                    raise InputError(
                        f"{VIEW_TITLES[view]} does not apply to this model's features."
                    )
            window.workspaces.show_tab(views.first.key if view == "cost" else view)
        is_untrained = session.frame and not session.frame.end
        if session.workspace == "learn" and is_untrained and not is_lesson:
            session.trainer.set_speed(UNLIMITED)
            session.trainer.play(True)
            wait(lambda: session.activity == "finished")
        wait()
        if is_page:
            recorder = PageRecorder(window, wait, _report_progress)
            page = recorder.lesson_page() if is_lesson else recorder.run_page()
            with atomic_write(path) as file:
                file.write(page)
            return
        if path.suffix.lower() == ".gif":
            window.exports.write_animation(path)
        else:
            window.exports.write_picture(path, views.cost if view == "cost" else None)
        wait(lambda: session.notice is not None)
    finally:
        for dialog in window.findChildren(QDialog):  # such as a question that nobody answered
            dialog.close()
        window.close_without_asking()


def _report_progress(progress: float) -> None:
    """Tell the window that started this process, if one did."""
    if name := os.environ.get(PROGRESS_FILE):
        os.truncate(name, round(100 * progress))
