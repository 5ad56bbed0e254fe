"""No text of any chart is clipped or overlaps another, whatever the model and the window."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtGui import QPainter

from logreg_core.plotting import Box
from logreg_lab.widgets.charts import ChartView, QtCanvas
from logreg_lab.workspaces.explain import EXPLAIN_TITLES
from tests.examples import noisy_classes, write_csv


class TextRecorder(QtCanvas):
    """Measures with the window's font, and notes where each text goes in place of drawing."""

    def __init__(self):
        super().__init__(QPainter())
        self.texts = []

    def write(self, text, box, colour, align, bold=False):
        self.texts.append((text, Box(box.left + 0.5, box.top + 1, box.right - 0.5, box.bottom - 1)))

    def skip(self, *_):
        pass

    line = segments = polygon = circles = fill = skip


def many_terms():
    x, y = noisy_classes(900, 12, seed=1)
    random = np.random.default_rng(0)
    columns = {
        f"a measurement with quite a long name number {n}": x[:, n] / 4 * 10.0 ** (n - 4)
        for n in range(2)
    }
    levels = {"region": 25, "occupation of the head of the household": 20, "grade": 16}
    columns |= {
        name: [f"the level called {k}" for k in random.integers(0, count, 900)]
        for name, count in levels.items()
    }
    return columns | {"class": np.array(["did not answer the letter", "answered it"])[y]}


def many_classes():
    x, y = noisy_classes(700, 3, 10)
    return {f"x{n}": x[:, n] for n in range(3)} | {"class": [f"the class named {k}" for k in y]}


@pytest.mark.parametrize("columns", [None, many_terms, many_classes])
def test_every_text_is_inside_its_chart_and_clear_of_the_others(launch, tmp_path, columns):
    user = launch((1366, 700))
    if columns:
        user.open(write_csv(tmp_path / "t.csv", columns()))
    user.window.explainer.keep()
    user.session.set(missing="fill")
    user.session.selection.select(np.array([120 if columns is None else 1]))
    n_texts = 0
    for title in EXPLAIN_TITLES.values():
        user.show(f"Explain: {title}")
        assert user.window.size().toTuple() == (1366, 700)
        for view in user.window.findChildren(ChartView):
            if view.isVisible() and view.chart:
                view.chart.draw(canvas := TextRecorder(), view.box)
                n_texts += len(canvas.texts)
                left, top, right, bottom = view.box
                outside = [
                    text
                    for text, box in canvas.texts
                    if box.left < left - 3
                    or box.top < top - 3
                    or box.right > right + 3
                    or box.bottom > bottom + 3
                ]
                overlaps = [
                    (a, b)
                    for (a, one), (b, other) in combinations(canvas.texts, 2)
                    if one.overlaps(other)
                ]
                assert (view.accessibleName(), outside, overlaps) == (view.accessibleName(), [], [])
    assert n_texts > 300
