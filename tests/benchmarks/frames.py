"""New frames drawn each second while training at unlimited speed, in every view and panel."""

import tempfile
import time
from pathlib import Path

from logreg_lab.state.worker import UNLIMITED
from tests.benchmarks.inputs import frame_of
from tests.benchmarks.window import open_window, run_for, settle

SECONDS = 2


def rates(window):
    """A frame counts when the window paints a step that it has not painted before."""
    session, views, steps, found = window.session, window.views, set(), {}
    views.cost.plot.add_layer(lambda _: steps.add(session.frame and session.frame.tick)).cover(
        views.cost.plot.box.rect()
    )
    session.set(epsilon=0, max_steps=10**9)
    session.trainer.set_speed(UNLIMITED)
    for tabs in (views.tabs, views.panels):
        for n in range(tabs is views.panels, tabs.count()):
            tabs.setCurrentIndex(n)
            session.reset()
            run_for(0.2)
            settle(session)
            session.trainer.play(True)
            run_for(0.5)
            steps.clear()
            started, first = time.perf_counter(), session.frame.tick
            run_for(SECONDS)
            took = time.perf_counter() - started
            found[tabs.tabText(n)] = (
                f"{len(steps) / took:.0f} | {(session.frame.tick - first) / took:,.0f}"
            )
            session.trainer.play(False)
        tabs.setCurrentIndex(0)
    return found


def main():
    with tempfile.TemporaryDirectory() as folder, open_window() as window:
        small = rates(window)
        frame_of(10**6).write_csv(path := Path(folder) / "big.csv")
        window.session.open(path)
        settle(window.session)
        window.session.change(lambda setup: setup.with_features(setup.task.features))
        settle(window.session)
        big = rates(window)
    print("| Each second | Iris: frames | steps | 1,000,000 × 20: frames | steps |")
    print("|---|---|---|---|---|")
    for title in small:
        print(f"| {title} | {small[title]} | {big[title]} |")


if __name__ == "__main__":
    main()
