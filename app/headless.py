"""`logreg-lab --export`: draw a picture or a GIF in an offscreen window."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QDialog

from logreg_core.data import Question
from logreg_core.errors import InputError
from logreg_core.formatting import listed

from .main_window import MainWindow
from .state.worker import UNLIMITED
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
) -> None:
    """Open the data and write one view to `path`, training first if the run has no steps."""
    if path.suffix.lower() not in (suffixes := [*KINDS, ".gif"]):
        raise InputError(
            f"The name must end in {listed(suffixes, last='or')}. For more, see logreg export."
        )
    window = MainWindow(remembers=False)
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
        if view:
            if view in VIEW_TITLES:
                views.show_views(view, "")
                if views.first.key != view:
                    raise InputError(
                        f"{VIEW_TITLES[view]} does not apply to this model's features."
                    )
            window.workspaces.show_tab(views.first.key if view == "cost" else view)
        if session.workspace == "learn" and session.frame and not session.frame.end:
            session.trainer.set_speed(UNLIMITED)
            session.trainer.play(True)
            wait(lambda: session.activity == "finished")
        wait()
        if path.suffix.lower() == ".gif":
            window.exports.write_animation(path)
        else:
            window.exports.write_picture(path, views.cost if view == "cost" else None)
        wait(lambda: session.notice is not None)
    finally:
        for dialog in window.findChildren(QDialog):  # such as a question that nobody answered
            dialog.close()
        window.close_without_asking()
