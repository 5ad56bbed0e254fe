"""The Landscape tab: which slice of the cost to show, and what to say of it."""

from functools import partial

import numpy as np

from logreg_core.analysis.landscape import (
    Landscape,
    WeightSlice,
    compute_landscape,
    first_terms,
    gradient_arrow,
    negative_gradient,
    view_around,
)
from logreg_core.analysis.plane import Span
from logreg_core.analysis.wording import subscript
from logreg_core.arrays import Matrix, Vector
from logreg_core.messages import counted, shortened
from logreg_core.training.snapshot import Snapshot

from ..background import LatestResult
from ..layouts import hidden_when_presenting, row
from ..markers import ghost_colour
from ..state.hand import EditController
from ..text import label
from ..theme import theme
from ..widgets import button, combo
from .drawing import faded
from .landscape_plot import LandscapePlot, RunMarkers, WeightPath
from .legend import LegendEntry
from .model_choice import ModelChoice
from .plot_view import PlotView

_HELD_AT = ("at this step", "at the optimum")


class LandscapeView(PlotView):
    def __init__(self, editor: EditController) -> None:
        super().__init__(session := editor.session)
        self.editor, self.plot = editor, LandscapePlot()
        self.axes = [
            combo(f"Weight on the {name} axis", "Which weight to vary", partial(self._choose, n))
            for n, name in enumerate("xy")
        ]
        self.other_weights = combo(
            "Other weights", "Where the weights that are off the axes are held", self.reframe
        )
        self.other_weights.addItems([f"others {each}" for each in _HELD_AT])
        self.other_weights.setMinimumContentsLength(15)
        self.close_up = self.switch(
            "close-up", "Close-up of the path", "Frame the path so far, without the optimum"
        )
        self.close_up.clicked.connect(self.reframe)
        self.whole = button("Show all", "Undo zooming and panning", self.reframe, "link")
        self._terms = (0, 0)
        self._term_names: tuple[str, ...] = ()
        self._framed: tuple[object, tuple[Span, Span]] | None = None
        self._size = self.plot.box.size()
        self._was_scaled = True
        self._clicked: Matrix | None = None
        self._is_moved = False  # by the user, whose view then stays
        self._landscapes: LatestResult[WeightSlice, Landscape] = LatestResult(
            session.jobs,
            lambda cut, on_progress: compute_landscape(cut, lambda: on_progress(0)),
            self.refresh,
        )
        x, y = (
            row(label(name, muted=True), box, wide=1, spacing=5)
            for name, box in zip("xy", self.axes, strict=True)
        )
        choices = hidden_when_presenting(
            row(ModelChoice(session, "Landscape of"), x, y, margins=(8, 0, 0, 0))
        )
        for box in (*self.axes, self.other_weights):
            box.setMinimumWidth(60)
        self.lay_out([self.whole, self.close_up, self.other_weights], choices, self.plot, tall=1)
        self.plot.clicked.connect(self._start_at)
        self.plot.double_clicked.connect(self._show_all_instead)
        self.plot.moved.connect(self._moved)
        self.plot.whole_wanted.connect(self.reframe)
        self.plot.box.sigResized.connect(self.refresh)

    def show_setup(self) -> None:
        problem = self.session.prepared.problem
        if problem.term_names != self._term_names:
            self._term_names = problem.term_names
            self._terms = first_terms(self.session.prepared.plane)
        if problem.scaled != self._was_scaled:  # a zigzag is tiny beside the way to the optimum
            self._was_scaled = problem.scaled
            self.close_up.setChecked(not problem.scaled)
        for box, term in zip(self.axes, self._terms, strict=True):
            box.clear()
            box.addItems([f"θ{subscript(n)} {name}" for n, name in enumerate(problem.term_names)])
            box.setCurrentIndex(term)
        self.other_weights.setVisible(self._others > 0)
        unit = "standardised" if problem.scaled else "unscaled"
        titles = [f"{shortened(box.currentText(), 40)} ({unit})" for box in self.axes]
        self.plot.set_titles(*titles)
        self.plot.show_landscape(None)

    def show_frame(self) -> None:
        session, plot = self.session, self.plot
        self.whole.setVisible(self._is_moved)
        if session.frame is None or len(self._term_names) < 2:
            plot.show_landscape(None)
            plot.show_marks(None, [])
            self.explain("There is no landscape until there are two weights and a run.")
            return
        main, problem, model = session.frame.main, session.prepared.problem, session.selection.model
        run, weights, best = main.snapshot, list(self._weights), self._optimum
        other_paths = [
            WeightPath(
                pin.progress.snapshot.path(model, weights), ghost_colour(pin.colour), pin.name
            )
            for pin in session.pins.ghosts(lambda alike: alike.weights)
        ]
        if main.furthest is not run:
            other_paths.append(
                WeightPath(main.furthest.path(model, weights), faded(theme().text, 0.3))
            )
        level = problem.classes.levels[problem.classes.positives[session.selection.score]]
        marks = RunMarkers(
            run.path(model, weights),
            level,
            gradient_arrow(negative_gradient(run, model)[weights], problem.max_curvature),
            run.costs[model],
            None if best is None else best[weights],
        )
        self._frame(marks, other_paths)
        plot.show_marks(marks, other_paths)
        cut = self._cut(run)
        plot.show_landscape(self._landscapes.result((problem, model, self._weights), cut))
        self._explain(marks)

    @property
    def _others(self) -> int:
        return self.session.prepared.problem.weights_per_model - 2

    @property
    def _weights(self) -> tuple[int, int]:
        """The two, by their places among all of the model's."""
        first = (
            self.session.selection.score
            * len(self._term_names)
            * self.session.prepared.problem.softmax
        )
        return first + self._terms[0], first + self._terms[1]

    @property
    def _optimum(self) -> Vector | None:
        optimum = self.session.optimum_task.optimum
        return optimum.weights_of(self.session.selection.model) if optimum else None

    @property
    def _holds_at_optimum(self) -> bool:
        return self.other_weights.currentIndex() == 1 and self._optimum is not None

    def _cut(self, run: Snapshot) -> WeightSlice:
        model, best = self.session.selection.model, self._optimum
        held = best if self._holds_at_optimum and best is not None else run.weights_of(model)
        return WeightSlice.through(held, run.problem, model, self._weights, self.plot.spans)

    def _frame(self, marks: RunMarkers, other_paths: list[WeightPath]) -> None:
        """The view grows in jumps, when a path would leave it."""
        problem, box = self.session.prepared.problem, self.plot.box
        subject = problem.terms, self.session.selection.score, self._terms
        if self._framed and self._framed[0] != subject:
            self._framed, self._is_moved = None, False
        if self._is_moved:
            return
        points: list[Matrix] = [marks.path]
        if not self.close_up.isChecked():
            points += [other_path.points for other_path in other_paths if not other_path.name]
            points += [] if marks.optimum is None else [marks.optimum[None]]
            # A rival that has shot off would shrink all else to a dot.
            furthest = 2.5 * np.abs(np.vstack(points)).max()
            points += [each.points for each in other_paths if np.abs(each.points).max() <= furthest]
        view = view_around(
            np.vstack(points), problem.max_curvature, self._framed[1] if self._framed else None
        )
        if self._framed is None or view != self._framed[1] or self._size != box.size():
            self._framed, self._size = (subject, view), box.size()
            box.setRange(xRange=view[0], yRange=view[1], padding=0)

    def _explain(self, marks: RunMarkers) -> None:
        entries = [
            LegendEntry("start", marks.level, "hollow"),
            LegendEntry("now", marks.level, "solid"),
        ]
        entries += [LegendEntry("−∇J", 0, "arrow")]
        entries += [] if marks.optimum is None else [LegendEntry("optimum", 0, "cross")]
        self.legend.show_entries(entries)
        sentences = ["The cost over the model's two weights."]
        if others := self._others:
            which = "the third weight" if others == 1 else f"{others:,} other weights"
            where = _HELD_AT[self._holds_at_optimum]
            sentences = [
                f"The cost with {which} held {where}; the marks are shadows on that slice."
            ]
        optimum, landscape = self.session.optimum_task.optimum, self.plot.landscape
        if optimum and optimum.separable[self.session.selection.model]:
            sentences.append("It has no bottom.")
        if landscape and landscape.n_rows < landscape.cut.problem.train.n_rows:
            sentences.append(f"Contours are from a sample of {counted(landscape.n_rows, 'row')}.")
        self.explain(" ".join(sentences), "Click a start.")

    def _choose(self, axis: int, term: int) -> None:
        terms = list(self._terms)
        if term == terms[1 - axis]:
            terms[1 - axis] = terms[axis]
        terms[axis] = term
        self._terms = terms[0], terms[1]
        self.show_setup()
        self.show_frame()

    def _start_at(self, x: float, y: float) -> None:
        if frame := self.session.frame:
            theta = self._cut(frame.main.snapshot).start_at(frame.main.snapshot, x, y)
            self._is_moved |= self.close_up.isChecked()  # or it would close in on the one point
            self._clicked = theta
            self.editor.set_weights(theta)

    def _show_all_instead(self) -> None:
        """The first click of the two has been taken for a new start."""
        if self._clicked is not None and self.session.prepared.setup.start is self._clicked:
            self.editor.undo()
        self.reframe()

    def _moved(self) -> None:
        self._is_moved = True
        self.refresh()

    def reframe(self, *_: object) -> None:
        self._framed, self._is_moved = None, False
        self.refresh()
