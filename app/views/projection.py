"""The Whole model view: a projection in which every row is on its true side of the boundary."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter

from logreg_core.arrays import Indices, Matrix
from logreg_core.data import Problem
from logreg_core.errors import ProgressCallback
from logreg_core.formatting import counted, shortened
from logreg_core.model import RunState
from logreg_core.plotting import ProjectedRows, Projector, row_tooltip

from ..state.jobs import LatestResult
from ..state.session import Session
from ..view import PlotView
from ..widgets.canvas import PlotCanvas, TickAxis
from ..widgets.drawing import (
    draw_markers,
    draw_misclassified,
    draw_rows,
    draw_segments,
    draw_shading,
    nearest,
    shading_picture,
)
from ..widgets.figure import class_entries
from ..widgets.theme import theme

_QUICK_TERMS = 100  # with fewer, the GUI thread projects the rows


class ProjectionPlot(PlotCanvas):
    """A plot of projected rows over the decision regions, where a click selects a row."""

    def __init__(self, session: Session) -> None:
        super().__init__({"bottom": TickAxis("bottom"), "left": TickAxis("left")})
        self.setAccessibleName("Projection plot")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.box.setMouseEnabled(False, False)
        self.session = session
        self.projection: ProjectedRows | None = None
        self._shading = QImage()
        self._layer = self.add_layer(self._draw)
        session.selection.rows_changed.connect(self.viewport().update)

    def show_projection(self, projection: ProjectedRows | None) -> None:
        self.projection, self._shading = projection, QImage()
        self.set_titles(*(projection.titles if projection else ("", "")))
        if projection:
            self.axes["left"].set_levels(projection.strips)
            if (spans := projection.spans) != self.spans:
                self.box.setRange(xRange=spans[0], yRange=spans[1], padding=0)
            if grid := projection.shading(72):
                self._shading = shading_picture(grid, projection.model.problem.classes.levels)
        self._layer.update()
        self.update_readout()

    def readout_lines(self, pointer: QPointF) -> list[str]:
        if self.projection is None or not len(rows := self._rows_near(pointer)):
            return []
        lines = row_tooltip(self.session.plane, self.projection.model, rows[0])
        return [shortened(line, 60) for line in lines]

    def click_at(self, pixel: QPointF, event: QMouseEvent) -> None:
        if self.projection:
            self.session.selection.select(self.session.problem.table_rows[self._rows_near(pixel)])

    @property
    def pixels(self) -> Matrix:
        assert self.projection is not None
        return self.to_pixels(self.projection.x, self.projection.y)

    def _rows_near(self, pointer: QPointF) -> Indices:
        assert self.projection is not None
        return self.projection.rows[nearest(self.pixels, pointer)[:1]]

    def _draw(self, painter: QPainter) -> None:
        if (projection := self.projection) is None:
            return
        draw_shading(painter, self.box.rect(), self._shading)
        problem, rows, pixels = projection.model.problem, projection.rows, self.pixels
        size = 9.5 if len(rows) < 400 else 7
        draw_rows(painter, problem, rows, pixels, size)
        reach = np.abs(self.spans).max()  # clipping the ends in pixels would turn a slanted line
        ends = projection.boundary.clip(-reach, reach)
        draw_segments(painter, self.to_pixels(ends[..., 0], ends[..., 1]), QColor(theme().text), 2)
        wrong = projection.misclassified
        draw_misclassified(painter, problem, rows[wrong], pixels[wrong], size)
        is_selected = np.isin(problem.table_rows[rows], self.session.selection.rows[:2000])
        draw_markers(painter, pixels[is_selected], 0, "selected", size)


class ProjectionView(PlotView):
    """The projection plot with its legend and caption."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = ProjectionPlot(session)
        projector_for = lru_cache(1)(Projector)

        def project(state: RunState, _: ProgressCallback) -> ProjectedRows:
            projector = projector_for(state.snapshot.problem)
            return projector.project(state.evaluation.model, state.snapshot.gradient)

        self._projections = LatestResult(session.jobs, project, self.refresh)
        self.lay_out([], self.plot)

    def show_setup(self) -> None:
        self.legend.show_entries(class_entries(self.session.problem))
        self.plot.show_projection(None)

    def show_frame(self) -> None:
        problem, frame = self.session.problem, self.session.frame
        projection = (
            self._projections.result(problem, frame.main, _is_quick(problem)) if frame else None
        )
        if projection is not self.plot.projection:
            self.plot.show_projection(projection)
        if projection:
            shown, total = len(projection.rows), len(problem.table_rows)
            sample = f" {shown:,} of {total:,} rows are drawn." if shown < total else ""
            features = counted(len(problem.inputs), "feature")
            self.explain(f"All {features} in one projection. {projection.description}{sample}")


def _is_quick(problem: Problem) -> bool:
    return len(problem.terms) < _QUICK_TERMS and len(problem.table_rows) < 50_000
