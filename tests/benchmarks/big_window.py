"""How long each action takes at a million rows, and how long it holds the window up."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt

from logreg_lab.state.pins import alpha_race
from logreg_lab.state.worker import UNLIMITED
from logreg_lab.workspaces.learn import VIEW_TITLES
from tests.benchmarks.window import open_window, resident_megabytes, run_for, run_until, settle

MATRIX_MEGABYTES = 10**6 * 21 * 8 / 1e6
WRITING = """
import sys
from tests.benchmarks.inputs import frame_of, pl
table = frame_of(10**6)
table.write_csv(sys.argv[1])
table.with_columns(pl.col("y").replace("yes", "sí")).write_csv(sys.argv[2])
"""


def timed(session, name, action):
    started = time.perf_counter()
    stall = action() or time.perf_counter() - started
    stall = max(stall, run_for(0.01), settle(session))
    print(f"| {name} | {time.perf_counter() - started:.2f} s | {1000 * stall:.0f} ms |", flush=True)


def longest_to_obey(session, start, stop, has_stopped):
    times = []
    for wait in np.linspace(0.2, 1, 6):
        start()
        run_for(wait)
        started = time.perf_counter()
        stop()
        run_until(has_stopped)
        times.append(time.perf_counter() - started)
        settle(session)
    return f"{1000 * max(times):.0f} ms"


def try_each_action(window, folder):
    session, views = window.session, window.views
    act, table, idle = partial(timed, session), views.view("rows").table, resident_megabytes()

    def train():
        session.trainer.play(True)
        longest = run_for(1.5)
        session.trainer.play(False)
        return longest

    def scroll():
        bar = table.verticalScrollBar()
        return max(bar.setValue(place) or run_for(0.001) for place in range(0, 10**6, 50_000))

    print("| At 1,000,000 × 20 | Takes | Longest stall |\n|---|---|---|")
    act("open the file", partial(session.opener.open, folder / "big.csv"))
    act("train for 1.5 s", train)
    peak = resident_megabytes("VmHWM") - idle
    act("zoom", partial(views.boundary.plot.box.scaleBy, (0.5, 0.5)))
    act("rewind", partial(session.trainer.seek, 7))
    act("move the slice", partial(session.selection.set_slice, {session.plane.off_axis[0]: 1.0}))
    act("pin the run", session.pin)
    for key, title in VIEW_TITLES.items():
        act(f"show {title}", partial(views.show_views, key, ""))
    views.show_views("boundary", "")
    views.show_tab("rows")
    act("sort by probability", partial(table.sortByColumn, 4, Qt.SortOrder.DescendingOrder))
    act("select every row", table.selectAll)
    act("scroll through 20 pages", scroll)
    views.show_tab("boundary")
    act("set a weight", lambda: window.editor.set_weights(session.frame.main.snapshot.theta / 2))
    act(
        "race α for 1.5 s",
        lambda: session.pins.start_race(alpha_race(session.problem, session.settings)) or train(),
    )
    act("save", partial(window.document.save, folder / "big.logreg"))
    act("open what was saved", partial(window.document.open, folder / "big.logreg"))
    act("export a picture", partial(window.exports.write_picture, folder / "plot.png"))
    for what, name in (("predictions", "out.csv"), ("report", "out.html"), ("script", "out.py")):
        act(f"export the {what}", partial(window.exports.write_export, what, folder / name))
    act("change theme", partial(window.preferences.set_theme, "Dark"))
    act("start presenting", window.presenting.toggle)
    act("stop presenting", window.presenting.toggle)
    act("open a file that is not ASCII", partial(session.opener.open, folder / "accents.csv"))
    times = peak / MATRIX_MEGABYTES
    print(f"\nLoading and training peak {peak:.0f} MB above idle: {times:.1f} model matrices.")


def try_stopping(window, folder):
    session, trainer = window.session, window.session.trainer
    session.change(lambda setup: setup.with_features(setup.task.features))
    settle(session)
    train, load = partial(trainer.play, True), partial(session.opener.open, folder / "big.csv")
    pause = longest_to_obey(session, train, session.train_or_pause, lambda: trainer.is_settled)
    reset = longest_to_obey(session, train, session.reset, lambda: trainer.is_settled)
    cancel = longest_to_obey(session, load, session.opener.cancel_loading, window.progress.isHidden)
    print(f"At worst, Pause takes effect in {pause}, Reset in {reset} and Cancel in {cancel}.")


def main():
    with tempfile.TemporaryDirectory() as name, open_window() as window:
        folder = Path(name)
        subprocess.run(
            [sys.executable, "-c", WRITING, folder / "big.csv", folder / "accents.csv"], check=True
        )
        window.session.trainer.set_speed(UNLIMITED)
        window.session.set(epsilon=0)
        try_each_action(window, folder)
        try_stopping(window, folder)


if __name__ == "__main__":
    main()
