"""The Landscape tab: which slice of the cost to show, and what to say of it."""

from functools import partial

import numpy as np

from logreg_core.analysis.landscape import (
    Cut,
    Landscape,
    downhill,
    first_terms,
    gradient_arrow,
    survey,
    view_around,
)
from logreg_core.analysis.plane import Span
from logreg_core.analysis.wording import subscript
from logreg_core.arrays import Matrix, Vector
from logreg_core.messages import counted, shortened
from logreg_core.training.snapshot import Snapshot

from ..background import Trailing
from ..layouts import aside, row
from ..markers import ghost_colour
from ..state.hand import Hand
from ..text import label
from ..theme import theme
from ..widgets import button, combo
from .drawing import faded
from .landscape_plot import LandscapePlot, Marks, Trail
from .legend import Entry
from .model_choice import ModelChoice
from .plot_view import PlotView

_HELD_AT = ("at this step", "at the optimum")


class LandscapeView(PlotView):
    def __init__(self, hand: Hand) -> None:
        super().__init__(lab := hand.lab)
        self.hand, self.plot = hand, LandscapePlot()
        self.axes = [
            combo(f"Weight on the {name} axis", "Which weight to vary", partial(self._choose, n))
            for n, name in enumerate("xy")
        ]
        self.held = combo(
            "Other weights", "Where the weights that are off the axes are held", self.reframe
        )
        self.held.addItems([f"others {each}" for each in _HELD_AT])
        self.held.setMinimumContentsLength(15)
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
        self._surveys: Trailing[Cut, Landscape] = Trailing(
            lab.background, lambda cut, report: survey(cut, lambda: report(0)), self.refresh
        )
        x, y = (
            row(label(name, muted=True), box, wide=1, spacing=5)
            for name, box in zip("xy", self.axes, strict=True)
        )
        choices = aside(row(ModelChoice(lab, "Landscape of"), x, y, margins=(8, 0, 0, 0)))
        for box in (*self.axes, self.held):
            box.setMinimumWidth(60)
        self.lay_out([self.whole, self.close_up, self.held], choices, self.plot, tall=1)
        self.plot.clicked.connect(self._start_at)
        self.plot.double_clicked.connect(self._show_all_instead)
        self.plot.moved.connect(self._moved)
        self.plot.whole_wanted.connect(self.reframe)
        self.plot.box.sigResized.connect(self.refresh)

    def show_scene(self) -> None:
        problem = self.lab.scene.problem
        if problem.term_names != self._term_names:
            self._term_names = problem.term_names
            self._terms = first_terms(self.lab.scene.plane)
        if problem.scaled != self._was_scaled:  # a zigzag is tiny beside the way to the optimum
            self._was_scaled = problem.scaled
            self.close_up.setChecked(not problem.scaled)
        for box, term in zip(self.axes, self._terms, strict=True):
            box.clear()
            box.addItems([f"θ{subscript(n)} {name}" for n, name in enumerate(problem.term_names)])
            box.setCurrentIndex(term)
        self.held.setVisible(self._others > 0)
        unit = "standardised" if problem.scaled else "unscaled"
        titles = [f"{shortened(box.currentText(), 40)} ({unit})" for box in self.axes]
        self.plot.set_titles(*titles)
        self.plot.show_landscape(None)

    def show_frame(self) -> None:
        lab, plot = self.lab, self.plot
        self.whole.setVisible(self._is_moved)
        if lab.frame is None or len(self._term_names) < 2:
            plot.show_landscape(None)
            plot.show_marks(None, [])
            self.explain("There is no landscape until there are two weights and a run.")
            return
        lead, problem, model = lab.frame.lead, lab.scene.problem, lab.focus.model
        run, weights, best = lead.snapshot, list(self._weights), self._optimum
        trails = [
            Trail(pin.progress.snapshot.path(model, weights), ghost_colour(pin.colour), pin.name)
            for pin in lab.pins.ghosts(lambda alike: alike.weights)
        ]
        if lead.whole is not run:
            trails.append(Trail(lead.whole.path(model, weights), faded(theme().text, 0.3)))
        level = problem.classes.levels[problem.classes.positives[lab.focus.score]]
        marks = Marks(
            run.path(model, weights),
            level,
            gradient_arrow(downhill(run, model)[weights], problem.curvature),
            run.costs[model],
            None if best is None else best[weights],
        )
        self._frame(marks, trails)
        plot.show_marks(marks, trails)
        cut = self._cut(run)
        plot.show_landscape(self._surveys.result((problem, model, self._weights), cut))
        self._explain(marks)

    @property
    def _others(self) -> int:
        return self.lab.scene.problem.weights_per_model - 2

    @property
    def _weights(self) -> tuple[int, int]:
        """The two, by their places among all of the model's."""
        first = self.lab.focus.score * len(self._term_names) * self.lab.scene.problem.softmax
        return first + self._terms[0], first + self._terms[1]

    @property
    def _optimum(self) -> Vector | None:
        optimum = self.lab.answers.optimum
        return optimum.weights_of(self.lab.focus.model) if optimum else None

    @property
    def _holds_at_optimum(self) -> bool:
        return self.held.currentIndex() == 1 and self._optimum is not None

    def _cut(self, run: Snapshot) -> Cut:
        model, best = self.lab.focus.model, self._optimum
        held = best if self._holds_at_optimum and best is not None else run.weights_of(model)
        return Cut.through(held, run.problem, model, self._weights, self.plot.spans)

    def _frame(self, marks: Marks, trails: list[Trail]) -> None:
        """The view grows in jumps, when a path would leave it."""
        problem, box = self.lab.scene.problem, self.plot.box
        subject = problem.terms, self.lab.focus.score, self._terms
        if self._framed and self._framed[0] != subject:
            self._framed, self._is_moved = None, False
        if self._is_moved:
            return
        points: list[Matrix] = [marks.path]
        if not self.close_up.isChecked():
            points += [trail.points for trail in trails if not trail.name]
            points += [] if marks.optimum is None else [marks.optimum[None]]
            # A rival that has shot off would shrink all else to a dot.
            furthest = 2.5 * np.abs(np.vstack(points)).max()
            points += [each.points for each in trails if np.abs(each.points).max() <= furthest]
        view = view_around(
            np.vstack(points), problem.curvature, self._framed[1] if self._framed else None
        )
        if self._framed is None or view != self._framed[1] or self._size != box.size():
            self._framed, self._size = (subject, view), box.size()
            box.setRange(xRange=view[0], yRange=view[1], padding=0)

    def _explain(self, marks: Marks) -> None:
        entries = [Entry("start", marks.level, "hollow"), Entry("now", marks.level, "solid")]
        entries += [Entry("−∇J", 0, "arrow")]
        entries += [] if marks.optimum is None else [Entry("optimum", 0, "cross")]
        self.legend.show_entries(entries)
        sentences = ["The cost over the model's two weights."]
        if others := self._others:
            which = "the third weight" if others == 1 else f"{others:,} other weights"
            where = _HELD_AT[self._holds_at_optimum]
            sentences = [
                f"The cost with {which} held {where}; the marks are shadows on that slice."
            ]
        optimum, landscape = self.lab.answers.optimum, self.plot.landscape
        if optimum and optimum.separable[self.lab.focus.model]:
            sentences.append("It has no bottom.")
        if landscape and landscape.rows < landscape.cut.problem.train.rows:
            sentences.append(f"Contours are from a sample of {counted(landscape.rows, 'row')}.")
        self.explain(" ".join(sentences), "Click a start.")

    def _choose(self, axis: int, term: int) -> None:
        terms = list(self._terms)
        if term == terms[1 - axis]:
            terms[1 - axis] = terms[axis]
        terms[axis] = term
        self._terms = terms[0], terms[1]
        self.show_scene()
        self.show_frame()

    def _start_at(self, x: float, y: float) -> None:
        if frame := self.lab.frame:
            theta = self._cut(frame.lead.snapshot).start_at(frame.lead.snapshot, x, y)
            self._is_moved |= self.close_up.isChecked()  # or it would close in on the one point
            self._clicked = theta
            self.hand.set_weights(theta)

    def _show_all_instead(self) -> None:
        """The first click of the two has been taken for a new start."""
        if self._clicked is not None and self.lab.scene.setup.start is self._clicked:
            self.hand.undo()
        self.reframe()

    def _moved(self) -> None:
        self._is_moved = True
        self.refresh()

    def reframe(self, *_: object) -> None:
        self._framed, self._is_moved = None, False
        self.refresh()
