"""From a tick in Explain to a complete Overview, and how long each other view takes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from logreg_lab.workspaces.explain import EXPLAIN_TITLES
from tests.benchmarks.window import open_window, run_for, settle

WRITING = """
import sys
from tests.benchmarks.inputs import frame_of
frame_of(10**6).write_csv(sys.argv[1])
frame_of(50_000, 12, "categories").write_csv(sys.argv[2])
"""


def timed(window, action):
    """The seconds until the result has been painted, and the longest stall."""
    started = time.perf_counter()
    action()
    stall = max(time.perf_counter() - started, settle(window.session))
    painting = time.perf_counter()
    window.repaint()
    now = time.perf_counter()
    return now - started, max(stall, now - painting, run_for(0.05))


def report(name, results):
    times, stalls = zip(*results, strict=True)
    spread = f" (at most {1000 * max(times):,.0f})" if len(times) > 1 else ""
    median = 1000 * statistics.median(times)
    print(f"| {name} | {median:,.0f} ms{spread} | {1000 * max(stalls):.0f} ms |", flush=True)


def tick(window, position):
    tree = window.workspaces.explain.sidebar.features.tree
    place = tree.visualItemRect(tree.topLevelItem(position)).center()
    QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=place)


def try_table(window, path, title):
    session, show_tab = window.session, window.workspaces.show_tab
    session.show_workspace("learn")
    session.opener.open(path)
    settle(session)
    print(f"\n| {title} | Takes | Longest stall |\n|---|---|---|")
    report("open Explain", [timed(window, partial(show_tab, "overview"))])
    ticks = [timed(window, partial(tick, window, n // 2)) for n in range(10)]
    report("from a tick to a complete Overview", ticks)
    window.explainer.keep()
    timed(window, partial(tick, window, 0))
    for key, name in list(EXPLAIN_TITLES.items())[1:]:
        report(f"show {name}", [timed(window, partial(show_tab, key))])
        if key == "performance":
            steps = (partial(session.set, threshold=each) for each in (0.3, 0.4, 0.5))
            report("move the threshold", [timed(window, each) for each in steps])
        if key == "diagnostics":
            select = partial(session.selection.select, np.array([3]))
            report("fit without a row", [timed(window, select)])
    report("show Data", [timed(window, partial(session.show_workspace, "data"))])
    window.explainer.set_kept(())


def main():
    with tempfile.TemporaryDirectory() as name, open_window() as window:
        big, categories = Path(name) / "big.csv", Path(name) / "categories.csv"
        subprocess.run([sys.executable, "-c", WRITING, big, categories], check=True)
        if "LOGREG_SAMPLES" in os.environ:
            titanic = Path(os.environ["LOGREG_SAMPLES"]) / "real" / "titanic_train.csv"
            try_table(window, titanic, "Titanic")
        try_table(window, categories, "50,000 rows, 12 categories of 8 levels")
        try_table(window, big, "1,000,000 × 20")


if __name__ == "__main__":
    main()
