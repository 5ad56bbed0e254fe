"""Frames while training at unlimited speed, against the very same frames with the worker idle."""

import statistics
import time

from PySide6.QtWidgets import QApplication

from logreg_core.live.pace import UNLIMITED
from tests.benchmarks.window import open_window, settle


def draw(lab, frame):
    started = time.perf_counter()
    lab.frame = frame
    lab.frame_changed.emit()
    for _ in range(2):  # the plots ask for their repaint in the first pass
        QApplication.processEvents()
    took = time.perf_counter() - started
    time.sleep(max(0.002, 1 / 60 - took))
    return 1000 * took


def compare(lab):
    trainer, busy, idle = lab.background.trainer, [], []
    lab.background.blockSignals(True)  # this loop hands out the frames instead of the timer
    lab.activity = "training"
    for _ in range(6):
        trainer.play(True)
        time.sleep(0.1)
        frames = []
        for _ in range(40):
            frames.append(trainer.frame)
            busy.append(draw(lab, frames[-1]))
        trainer.play(False)
        time.sleep(0.2)
        idle += [draw(lab, frame) for frame in frames]
    lab.background.blockSignals(False)
    return statistics.mean(idle), statistics.mean(busy), max(busy)


def main():
    print("| Frame on Iris | Worker idle | Training | Ratio | Slowest |\n|---|---|---|---|---|")
    with open_window() as window:
        lab = window.lab
        lab.playback.set_pace(UNLIMITED)
        lab.set(epsilon=0, max_steps=10**9)
        for tab in range(window.views.tabs.count()):
            window.views.tabs.setCurrentIndex(tab)
            lab.reset()
            settle(lab)
            draw(lab, lab.frame)  # the first paint of a tab lays it out
            idle, busy, worst = compare(lab)
            times = f"{idle:.1f} ms | {busy:.1f} ms | {busy / idle:.2f} | {worst:.0f} ms"
            print(f"| {window.views.tabs.tabText(tab)} | {times} |")


if __name__ == "__main__":
    main()
