import pytest
from PySide6.QtCore import QSettings

from app.main_window import MainWindow
from tests.app.user import User


@pytest.fixture
def launch(qtbot, tmp_path):
    """Each call opens another window of the same user."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))

    def launch(size=(1280, 720)):
        window = MainWindow()
        qtbot.addWidget(window, before_close_func=MainWindow.close_without_asking)
        if size:
            window.resize(*size)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        user = User(window, qtbot)
        user.settle()
        return user

    return launch


@pytest.fixture
def user(launch):
    return launch()
