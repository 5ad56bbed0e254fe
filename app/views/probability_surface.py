"""The model in 3D: the probability surface over the rows, or the plane of scores."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QColor, QPainter

from logreg_core.arrays import Indices, Mask
from logreg_core.data import REST
from logreg_core.formatting import counted, listed, shortened
from logreg_core.gradient_descent import sigmoid
from logreg_core.model import Model
from logreg_core.plotting import Axis3D, Colour, ModelSurface, Projection, SurfaceRows, segments_of

from ..controls.selection import ModelChoice, SliceControls
from ..state.session import Session
from ..view import PlotView
from ..widgets.charts import QtCanvas
from ..widgets.drawing import LabelPlacer, colour_of, draw_markers, draw_rows, draw_segments, faded
from ..widgets.figure import class_entries
from ..widgets.layouts import column, hidden_when_presenting, row
from ..widgets.surface import SurfacePlot, draw_bands, draw_thin_segments, mixed
from ..widgets.theme import theme

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
_NO_BREAK = "\N{NO-BREAK SPACE}"
_MAX_RINGS = 60  # more would hide the rows


class ProbabilitySurfacePlot(SurfacePlot):
    """A translucent surface of one class's probability or score, among the rows."""

    def __init__(self, rows: SurfaceRows) -> None:
        super().__init__("Probability surface")
        self.rows = rows
        self.shown: ModelSurface | None = None
        self.misclassified: Mask = np.zeros(0, bool)  # for each drawn row
        self._selected = self.misclassified
        self._score, self._as_scores = 0, False

    def show_model(
        self, model: Model, score: int, as_scores: bool, misclassified: Mask, selected: Indices
    ) -> None:
        """Show one score's surface, with marks on the misclassified and the selected table rows."""
        problem = model.problem
        self.shown = self.rows.surface_of(model, score, as_scores)
        self._score, self._as_scores, self.misclassified = score, as_scores, misclassified
        self._selected = np.isin(problem.table_rows[self.rows.rows], selected)
        name = shortened(problem.score_titles[score], 24)
        title = problem.family.log_odds_title if as_scores else f"P({name})"
        height = Axis3D(title, self.shown.surface.z)
        self.axes, self.default_camera = (*self.rows.floor_axes, height), self.rows.camera(score)
        self.update()

    def draw_contents(self, painter: QPainter, projection: Projection) -> None:
        if (shown := self.shown) is None:
            return
        colours, problem = theme(), self.rows.plane.problem
        pixels, is_high = projection.pixels(shown.rows), shown.rows[:, 2] > 0.5
        size = 8.5 if len(pixels) < 300 and self.area.height() > 260 else 6.5
        bands = [(band, self._colour_at(band.value - shown.cutoff)) for band in shown.bands]
        n_low = sum(band.value < 0 for band in shown.bands)
        mesh, rim = faded(colours.text, 0.13), faded(colours.text, 0.45)

        def draw_half(half: slice, rows: Mask) -> None:
            draw_bands(painter, projection, bands[half], mesh, rim)
            draw_rows(painter, problem, self.rows.rows[rows], pixels[rows], size)

        # Rows go after their half of the surface, which would otherwise wash out their colours.
        draw_half(slice(n_low), ~is_high)
        if self._as_scores:
            level = projection.pixels(np.column_stack((_SQUARE, np.full(5, 0.5))))
            QtCanvas(painter).polygon(level, Colour("muted", opacity=0.13))
            draw_thin_segments(painter, segments_of(level), rim)
        draw_thin_segments(painter, projection.pixels(shown.residuals), faded(colours.text, 0.3))
        draw_half(slice(n_low, None), is_high)
        draw_segments(painter, projection.pixels(shown.boundary), QColor(colours.text), 2)
        if np.count_nonzero(self.misclassified) <= _MAX_RINGS:
            draw_markers(painter, pixels[self.misclassified], 0, "ring", 0.9 * size)
        draw_markers(painter, pixels[self._selected], 0, "selected", size)
        if self._as_scores:
            corner = level[level[:, 0].argmax()]
            LabelPlacer(painter, self.area).write("z = 0", corner + (3, -8), colours.muted)

    def _colour_at(self, lead: float) -> QColor:
        """The colour for a score that is `lead` above the boundary's, towards which it fades."""
        classes = self.rows.plane.problem.classes
        other = classes.levels[0] if len(classes.levels) == 2 else REST
        level = classes.levels[classes.positives[self._score]] if lead > 0 else other
        margin = abs(2 * float(sigmoid(np.array(lead))) - 1)
        return faded(mixed(theme().card, colour_of(level), 0.15 + 0.5 * margin), 0.62)


