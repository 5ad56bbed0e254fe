"""Costs over two weights as 3D surfaces: the landscape, and the squared error beside it."""

import numpy as np
from PySide6.QtGui import QColor, QPainter

from logreg_core.arrays import Matrix
from logreg_core.formatting import plain_number
from logreg_core.plotting import (
    MAX_COMPARED_STEPS,
    Axis3D,
    Camera,
    CostSurface,
    LossComparison,
    Projection,
    Span,
    Surface,
    WeightSlice,
    compute_cost_surface,
    view_around,
)
from logreg_core.training import Snapshot

from ..state.editing import EditController
from ..state.jobs import LatestResult
from ..widgets.basic import button
from ..widgets.drawing import LabelPlacer, draw_markers, draw_segments, faded
from ..widgets.layouts import row
from ..widgets.surface import SurfacePlot, draw_bands, draw_thin_segments, mixed
from ..widgets.theme import theme
from .weight_plane import MAX_DOTS, RunMarkers, WeightPath, WeightPlaneView, draw_steps

_HINT = "Drag to turn."
_LOSSES = "Squared error", "Log loss"
_MAX_WIDE_LENGTH = 6000  # pixels of path, beyond which a wide pen is too slow
_MIN_COMPARED_STEPS = 1000


class CostSurfacePlot(SurfacePlot):
    """A cost's surface, with the paths of runs on it."""

    def __init__(self, name: str, cost_title: str) -> None:
        super().__init__(name)
        self._cost_title = cost_title
        self.costs: CostSurface | None = None
        self.marks: RunMarkers | None = None
        self.other_paths: list[WeightPath] = []

    def show_costs(
        self,
        costs: CostSurface | None,
        titles: list[str],
        marks: RunMarkers | None,
        other_paths: list[WeightPath],
    ) -> None:
        self.costs, self.marks, self.other_paths, self.axes = costs, marks, other_paths, None
        if costs:
            x, y, z = map(Axis3D, (*titles, self._cost_title), costs.surface.spans)
            self.axes = x, y, z
        self.update()

    def draw_contents(self, painter: QPainter, projection: Projection) -> None:
        if self.costs is None or (marks := self.marks) is None:
            return
        surface, bands, depths, _ = self.costs
        colours = theme()
        fills = (
            mixed(colours.card, colours.button, 0.17 + 0.55 * each) for each in depths.tolist()
        )
        is_dark = QColor(colours.card).lightnessF() < 0.5
        mesh, lines = faded("white", 0.12 if is_dark else 0.45), faded(colours.accent, 0.6)
        draw_bands(painter, projection, zip(bands, fills, strict=True), mesh, lines)

        def pixels(points: Matrix) -> Matrix:
            return projection.pixels(surface.above(points[surface.contains(points)]))

        paths = [
            self._draw_path(painter, projection, surface, path)
            for path in (*self.other_paths, WeightPath(marks.path, QColor(colours.text)))
        ]
        steps = marks.path[:MAX_DOTS]
        draw_steps(painter, pixels(steps[~surface.hides(surface.above(steps), self.camera)]))
        start, now = pixels(marks.path[:1]), pixels(marks.path[-1:])
        best = start[:0] if marks.optimum is None else pixels(marks.optimum[None])
        paths.append(np.reshape(self.label_boxes, (-1, 2, 2)))  # each box's diagonal
        labels = LabelPlacer(painter, self.area)
        labels.avoid_markers(np.vstack((start, now, best)))
        labels.avoid_segments(np.concatenate(paths))
        if len(now) and marks.cost is not None:
            labels.write(f"J = {plain_number(marks.cost)}", now[0] + (11, 15), colours.text)
        for points, colour, name in self.other_paths:
            if name and len(inside := points[surface.contains(points)]):
                labels.write(name, pixels(inside[-1:])[0] + (8, 0), colour)
        draw_markers(painter, best, 0, "cross", 9)
        draw_markers(painter, start, marks.level, "hollow", 11)
        draw_markers(painter, now, marks.level, "solid", 14)

    def _draw_path(
        self, painter: QPainter, projection: Projection, surface: Surface, path: WeightPath
    ) -> Matrix:
        """Draw a path, faintly where the surface hides it, and return its segments in pixels."""
        segments, colour = surface.path_above(path.points), path.colour
        pixels = projection.pixels(segments)
        is_hidden = surface.hides(segments.mean(axis=1), self.camera)
        draw_thin_segments(painter, pixels[is_hidden], faded(colour, colour.alphaF() / 2))
        if np.abs(np.diff(pixels, axis=1)).sum() > _MAX_WIDE_LENGTH:
            draw_thin_segments(painter, pixels[~is_hidden], colour)
        else:
            draw_segments(painter, pixels[~is_hidden], colour, 2)
        return pixels


