"""The Sigmoid tab: every row on the S-curve, and below that on its loss curve."""

from logreg_core.analysis.model import Model
from logreg_core.analysis.scores import MOST_SINGLE_ROWS, Scores, scores_of
from logreg_core.analysis.ticks import round_up

from ..background import Trailing
from ..layouts import column
from ..state.lab import Lab
from .legend import class_entries
from .model_choice import ModelChoice
from .plot_view import PlotView
from .sigmoid_plots import MOST_STEMS, LossPlot, SigmoidPlot

_QUICK_CELLS = 300_000


class SigmoidView(PlotView):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.curve, self.loss = SigmoidPlot(lab.focus), LossPlot(lab.focus)
        self._scores: Trailing[tuple[Model, int], Scores] = Trailing(
            lab.background, lambda request, _: scores_of(*request), self.refresh
        )
        plots = column(self.curve, self.loss, spacing=0)
        plots.setStretch(0, 3)
        plots.setStretch(1, 2)
        self.lay_out([ModelChoice(lab, "Sigmoid of")], plots)

    def show_scene(self) -> None:
        problem = self.lab.scene.problem
        self.legend.show_entries(class_entries(problem, with_rings=False))
        self.curve.set_titles("", "h = σ(z)")
        self.loss.set_titles("log-odds z" if problem.softmax else "score z = θ·x", "loss")
        marks = "Lines show its error, h − y."
        if len(problem.rows) > MOST_STEMS:
            marks = "Bars count the rows of each y."
        if len(problem.rows) > MOST_SINGLE_ROWS:
            marks += " A marker stands for many."
        softmax = " z is against all other classes." * problem.softmax
        self.explain(f"Each row at its z, with its probability and its loss. {marks}{softmax}")

    def show_frame(self) -> None:
        frame, problem, score = self.lab.frame, self.lab.scene.problem, self.lab.focus.score
        scores, reach, worst = None, 6.0, 0.0
        if frame:
            quick = problem.train.x.size * len(problem.classes.positives) < _QUICK_CELLS
            scores = self._scores.result(
                (problem, score), (frame.lead.evaluation.model, score), quick
            )
        if scores:
            reach, worst = scores.reach, scores.worst_loss
        top = max(4, round_up(1.1 * worst + 1))
        self.curve.show_scores(scores, 1.06 * reach, (-0.05, 1.05))
        self.loss.show_scores(scores, 1.06 * reach, (-0.05 * top, 1.07 * top))
