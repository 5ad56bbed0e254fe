"""From the start of the process to the first painted plot, against an empty pyqtgraph window."""

import subprocess
import sys
from functools import partial

from tests.benchmarks.timing import side_by_side

# Each ends the process as soon as the window, with its plot painted, has gone to the screen.
EMPTY = """
import os, pyqtgraph as pg
class Plot(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        pg.QtCore.QTimer.singleShot(0, lambda: os._exit(0))
pg.mkQApp()
plot = Plot()
plot.resize(1440, 860)
plot.show()
pg.exec()
"""
OURS = """
import os, logreg_lab.launch
from PySide6.QtCore import QTimer
from logreg_lab.views.boundary_plot import BoundaryPlot
paint = BoundaryPlot.paintEvent
def paint_and_end(plot, event):
    paint(plot, event)
    if plot.plane:
        QTimer.singleShot(0, lambda: os._exit(0))
BoundaryPlot.paintEvent = paint_and_end
logreg_lab.launch.main()
"""


def main():
    runs = (
        partial(subprocess.run, [sys.executable, "-c", each], check=True, timeout=60)
        for each in (EMPTY, OURS)
    )
    empty, ours = side_by_side(*runs, rounds=9)
    print(f"Iris shows in {ours:.2f} s, and an empty window in {empty:.2f} s: {ours / empty:.2f}×.")


if __name__ == "__main__":
    main()
