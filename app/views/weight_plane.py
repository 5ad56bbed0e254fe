"""What the views of a cost over two weights share: the choice of weights, the paths, the slice."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from logreg_core.arrays import Matrix, Vector
from logreg_core.formatting import counted, shortened, subscript
from logreg_core.plotting import (
    Plane,
    Span,
    WeightSlice,
    default_weight_pair,
    gradient_arrow,
    negative_gradient,
    view_around,
)
from logreg_core.training import Snapshot

from ..controls.selection import ModelChoice
from ..state.editing import EditController
from ..view import PlotView
from ..widgets.basic import button, combo, label
from ..widgets.drawing import faded, run_colour
from ..widgets.figure import LegendEntry
from ..widgets.layouts import Part, column, framed, hidden_when_presenting, row
from ..widgets.theme import theme

MAX_DOTS = 200
_FIXED_AT = ("at this step", "at the optimum")


class WeightPath(NamedTuple):
    """The path of two weights in a pinned run, or in the current run beyond a rewind."""

    points: Matrix
    colour: QColor
    name: str = ""


class RunMarkers(NamedTuple):
    """What a plot of two weights draws of the current run: its path, gradient, cost and optimum."""

    path: Matrix
    level: int
    arrow: Vector  # along −∇J, with a length from 0 to 1
    cost: float | None  # to write beside the current point
    optimum: Vector | None

    def legend_entries(self, with_arrow: bool = False) -> list[LegendEntry]:
        entries = [
            LegendEntry("start", self.level, "hollow"),
            LegendEntry("now", self.level, "solid"),
        ]
        if with_arrow:
            entries.append(LegendEntry("−∇J", 0, "arrow"))
        return entries if self.optimum is None else [*entries, LegendEntry("optimum", 0, "cross")]


def draw_steps(painter: QPainter, path: Matrix) -> None:
    """Draw a dot for each step of a path in pixels, while they are far enough apart to count."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme().text))
    for x, y in path[1:][np.hypot(*np.diff(path, axis=0).T) > 6].tolist():
        painter.drawEllipse(QPointF(x, y), 2.4, 2.4)


class WeightChoice(QObject):
    """The plotted weights, slice and framing. A session has one, so that its views agree."""

    changed = Signal()

    def __init__(self, session: QObject) -> None:
        super().__init__(session)
        self.terms = (0, 0)
        self.fixed_at = 0  # a position in `_FIXED_AT`
        self.is_close_up = False
        self._term_names: tuple[str, ...] = ()
        self._was_scaled = True

    def follow(self, plane: Plane) -> None:
        """Go back to the defaults if the terms or their scaling have changed."""
        problem = plane.problem
        if problem.term_names != self._term_names:
            self._term_names, self.terms = problem.term_names, default_weight_pair(plane)
        if problem.scaled != self._was_scaled:
            # Unscaled, the path zigzags over a tiny part of the distance to the optimum.
            self._was_scaled, self.is_close_up = problem.scaled, not problem.scaled

    def set_term(self, axis: int, term: int) -> None:
        """Put a weight on an axis. If it is on the other axis, the two are swapped."""
        other = self.terms[axis] if term == self.terms[1 - axis] else self.terms[1 - axis]
        self.terms = (other, term) if axis else (term, other)
        self.changed.emit()

    def set_fixed_at(self, position: int) -> None:
        self.fixed_at = position
        self.changed.emit()

    def set_close_up(self, is_close_up: bool) -> None:
        if is_close_up != self.is_close_up:
            self.is_close_up = is_close_up
            self.changed.emit()


