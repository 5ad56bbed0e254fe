"""For a long run: LOGREG_ACTIONS=20000 LOGREG_SEED=1 python3 run.py test -s -k monkey"""

import gc
import os

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from tests.app.monkey import Monkey
from tests.benchmarks.window import resident_megabytes


def test_random_use_raises_nothing_shows_nothing_stale_and_comes_to_rest(launch, tmp_path, qtbot):
    (tmp_path / "files").mkdir()
    monkey = Monkey(launch, tmp_path / "files", int(os.environ.get("LOGREG_SEED", 0)))
    for n in range(1, 1 + int(os.environ.get("LOGREG_ACTIONS", 200))):
        try:
            with qtbot.captureExceptions() as raised:
                monkey.act()
                if n % 25 == 0:
                    monkey.check_that_it_comes_to_rest()
            if raised:
                raise raised[0][1]
        except Exception as error:
            error.add_note(f"At action {n}, after {monkey.log[-12:]}")
            raise
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if n % 1000 == 0:
            gc.collect()
            print(f"{n:,} actions: {resident_megabytes():.0f} MB", flush=True)
