"""New frames drawn each second while training at unlimited speed, in every view of Learn."""

import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from logreg_lab.state.worker import UNLIMITED
from logreg_lab.widgets.surface import SurfacePlot
from logreg_lab.workspaces.learn import VIEW_TITLES
from tests.benchmarks.inputs import frame_of
from tests.benchmarks.window import open_window, run_for, settle

SECONDS = 2
LEFT = Qt.MouseButton.LeftButton
WITHOUT_A_RUN = "boundary", "digits", "check", "learning-curve"
PAIRS = [
    ("boundary", ""),
    *(("boundary", key) for key in VIEW_TITLES if key not in WITHOUT_A_RUN),
    ("probability-surface", "cost-surface"),
]


def turning(window):
    """Start dragging any 3D plot round, as a mouse that moves 60 times a second would."""
    timer = QTimer(interval=16)
    for plot in [each for each in window.findChildren(SurfacePlot) if each.isVisible()][:1]:
        places = (QPoint(100 + n % 200, 100) for n in range(0, 10**6, 3))
        QTest.mousePress(plot, LEFT, pos=QPoint(100, 100))
        timer.timeout.connect(lambda plot=plot, places=places: QTest.mouseMove(plot, next(places)))
        timer.destroyed.connect(lambda _=None, plot=plot: QTest.mouseRelease(plot, LEFT))
    timer.start()
    return timer


def rates(window):
    """A frame counts when the window paints a step that it has not painted before."""
    session, views, steps, found = window.session, window.views, set(), {}
    views.cost.plot.add_layer(lambda _: steps.add(session.frame and session.frame.tick)).cover(
        views.cost.plot.box.rect()
    )
    session.set(epsilon=0, max_steps=10**9)
    session.trainer.set_speed(UNLIMITED)
    for pair in PAIRS:
        views.show_views(*pair)
        session.reset()
        run_for(0.2)
        settle(session)
        session.trainer.play(True)
        timer = turning(window)
        run_for(0.5)
        steps.clear()
        started, first = time.perf_counter(), session.frame.tick
        run_for(SECONDS)
        took = time.perf_counter() - started
        if views.shown_keys == pair:
            found[pair] = f"{len(steps) / took:.0f} | {(session.frame.tick - first) / took:,.0f}"
        del timer
        session.trainer.play(False)
    return found


def main():
    with tempfile.TemporaryDirectory() as folder, open_window() as window:
        small = rates(window)
        frame_of(10**6).write_csv(path := Path(folder) / "big.csv")
        window.session.opener.open(path)
        settle(window.session)
        big = rates(window)
    print(
        "| Each second, with any 3D plot being turned | Iris: frames | steps | 1,000,000 × 20: "
        "frames | steps |"
    )
    print("|---|---|---|---|---|")
    for pair in PAIRS:
        title = " and ".join(VIEW_TITLES[key] for key in pair if key)
        print(f"| {title} | {small.get(pair, '– | –')} | {big[pair]} |")


if __name__ == "__main__":
    main()