class CostSurfaceView(WeightPlaneView):
    """The landscape as a surface, with the paths of the current, pinned and racing runs."""

    def __init__(self, editor: EditController) -> None:
        super().__init__(editor)
        self.plot = CostSurfacePlot("Cost surface", "cost J")
        self._aimed_at: object = None
        self._framing: object = None
        self._surfaces: LatestResult[WeightSlice, CostSurface] = LatestResult(
            self.session.jobs,
            lambda weight_slice, on_progress: compute_cost_surface(
                weight_slice, lambda: on_progress(0)
            ),
            self.refresh,
        )
        self.lay_out_plot(self.plot)

    def show_run(self, run: Snapshot | None) -> None:
        if run is None:
            self.plot.show_costs(None, [], None, [])
            return
        marks, other_paths = self.marks_of(run), self.other_paths()
        weight_slice = self.slice_through(run, self.fit_view(marks, other_paths))
        costs = self._surfaces.result(self.subject, weight_slice)
        self._aim_camera(marks, costs)
        if costs and marks.optimum is not None and not costs.surface.contains(marks.optimum):
            marks = marks._replace(optimum=None)
        if self.is_fixed_at_optimum:  # so the current point is not at the height of its cost
            marks = marks._replace(cost=None)
        self.plot.show_costs(costs, self.titles, marks, other_paths)
        self.legend.show_entries(marks.legend_entries())
        explanation = self.describe(marks, costs.n_rows if costs else 0, "the surface")
        if np.abs(marks.path[-1]).max() > np.abs(self.view or 0).max():
            explanation += " The weights have grown too large to plot."
        self.explain(explanation, _HINT)

    def _aim_camera(self, marks: RunMarkers, costs: CostSurface | None) -> None:
        """Look from the optimum's side. It is chosen seldom, or the plot would turn by itself."""
        plot, aim = self.plot, (self.plotted, marks.optimum is not None)
        if self._aimed_at not in (aim, (self.plotted, True)):
            uphill = -marks.arrow if marks.optimum is None else marks.path[0] - marks.optimum
            self._aimed_at, plot.default_camera = aim, Camera.showing(uphill, 110, 30)
        if costs and (framing := (self._aimed_at, costs.surface.spans[:2])) != self._framing:
            self._framing = framing
            plot.default_camera = costs.surface.clearest_camera(plot.default_camera)


