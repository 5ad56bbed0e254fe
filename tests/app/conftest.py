import pytest
from PySide6.QtCore import QSettings

from app.main_window import MainWindow
from tests.app.user import User


@pytest.fixture
def user(qtbot, tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    window = MainWindow()
    qtbot.addWidget(window)
    window.resize(1280, 720)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    user = User(window, qtbot)
    user.settle()
    return user
