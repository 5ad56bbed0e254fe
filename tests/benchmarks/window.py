"""A real window for the benchmarks to drive."""

import time
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtWidgets import QApplication

from logreg_lab.launch import configure_process
from logreg_lab.main_window import MainWindow


@contextmanager
def open_window():
    configure_process()
    application = QApplication.instance() or QApplication([])
    window = MainWindow(remembers=False)
    window.show()
    settle(window.session)
    yield window
    window.close_without_asking()
    application.processEvents()


def run_until(condition):
    """Run the event loop, and return the longest time that it was held up, in seconds."""
    longest = 0
    while not condition():
        started = time.perf_counter()
        QApplication.processEvents()
        time.sleep(0.001)
        longest = max(longest, time.perf_counter() - started)
    return longest


def run_for(seconds):
    end = time.monotonic() + seconds
    return run_until(lambda: time.monotonic() > end)


def settle(session):
    return run_until(lambda: session.is_settled)


def resident_megabytes(field="VmRSS"):
    """Or with "VmHWM", the peak so far. Linux only."""
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) / 1000