class SquaredErrorView(WeightPlaneView):
    """The squared error beside the log loss, with gradient descent on each from the run's start."""

    has_slice_options = False

    def __init__(self, editor: EditController) -> None:
        super().__init__(editor)
        self.plots = (
            CostSurfacePlot("Squared error surface", "mean (σ(z) − y)²"),
            CostSurfacePlot("Log loss surface", "mean −log P(y)"),
        )
        for plot, other in (self.plots, self.plots[::-1]):
            plot.turned.connect(other.set_camera)
        tip = "Start from the opposite of the optimum, where the model is confident and wrong"
        self.wrong_start = button("Wrong start", tip, self._start_wrong, "link")
        self._comparison: LossComparison | None = None
        self._paths: LatestResult[tuple[LossComparison, float, int], Matrix] = LatestResult(
            self.session.jobs,
            lambda asked, on_progress: asked[0].descents(*asked[1:], lambda: on_progress(0)),
            self.refresh,
        )
        self._surfaces: LatestResult[tuple[LossComparison, Span, Span], list[CostSurface]] = (
            LatestResult(
                self.session.jobs, lambda asked, _: asked[0].surfaces(*asked[1:]), self.refresh
            )
        )
        self._both = row(*self.plots, spacing=0)
        self.lay_out_plot(self._both, self.wrong_start)

    def stack_plots(self, is_stacked: bool) -> None:
        """Put one surface above the other, as a narrow picture needs, or else side by side."""
        direction = self._both.Direction
        self._both.setDirection(direction.TopToBottom if is_stacked else direction.LeftToRight)

    def show_run(self, run: Snapshot | None) -> None:
        if run is None:
            for plot in self.plots:
                plot.show_costs(None, [], None, [])
            return
        marks, comparison, alpha = self.marks_of(run), self._comparison_for(run), run.rule.alpha
        self.wrong_start.setEnabled(marks.optimum is not None)
        wanted = _MIN_COMPARED_STEPS if run.step <= _MIN_COMPARED_STEPS else MAX_COMPARED_STEPS
        paths = self._paths.result((comparison, alpha), (comparison, alpha, wanted))
        paths = np.tile(marks.path[0], (2, 1, 1)) if paths is None else paths[:, : 1 + run.step]

        # The plateaus lie all around θ = 0, so the view is centred there.
        curvature = self.session.problem.max_curvature
        best = np.zeros(2) if marks.optimum is None else marks.optimum
        reach = np.abs(np.vstack((*paths, best))).max(initial=4 / curvature**0.5)
        self.view = view_around(reach * np.array([(-1, -1), (1, 1)]), curvature, self.view)
        surfaces = self._surfaces.result((self.subject, comparison.score), (comparison, *self.view))
        camera = Camera.showing(-best, 155, 24) if best.any() else self.plots[0].default_camera
        costs = comparison.losses(paths[:, -1]).diagonal().tolist()
        for n, plot in enumerate(self.plots):
            plot.default_camera, plot.heading = camera, f"{_LOSSES[n]}: {costs[n]:.3g}"
            own = marks._replace(path=paths[n], cost=None, optimum=None)
            plot.show_costs(surfaces[n] if surfaces else None, self.titles, own, [])
        self.legend.show_entries(own.legend_entries())
        self._explain(run, comparison)

    def _comparison_for(self, run: Snapshot) -> LossComparison:
        """The comparison for a run. An equal one is reused, since it caches its rows."""
        start = tuple(run.history.path[:, 0].ravel().tolist())
        comparison = LossComparison(
            run.problem, self.session.selection.score, self.choice.terms, start
        )
        if self._comparison is None or comparison != self._comparison:
            self._comparison = comparison
        return self._comparison

    def _explain(self, run: Snapshot, comparison: LossComparison) -> None:
        text = f"Gradient descent on each loss{self.whose}, with α = {run.rule.alpha:g}"
        text += " and no penalty" if run.problem.penalised else ""
        text += f", up to step {MAX_COMPARED_STEPS:,}" if run.step > MAX_COMPARED_STEPS else ""
        text += f", and {self.others} fixed." if self.n_other_weights else "."
        text += " The squared error is not convex, and has plateaus."
        self.explain(text + self.describe_sample(comparison.n_rows), _HINT)

    def _start_wrong(self) -> None:
        run = self.session.snapshot
        if run and self.view and (best := self.marks_of(run).optimum) is not None:
            self.editor.set_weights(self.slice_through(run, self.view).start_at(run, *-best))
