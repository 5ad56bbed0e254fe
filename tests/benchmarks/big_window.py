"""How long each action takes at a million rows, and how long it holds the window up."""

import tempfile
import time
from pathlib import Path

from PySide6.QtCore import Qt

from logreg_core.live.pace import UNLIMITED
from tests.benchmarks.reading import example
from tests.benchmarks.window import open_window, run_until, settle


def main():
    with tempfile.TemporaryDirectory() as folder, open_window() as window:
        path = Path(folder) / "big.csv"
        example(10**6).write_csv(path)
        lab, table = window.lab, window.views.rows.table
        lab.playback.set_pace(UNLIMITED)
        lab.set(epsilon=0)

        def train():
            lab.train_or_pause()
            end = time.monotonic() + 2
            return run_until(lambda: time.monotonic() > end)

        def scroll():
            bar, longest = table.verticalScrollBar(), 0
            for place in range(0, 10**6, 20_000):
                bar.setValue(place)
                longest = max(longest, run_until(iter([False, True]).__next__))
            return longest

        every_feature = lambda setup: setup.with_features(setup.task.features)  # noqa: E731
        actions = {
            "open the file": lambda: lab.open(path),
            "zoom": lambda: window.views.boundary.plot.box.scaleBy((0.5, 0.5)),
            "choose all 20 features": lambda: lab.change(every_feature),
            "train for 2 s": train,
            "pause": lab.train_or_pause,
            "show All pairs": lambda: window.views.tabs.setCurrentIndex(1),
            "show Rows": lambda: window.views.tabs.setCurrentIndex(2),
            "sort by probability": lambda: table.sortByColumn(4, Qt.SortOrder.DescendingOrder),
            "select every row": table.selectAll,
            "scroll through 50 pages": scroll,
            "reset": lab.reset,
        }
        print("| At 1,000,000 × 20 | Takes | Longest stall |\n|---|---|---|")
        for name, action in actions.items():
            started = time.perf_counter()
            stall = action() or time.perf_counter() - started
            stall = max(stall, run_until(iter([False, True]).__next__), settle(lab))
            print(f"| {name} | {time.perf_counter() - started:.2f} s | {1000 * stall:.0f} ms |")


if __name__ == "__main__":
    main()
