import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from logreg_lab.main_window import MainWindow
from tests.app.user import User


@pytest.fixture
def launch(qtbot, tmp_path):
    """Each call opens another window of the same user."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))

    windows = []

    def launch(size=(1280, 720)):
        window = MainWindow()
        windows[:] = [*filter(isValid, windows), window]
        if size:
            window.resize(*size)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        user = User(window, qtbot)
        user.settle()
        return user

    yield launch
    for window in filter(isValid, windows):
        qtbot.waitUntil(
            lambda w=window: not (w.document.is_saving or w.exports.is_writing), timeout=40_000
        )
        window.close_without_asking()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(launch):
    return launch()
