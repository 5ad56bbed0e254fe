"""`logreg_lab.show`: the window inside a user's own Python process, such as a notebook's."""

import gc
import locale
import os
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from logreg_core import InputError, Table, load
from logreg_core.data import with_kinds_and_roles

from .system_check import why_no_window

if TYPE_CHECKING:
    from .main_window import MainWindow


def show(
    data: object = None, y: object = None, *, target: str | None = None, cut: float | None = None
) -> None:
    """Open the window on some data, and return when the user closes it.

    `data` and `y` are as for `logreg_core.fit`, and `data` may also be a saved experiment. Whatever
    the window changes in the process is restored. Raises `InputError` if it cannot open.
    """
    if y is not None or not isinstance(data, str | os.PathLike | Table | None):
        data = load(data, y)
    if isinstance(data, Table) and target is not None:
        data = with_kinds_and_roles(data, {"roles": {target: "target"}})
    if reason := _why_not_here():
        raise InputError(reason)
    with ExitStack() as restoring:
        _prepare_python(restoring)
        _prepare_qt(restoring)
        from .main_window import MainWindow

        window = MainWindow()
        restoring.callback(_delete, window)
        window.show()
        if isinstance(data, Table):
            window.session.opener.open(data.name, None, data, cut)
        elif data is not None:
            window.files.open(data if isinstance(data, str) else Path(data), target, cut)
        _run_until_closed(window)


def _why_not_here() -> str | None:
    if threading.current_thread() is not threading.main_thread():
        return "Qt opens windows only from the main thread, so call show there."
    for binding in ("PyQt5", "PyQt6"):
        if f"{binding}.QtWidgets" in sys.modules:
            return (
                f"This process has loaded {binding}, which cannot share it with PySide6. Set "
                "QT_API=pyside6 and restart it, or save the data and open that with logreg-lab."
            )
    widgets = sys.modules.get("PySide6.QtWidgets")
    if widgets is None or (application := widgets.QApplication.instance()) is None:
        return why_no_window()
    is_suitable = isinstance(application, widgets.QApplication)
    return None if is_suitable else "This process's Qt application must be a QApplication."


def _prepare_python(restoring: ExitStack) -> None:
    """Set up the interpreter for the window, and register how to undo what the window changes."""
    restoring.callback(gc.enable if gc.isenabled() else gc.disable)
    if gc.get_freeze_count():  # closing the window unfreezes everything
        restoring.callback(gc.freeze)
    restoring.callback(sys.setswitchinterval, sys.getswitchinterval())
    restoring.callback(setattr, sys, "excepthook", sys.excepthook)
    # Creating a QApplication sets the C locale from the environment.
    restoring.callback(locale.setlocale, locale.LC_ALL, locale.setlocale(locale.LC_ALL))
    restoring.callback(_restore_environment, dict(os.environ))
    sys.setswitchinterval(0.001)


def _restore_environment(earlier: dict[str, str]) -> None:
    """Undo the changes that libraries make to the environment as they are imported."""
    for name in os.environ.keys() - earlier.keys():
        del os.environ[name]
    os.environ.update(earlier.items() - os.environ.items())


def _prepare_qt(restoring: ExitStack) -> None:
    """Make a QApplication if there is none, and register how to restore its appearance."""
    from PySide6.QtCore import QObject
    from PySide6.QtWidgets import QApplication

    from .widgets.formulas import stop_typesetting

    application = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(application, QApplication)
    restoring.callback(stop_typesetting)
    restoring.callback(application.setQuitOnLastWindowClosed, application.quitOnLastWindowClosed())
    application.setQuitOnLastWindowClosed(False)  # or closing ours could end the host's event loop
    restoring.callback(application.setStyleSheet, application.styleSheet())
    application.setStyleSheet("")
    restoring.callback(application.setPalette, application.palette())
    # Qt deletes a replaced style unless it has another parent.
    style, owner = application.style(), QObject(application)
    style.setParent(owner)
    restoring.callback(owner.deleteLater)
    restoring.callback(style.setParent, application)
    restoring.callback(application.setStyle, style)


def _run_until_closed(window: "MainWindow") -> None:
    """Run an event loop of the window's own, which also works inside the host's."""
    from PySide6.QtCore import QEventLoop, Qt

    loop, interrupts = QEventLoop(), []

    def handle(_kind: object, error: BaseException, _traceback: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            interrupts.append(error)
            loop.quit()
        else:
            window.report_fault(error)

    sys.excepthook = handle
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    window.destroyed.connect(loop.quit)
    loop.exec()
    if interrupts:
        raise interrupts[0]


def _delete(window: "MainWindow") -> None:
    """Close the window if it is still open, and free its objects on this thread."""
    from PySide6.QtCore import QCoreApplication, QEvent
    from shiboken6 import isValid

    while isValid(window):  # it stays open until any file has been written
        window.close_without_asking()
        if not window.isVisible():
            window.deleteLater()
        QCoreApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
