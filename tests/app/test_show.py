"""`logreg_lab.show` in a user's own process."""

import gc
import locale
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QProxyStyle

import logreg_lab
from logreg_core import InputError

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame({"id": range(60), "a": RANDOM.random(60), "b": RANDOM.random(60)})
FRAME["sick"] = RANDOM.random(60) < FRAME["a"]


def process_state():
    application = QApplication.instance()
    return {
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "switch interval": sys.getswitchinterval(),
        "hooks": (sys.excepthook, signal.getsignal(signal.SIGINT)),
        "environment": (dict(os.environ), locale.setlocale(locale.LC_ALL)),
        "threads": {each for each in threading.enumerate() if each.name != "typeset_0"},
        "appearance": application
        and (application.palette(), application.style(), application.font()),
        "quits": application and application.quitOnLastWindowClosed(),
    }


def show_until_open(*data, finish=lambda window: window.close(), **options):
    """Call `show`, and `finish` once the window has the data. Returns the setup that it had."""
    setups = []

    def poll():
        for window in QApplication.topLevelWidgets():
            session = getattr(window, "session", None) if window.isVisible() else None
            if session and session.table.is_users_own and session.is_settled and not setups:
                setups.append(session.setup)
                finish(window)

    timer = QTimer(interval=20)
    timer.timeout.connect(poll)
    timer.start()
    try:
        logreg_lab.show(*data, **options)
    finally:
        timer.stop()
    return setups[0]


@pytest.fixture
def host(qapp, tmp_path):
    """An application with a style and a palette of its own, and with the collector off."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    palette = qapp.palette()
    qapp.setStyle(QProxyStyle("Windows"))
    qapp.setPalette(QPalette(QColor("pink")))
    gc.disable()
    yield qapp
    gc.enable()
    qapp.setStyle("Fusion")
    qapp.setPalette(palette)


def test_it_opens_a_frame_twice_and_leaves_the_host_as_it_was(host):
    before = process_state()
    for setup in (show_until_open(FRAME), show_until_open(FRAME[["a", "b"]], FRAME["sick"])):
        names = [setup.table.columns[n].name for n in (*setup.task.features, setup.task.target)]
        assert names == ["a", "b", "sick"]
        assert process_state() == before


def test_an_interrupt_closes_the_window_and_reaches_the_caller(host):
    before = process_state()
    with pytest.raises(KeyboardInterrupt):
        show_until_open(FRAME, finish=lambda _: signal.raise_signal(signal.SIGINT))
    assert process_state() == before
    assert not any(each.isVisible() for each in host.topLevelWidgets())


def test_unusable_data_is_refused_before_a_window_opens(host):
    with pytest.raises(InputError, match="no column"):
        logreg_lab.show(FRAME, target="absent")


def test_a_script_with_no_application_can_show_a_frame_and_carry_on(tmp_path):
    code = f"""
import gc, sys, threading
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
import logreg_lab

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {str(tmp_path)!r})
def show_briefly(window, show=QMainWindow.show):
    show(window)
    window.session.opener.opened.connect(lambda: QTimer.singleShot(0, window, window.close))
QMainWindow.show = show_briefly
for _ in range(2):
    logreg_lab.show([[1, 5], [2, 3], [3, 4], [4, 9]] * 5, [0, 1, 0, 1] * 5)
    print(gc.isenabled(), threading.active_count(), sys.excepthook is sys.__excepthook__)
"""
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120)
    assert (done.returncode, done.stdout.split()) == (0, ["True", "1", "True"] * 2), done.stderr