class WeightPlaneView(PlotView):
    """A view over two weights of the selected model. Subclasses fill in `show_run`."""

    has_slice_options = True  # whether the user chooses the framing and the other weights

    def __init__(self, editor: EditController) -> None:
        super().__init__(session := editor.session)
        self.editor = editor
        self.choice = choice = session.findChild(WeightChoice) or WeightChoice(session)
        self.axes = [
            combo(f"Weight on the {name} axis", "Which weight to vary", partial(choice.set_term, n))
            for n, name in enumerate("xy")
        ]
        self.other_weights = combo(
            "Other weights",
            "Where the weights that are off the axes are fixed",
            choice.set_fixed_at,
        )
        self.other_weights.addItems([f"others {each}" for each in _FIXED_AT])
        self.close_up = self.switch(
            "close-up", "Close-up of the path", "Frame the path so far, without the optimum"
        )
        self.close_up.toggled.connect(choice.set_close_up)
        self.switches = {"close-up": self.close_up} if self.has_slice_options else {}
        self.view: tuple[Span, Span] | None = None  # as last fitted to the paths
        self.keeps_view = False  # once the user has moved it
        self._fitted_to: object = None
        self._drawn: object = None
        choice.changed.connect(self._choice_changed)
        session.setup_changed.connect(self._follow_setup)
        self._follow_setup()

    def lay_out_plot(self, plot: Part, *top: QWidget) -> None:
        """Lay out the view, with the choice of weights folded away behind a link."""
        x, y = (
            row(label(name, muted=True), box, wide=1, spacing=5)
            for name, box in zip("xy", self.axes, strict=True)
        )
        for box in (*self.axes, self.other_weights):
            box.setMinimumWidth(60)
        more = row(ModelChoice(self.session, "Landscape of"), self.other_weights, self.close_up)
        self._options = framed(column(row(x, y), more, spacing=4, margins=(8, 0, 0, 0)))
        self._fold = button("Axes", "Choose the class and the two weights", self._toggle, "link")
        self.lay_out([*top, self._fold], hidden_when_presenting(self._options), plot, tall=1)
        self._options.hide()
        self.close_up.setVisible(self.has_slice_options)

    def show_run(self, run: Snapshot | None) -> None:
        """Draw the run, or clear the plot if there is none to draw."""

    def show_setup(self) -> None:
        choice, names = self.choice, self.session.problem.term_names
        self._follow_setup()
        for box, term in zip(self.axes, choice.terms, strict=True):
            box.clear()
            box.addItems([f"θ{subscript(n)} {name}" for n, name in enumerate(names)])
            box.setCurrentIndex(term)
        self.other_weights.setCurrentIndex(choice.fixed_at)
        self.other_weights.setVisible(self.has_slice_options and self.n_other_weights > 0)

    def show_frame(self) -> None:
        problem, run = self.session.problem, self.session.snapshot
        if self.plotted != self._fitted_to:
            self._fitted_to, self.view, self.keeps_view = self.plotted, None, False
        if run is None and self.subject == self._drawn:
            return  # a new run is about to arrive, and clearing the plot would make it flicker
        self._drawn = run and self.subject
        if run is None or len(problem.term_names) < 2:
            run = None
            self.legend.show_entries([])
            self.explain("There is no landscape until there are two weights and a run.")
        self.show_run(run)

    def reset_view(self) -> None:
        """Undo zooming and panning, and fit the view to the paths again."""
        self._fitted_to = None
        self.refresh()

    @property
    def titles(self) -> list[str]:
        return [box.currentText() for box in self.axes]

    @property
    def plotted(self) -> object:
        """What the axes stand for, which stays the same when a row is edited."""
        return self.session.problem.terms, self.session.selection.score, self.choice.terms

    @property
    def subject(self) -> object:
        """What is plotted. A picture computed for another subject must not be shown."""
        return self.session.problem, self.session.selection.model, self._indices

    @property
    def n_other_weights(self) -> int:
        return self.session.problem.weights_per_model - 2

    @property
    def whose(self) -> str:
        """The words " for" and the selected class, if several classes have weights."""
        titles = self.session.problem.score_titles
        return f" for {shortened(titles[self.session.selection.score], 24)}" if titles[1:] else ""

    @property
    def is_fixed_at_optimum(self) -> bool:
        return self.choice.fixed_at == 1 and self.n_other_weights > 0 and self._optimum is not None

    def marks_of(self, run: Snapshot) -> RunMarkers:
        problem, selection = self.session.problem, self.session.selection
        model, weights, best = selection.model, list(self._indices), self._optimum
        return RunMarkers(
            run.path(model, weights),
            problem.classes.levels[problem.classes.positives[selection.score]],
            gradient_arrow(negative_gradient(run, model)[weights], problem.max_curvature),
            run.costs[model],
            None if best is None else best[weights],
        )

    def other_paths(self) -> list[WeightPath]:
        """The paths of comparable pinned and racing runs, and of this run beyond a rewind."""
        session, model, weights = self.session, self.session.selection.model, list(self._indices)
        paths = [
            WeightPath(pin.snapshot.path(model, weights), run_colour(pin.colour), pin.name)
            for pin in session.pins.comparable(lambda alike: alike.weights)
        ]
        if session.frame and (main := session.frame.main).furthest is not main.snapshot:
            paths.append(WeightPath(main.furthest.path(model, weights), faded(theme().text, 0.3)))
        return paths

    def slice_through(self, run: Snapshot, view: tuple[Span, Span]) -> WeightSlice:
        """The plane of the two plotted weights, with the others fixed where the user chose."""
        model, best = self.session.selection.model, self._optimum
        fixed = best if self.is_fixed_at_optimum and best is not None else run.weights_of(model)
        return WeightSlice.through(fixed, run.problem, model, self._indices, view)

    def fit_view(self, marks: RunMarkers, other_paths: list[WeightPath]) -> tuple[Span, Span]:
        """Fit `view` to the paths, and return it. It grows in jumps, when a path would leave it."""
        points: list[Matrix] = [marks.path]
        if not self.choice.is_close_up:
            points += [each.points for each in other_paths if not each.name]
            if marks.optimum is not None:
                points.append(marks.optimum[None])
            # Including a run that has diverged would shrink the other paths to a dot.
            furthest = 2.5 * np.abs(np.vstack(points)).max()
            points += [each.points for each in other_paths if np.abs(each.points).max() <= furthest]
        self.view = view_around(np.vstack(points), self.session.problem.max_curvature, self.view)
        return self.view

    def describe(self, marks: RunMarkers, n_rows: int, onto: str) -> str:
        """The caption of a cost computed from `n_rows`, whose path may be projected `onto`."""
        sentences = ["The cost over the model's two weights."]
        if self.n_other_weights:
            where = _FIXED_AT[self.is_fixed_at_optimum]
            sentences = [f"The cost{self.whose}, with {self.others} fixed {where}."]
            projected = "path is" if marks.optimum is None else "path and optimum are"
            sentences.append(f"The {projected} projected onto {onto}.")
        optimum = self.session.optimum
        if optimum and optimum.separable[self.session.selection.model]:
            sentences.append("It has no minimum.")
        return " ".join(sentences) + self.describe_sample(n_rows)

    def describe_sample(self, n_rows: int) -> str:
        is_sample = 0 < n_rows < self.session.problem.train.n_rows
        return f" It is from a sample of {counted(n_rows, 'row')}." if is_sample else ""

    @property
    def others(self) -> str:
        """The words for the weights that are off the axes."""
        count = self.n_other_weights
        return "the third weight" if count == 1 else f"{count:,} other weights"

    @property
    def _indices(self) -> tuple[int, int]:
        """The indices of the two plotted weights among all of the model's weights."""
        problem, (x, y) = self.session.problem, self.choice.terms
        first = self.session.selection.score * len(problem.term_names) * problem.family.is_joint
        return first + x, first + y

    @property
    def _optimum(self) -> Vector | None:
        optimum = self.session.optimum
        return optimum.weights_of(self.session.selection.model) if optimum else None

    def _follow_setup(self) -> None:
        """Update the choice and the check box, even while hidden, since scenes read and set it."""
        self.choice.follow(self.session.plane)
        self.close_up.setChecked(self.choice.is_close_up)

    def _choice_changed(self) -> None:
        self._follow_setup()
        self._fitted_to = None
        self.invalidate()

    def _toggle(self) -> None:
        self._options.setVisible(self._options.isHidden())
        self._fold.setText("Axes" if self._options.isHidden() else "Done")
