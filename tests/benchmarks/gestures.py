"""Frames a second under the hand, and the memory that a very long run takes."""

import time

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

from logreg_lab.state.worker import AUTO, UNLIMITED
from logreg_lab.workspaces.learn import VIEW_TITLES
from tests.benchmarks.window import open_window, resident_megabytes, run_until, settle

LEFT = Qt.MouseButton.LeftButton


def frames_a_second(widget, places, painted, shown):
    """A frame counts only when it is painted, and shows something that the last did not."""
    QTest.mousePress(widget, LEFT, pos=places[0])
    started, frames, last = time.perf_counter(), 0, shown()
    for place in places:
        QTest.mouseMove(widget, place)
        due = time.perf_counter() + 0.008  # a mouse reports 125 times a second
        while True:
            painted.clear()
            QApplication.processEvents()
            if painted and shown() != last:
                frames, last = frames + 1, shown()
            if time.perf_counter() > due:
                break
            time.sleep(0.001)
    took = time.perf_counter() - started
    QTest.mouseRelease(widget, LEFT, pos=places[-1])
    return frames / took


def circling(plot, pixel):
    start = plot.mapFromScene(plot.box.mapToScene(*pixel))
    turns = np.linspace(0, 6 * np.pi, 300)
    return [start + QPoint(round(60 * np.cos(t) - 60), round(40 * np.sin(t))) for t in turns]


def train(session, steps):
    session.set(epsilon=0, max_steps=steps)
    session.trainer.set_speed(UNLIMITED)
    session.trainer.play(True)
    run_until(lambda: session.activity == "finished")
    settle(session)


def main():
    print("| On Iris | Measured |\n|---|---|")
    with open_window() as window:
        session, plot, slider = (
            window.session,
            window.views.boundary.plot,
            window.toolbar.run.timeline,
        )
        painted = []
        window.views.cost.plot.add_layer(painted.append).cover(window.views.cost.plot.box.rect())
        weights = lambda: session.frame.main.snapshot.theta.tobytes()  # noqa: E731

        train(session, 10**6)
        sweep = [QPoint(x, 9) for x in range(slider.width() - 7, slider.width() // 4, -1)]
        for key in ("boundary", "sigmoid", "landscape", "this-step"):
            window.views.show_tab(key)
            settle(session)
            rate = frames_a_second(slider, sweep, painted, weights)
            print(
                f"| scrubbing a million steps, in {VIEW_TITLES[key]} | {rate:.0f} frames a second |"
            )

        window.views.show_tab("boundary")
        session.trainer.set_speed(AUTO)
        for tool, playing in (("boundary", False), ("move", False), ("move", True)):
            window.editor.pick(tool)
            session.trainer.play(playing)
            settle(session)
            row = session.problem.positions[[118]]
            grip = (
                plot.to_pixels(*plot.handles[0]) if tool == "boundary" else plot.pixels_of(row)[0]
            )
            shown = weights if tool == "boundary" else lambda: session.table
            rate = frames_a_second(plot.viewport(), circling(plot, grip), painted, shown)
            what = "the boundary" if tool == "boundary" else "a point" + " while training" * playing
            print(f"| dragging {what} | {rate:.0f} frames a second |")

        window.editor.pick(None)
        session.set(epsilon=None, max_steps=100_000)
        for name in ("L2 penalty λ slider", "θ₁ slider"):
            session.trainer.refit(session.prepared)
            run_until(lambda: session.activity == "finished")
            (slider,) = (s for s in window.findChildren(QSlider) if s.accessibleName() == name)
            sweep = [QPoint(x, 9) for x in 8 * [*range(20, slider.width() - 20, 7)]]
            rate = frames_a_second(slider, sweep, painted, weights)
            print(f"| dragging the {name} of a finished run | {rate:.0f} frames a second |")

        session.reset()
        settle(session)
        before = resident_megabytes()
        train(session, 10**7)
        print(f"| memory added by ten million steps | {resident_megabytes() - before:.0f} MB |")


if __name__ == "__main__":
    main()
