import os
import shutil
import subprocess
import sys
import sysconfig

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QMessageBox,
    QScrollArea,
    QSlider,
    QTabBar,
)

from logreg_core.training.run import Run
from logreg_lab.widgets.keys import with_keys
from tests.app.user import CTRL, Key


def test_every_control_has_a_name_and_a_tooltip_and_is_reached_by_tab(user, qtlog):
    for name in (
        "Optimizer and step limit",
        "Polynomial terms and L1",
        "Scaling and test split",
        "setosa",
    ):
        user.click(name)
    user.settle()
    page = user.window.centralWidget()
    controls = {
        each
        for kind in (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QTabBar)
        for each in page.findChildren(kind)
        if each.isVisible() and each.isEnabled() and not each.inherits("QScrollBar")
        if not each.inherits("QTableCornerButton")
    }
    assert len(controls) > 30
    assert [each.message for each in qtlog.records if "setTabOrder" in each.message] == []
    assert [each for each in controls if not (each.accessibleName() and each.toolTip())] == []
    reached = set()
    for _ in range(100):
        user.press(Key.Key_Tab)
        reached.add(QApplication.focusWidget())
    # Arrow keys, not Tab, move within a group of radio buttons.
    assert [each.accessibleName() for each in controls - reached] in (
        [],
        ["Train on chosen features"],
    )


def test_space_ticks_a_box_that_tab_reached_instead_of_training(user):
    user.control("virginica").setFocus()
    user.press(Key.Key_Space)
    user.settle()
    assert (user.session.activity, len(user.snapshot.problem.table_rows)) == ("paused", 100)


def test_the_first_screen_fits_1280_by_720_without_scrolling(user):
    assert user.window.size().toTuple() == (1280, 720)
    for area in user.window.findChildren(QScrollArea):
        assert area.verticalScrollBar().maximum() == 0
        assert area.widget().width() <= area.viewport().width()


def test_the_theme_changes_the_plots_too_and_keeps_the_run(user):
    def lightness():
        return user.window.views.cost.plot.grab().toImage().pixelColor(3, 3).lightness()

    user.click("Step")
    user.menu("Light theme")
    assert lightness() > 240
    user.menu("Dark theme")
    assert lightness() < 50
    user.settle()
    assert user.snapshot.step == 1


def test_an_error_in_the_worker_shows_a_message_and_the_window_carries_on(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Run, "advance", lambda *_: 1 / 0)
        user.click("Train")
        user.wait(lambda: user.window.findChild(QMessageBox))
    assert "ZeroDivisionError" in user.dialog().text()
    user.dialog().close()
    user.click("Reset")
    user.train_to_the_end()
    assert user.snapshot.step == 100_000


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a screen")
def test_launching_with_no_screen_names_the_real_cause():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "logreg_lab.launch"]
    launched = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert launched.returncode == 2
    assert "DISPLAY is not set" in launched.stderr


def test_a_users_own_app_module_does_not_break_the_command(tmp_path):
    (tmp_path / "app.py").write_text("raise SystemExit(9)")
    command = shutil.which("logreg-lab", path=sysconfig.get_path("scripts"))
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert b"--export" in subprocess.check_output([command, "--help"], env=environment)


def test_the_first_paint_waits_for_neither_numba_nor_polars():
    program = """
import sys
from PySide6.QtWidgets import QApplication
from logreg_lab.main_window import MainWindow
application = QApplication([])
window = MainWindow()
window.show()
window.grab()
drawn = window.views.boundary.plot.visible_points.rows
print(len(drawn), {"numba", "polars", "scipy"} & set(sys.modules))
window.close()
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "150 set()"
    )


@pytest.mark.parametrize("title", ["Keyboard shortcuts", "About LogReg Lab"])
def test_asking_for_help_twice_shows_one_box(user, title):
    user.menu(title)
    user.menu(title)
    assert user.dialog().windowTitle() == title


@pytest.mark.parametrize("panel", ["ROC", "Predict"])
def test_every_slider_follows_a_drag_that_starts_on_its_track(user, panel):
    user.click("setosa")
    user.click("Polynomial terms and L1")
    user.show(panel)
    sliders = [each for each in user.window.findChildren(QSlider) if each.isVisible()]
    names = {each.accessibleName() for each in sliders}
    assert {"Speed", "Timeline", "Learning rate α slider", "L2 penalty λ slider"} < names
    user.train_for(1000)
    for slider in sorted(sliders, key=lambda each: each.accessibleName() != "Timeline"):
        span = slider.maximum() - slider.minimum()
        start = 0.1 if slider.value() - slider.minimum() > span / 2 else 0.9
        user.slide(slider, start, 0.5, 0.3)
        share = (slider.value() - slider.minimum()) / span
        assert abs(share - 0.28) < max(0.08, 1 / span), slider.accessibleName()


def test_the_keys_that_a_macbook_lacks_have_alternatives(user):
    user.press(Key.Key_F, CTRL | Qt.KeyboardModifier.ShiftModifier)
    assert user.window.presenting.is_on
    user.menu("The sigmoid")
    for key, position in ((Key.Key_N, 1), (Key.Key_P, 0)):
        user.press(key)
        assert user.window.player.position == position
    user.press(Key.Key_Escape)
    user.session.selection.select(np.array([60]))
    user.press(Key.Key_Backspace)
    assert user.session.table.n_rows == 149


def test_on_a_mac_a_hint_names_the_alternative(qapp, monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    assert with_keys("Press {PgDown} or {Ctrl+P}.") == "Press N or Ctrl+P."


def test_type_is_sized_relative_to_the_system_font(qapp, launch):
    usual, large = qapp.font(), qapp.font()
    large.setPointSize(13)
    qapp.setFont(large)
    try:
        hint = launch().window.findChild(QLabel, "fine")
        assert hint.font().pointSizeF() == pytest.approx(13 * 8 / 9, abs=0.4)
    finally:
        qapp.setFont(usual)