class ProbabilitySurfaceView(PlotView):
    """The probability surface with its legend, its switch to scores and its caption."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = ProbabilitySurfacePlot(SurfaceRows(session.plane))
        self.scores = self.switch(
            "scores", "Show the plane of scores", "The score z, before the sigmoid is applied"
        )
        self.scores.toggled.connect(self.refresh)
        self.switches = {"scores": self.scores}
        self._drawn: object = None
        choice = row(ModelChoice(session, "Surface of"), None, margins=(8, 0, 0, 0))
        controls = hidden_when_presenting(column(choice, SliceControls(session), spacing=2))
        self.lay_out([self.scores], self.plot, controls)
        session.dragged.connect(self.invalidate)
        session.selection.rows_changed.connect(self.invalidate)

    def show_setup(self) -> None:
        if self.plot.rows.plane is not self.session.plane:
            self.plot.rows = SurfaceRows(self.session.plane)
        self._drawn = None
        self.legend.show_entries(class_entries(self.session.problem))

    def show_frame(self) -> None:
        evaluation, selection = self.session.evaluation, self.session.selection
        drawn = evaluation, selection.score, selection.slice, self.scores.isChecked()
        if drawn == self._drawn and self.plot.rows.plane is self.session.plane:
            return
        self._drawn, rows, problem = drawn, self.plot.rows.rows, self.plot.rows.plane.problem
        model = Model(problem, np.zeros((len(problem.score_names), len(problem.term_names))))
        misclassified = np.zeros(len(rows), bool)
        if evaluation and evaluation.model.problem is problem and not evaluation.model.is_blank:
            fixed = selection.slice if self.session.plane.off_axis else {}
            model = replace(evaluation.model, slice_values=fixed)
            misclassified = evaluation.predicted_in(rows) != problem.labels[rows]
        self.plot.show_model(
            model, selection.score, self.scores.isChecked(), misclassified, selection.rows
        )
        self._explain(model)

    def _explain(self, model: Model) -> None:
        plane, problem, rows = self.session.plane, model.problem, self.plot.rows
        name = shortened(problem.score_titles[self.session.selection.score], 24)
        is_binary = len(problem.classes.names) == 2
        if self.scores.isChecked():
            sentences = [f"Each row is at its own z for {name}.{problem.family.log_odds_note}"]
            level = f"z = {model.cutoff:.3g}".replace("-", "−")
        else:
            sentences = [f"Rows of {name} are at 1, and the rest at 0."]
            level = f"P = {model.threshold if is_binary else 0.5:.3g}"
        if not model.is_blank:
            sentences.append(
                f"The {'boundary' if is_binary else 'line'} is at {level.replace(' ', _NO_BREAK)}."
            )
        if plane.off_axis:
            sentences.append("The surface is a slice of the model.")
        if plane.unused:
            sentences.append(f"The model does not use {listed(plane.unused)}.")
        if plane.y.feature is None:
            sentences.append("Depth only spreads the rows out.")
        if rows.is_sample:
            sentences.append(f"A sample of {counted(len(rows.rows), 'row')} is drawn.")
        self.explain(" ".join(sentences), "Drag to turn.")
