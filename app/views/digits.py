"""The Digits view: each class's weights as an image, the misclassified rows, and a drawing pad."""

import time

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from logreg_core.data import pixel_grid
from logreg_core.model import Evaluation
from logreg_core.plotting import (
    Drawing,
    ImageProblem,
    MisclassifiedImages,
    PadChart,
    WeightImages,
    examples,
    misclassified,
)

from ..state.session import Session
from ..view import PlotView
from ..widgets.basic import button, label
from ..widgets.images import DrawingPad, ImageChartView
from ..widgets.layouts import column, framed, row
from ..widgets.theme import theme

_MISCLASSIFIED_SECONDS = 0.2  # between updates during training, so that they can be looked at
_WIDE = 620  # pixels, from which the three charts stand in a row


class DigitsView(PlotView):
    """A model of a table of pixel columns, shown as images."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._images: ImageProblem | None = None
        self._drawing: Drawing | None = None
        self._misclassified_at = 0.0
        self.weights = ImageChartView("Weight images")
        self.misclassified = ImageChartView("Misclassified images")
        self.pad = DrawingPad()
        self.misclassified.clicked.connect(lambda n: session.selection.select(np.array([n])))
        self.pad.strokes_changed.connect(self._show_strokes)
        session.selection.rows_changed.connect(self.refresh)

        self._rest = row(self.misclassified, self.pad, spacing=14)
        self._all = row(self.weights, self._rest, margins=(5, 0, 0, 0))
        self._charts = framed(self._all)
        sentence = label("This view is for tables with a column for each pixel.", "", True, True)
        sentence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        tip = "Open the built-in table of handwritten digits"
        offer = row(None, button("Open Digits", tip, lambda: session.opener.open("digits")), None)
        self._offer = framed(column(None, sentence, offer, None, spacing=10))
        self.lay_out([], column(self._charts, self._offer))

    def show_setup(self) -> None:
        problem, grid = self.session.problem, pixel_grid(self.session.table)
        self._charts.setVisible(grid is not None)
        self._offer.setVisible(grid is None)
        self._images = ImageProblem(problem, grid) if grid else None
        self._misclassified_at = 0.0
        self.explain(_explanation(self._images) if self._images else "")
        self._arrange()
        self._show_strokes()

    def show_frame(self) -> None:
        session, images = self.session, self._images
        if images is None:
            return
        problem, evaluation = images.problem, session.evaluation
        if evaluation and evaluation.model.problem is problem:
            theta = evaluation.model.theta
        else:
            theta = np.zeros((len(problem.classes.positives), 1 + len(problem.terms)))
        self.weights.show_chart(WeightImages(images, theta))
        if self._drawing:
            self._show_pad()
        is_due = time.monotonic() > self._misclassified_at + _MISCLASSIFIED_SECONDS
        if is_due or session.activity != "training":
            self._misclassified_at = time.monotonic()
            groups = (
                misclassified(images, trained) if (trained := self._trained) else examples(images)
            )
            selected = set(session.selection.rows[:1000].tolist())
            self.misclassified.show_chart(
                MisclassifiedImages(problem, groups, selected, not trained)
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    @property
    def _trained(self) -> Evaluation | None:
        """The evaluation on show, unless the run is still at its initial weights."""
        snapshot = self.session.snapshot
        has_moved = snapshot and snapshot.step and snapshot.problem is self.session.problem
        return self.session.evaluation if has_moved else None

    def _show_strokes(self) -> None:
        images, self._drawing = self._images, None
        if images and self.pad.strokes:
            image = images.image_of(self.pad.strokes)
            self._drawing = Drawing(image, images.terms_of(image))
        self._show_pad()

    def _show_pad(self) -> None:
        trained = self._trained
        self.pad.show_chart(PadChart(trained.model if trained else None, self._drawing))

    def _arrange(self) -> None:
        is_wide = self.width() > max(_WIDE * theme().zoom, 1.5 * self.height())
        directions = QBoxLayout.Direction
        self._all.setDirection(directions.LeftToRight if is_wide else directions.TopToBottom)
        self._all.setSpacing(14 if is_wide else 0)
        is_low = self.height() < 400 * theme().zoom
        shares = (47, 53, 57, 43) if is_wide else (31, 69, 46, 54) if is_low else (54, 46, 48, 52)
        for n, share in enumerate(shares):
            (self._all, self._rest)[n // 2].setStretch(n % 2, share)


def _explanation(images: ImageProblem) -> str:
    problem, terms = images.problem, images.pixel_terms
    whose = "a class's score" if len(problem.classes.names) > 2 else "the score"
    unit = "standard deviation" if problem.scaled else "unit"
    text = (
        f"Ink on orange raises {whose}, and on blue lowers it. Weights are per {unit} of a pixel."
    )
    if (used := np.count_nonzero(terms)) < len(images.grid.column_set):
        text += f" Only {used:,} of the {terms.size:,} pixels are features."
    if used < len(problem.terms):
        text += " Other terms are not shown."
    return text
