"""New frames drawn each second while training at unlimited speed, in every view and panel."""

import tempfile
import time
from pathlib import Path

from logreg_core.live.pace import UNLIMITED
from tests.benchmarks.inputs import frame_of
from tests.benchmarks.window import open_window, run_for, settle

SECONDS = 2


def rates(window):
    """A frame counts when the window paints a step that it has not painted before."""
    lab, views, steps, found = window.lab, window.views, set(), {}
    views.cost.plot.add_layer(lambda _: steps.add(lab.frame and lab.frame.tick)).cover(
        views.cost.plot.box.rect()
    )
    lab.set(epsilon=0, max_steps=10**9)
    lab.playback.set_pace(UNLIMITED)
    for tabs in (views.tabs, views.panels):
        for n in range(tabs is views.panels, tabs.count()):
            tabs.setCurrentIndex(n)
            lab.reset()
            run_for(0.2)
            settle(lab)
            lab.playback.play(True)
            run_for(0.5)
            steps.clear()
            started, first = time.perf_counter(), lab.frame.tick
            run_for(SECONDS)
            took = time.perf_counter() - started
            found[tabs.tabText(n)] = (
                f"{len(steps) / took:.0f} | {(lab.frame.tick - first) / took:,.0f}"
            )
            lab.playback.play(False)
        tabs.setCurrentIndex(0)
    return found


def main():
    with tempfile.TemporaryDirectory() as folder, open_window() as window:
        small = rates(window)
        frame_of(10**6).write_csv(path := Path(folder) / "big.csv")
        window.lab.open(path)
        settle(window.lab)
        window.lab.change(lambda setup: setup.with_features(setup.task.features))
        settle(window.lab)
        big = rates(window)
    print("| Each second | Iris: frames | steps | 1,000,000 × 20: frames | steps |")
    print("|---|---|---|---|---|")
    for title in small:
        print(f"| {title} | {small[title]} | {big[title]} |")


if __name__ == "__main__":
    main()
