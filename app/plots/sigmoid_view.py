"""The Sigmoid tab: every row on the S-curve, and below that on its loss curve."""

from logreg_core.analysis.model import Model
from logreg_core.analysis.scores import MOST_SINGLE_ROWS, ScoreDistribution, score_distribution
from logreg_core.analysis.ticks import round_up

from ..background import LatestResult
from ..layouts import column
from ..state.lab import Session
from .legend import class_entries
from .model_choice import ModelChoice
from .plot_view import PlotView
from .sigmoid_plots import MOST_STEMS, LossPlot, SigmoidPlot

_QUICK_CELLS = 300_000


class SigmoidView(PlotView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.curve, self.loss = SigmoidPlot(session.selection), LossPlot(session.selection)
        self._scores: LatestResult[tuple[Model, int], ScoreDistribution] = LatestResult(
            session.jobs, lambda request, _: score_distribution(*request), self.refresh
        )
        plots = column(self.curve, self.loss, spacing=0)
        plots.setStretch(0, 3)
        plots.setStretch(1, 2)
        self.lay_out([ModelChoice(session, "Sigmoid of")], plots)

    def show_setup(self) -> None:
        problem = self.session.prepared.problem
        self.legend.show_entries(class_entries(problem, with_rings=False))
        self.curve.set_titles("", "h = σ(z)")
        self.loss.set_titles("log-odds z" if problem.softmax else "score z = θ·x", "loss")
        marks = "Lines show its error, h − y."
        if len(problem.table_rows) > MOST_STEMS:
            marks = "Bars count the rows of each y."
        if len(problem.table_rows) > MOST_SINGLE_ROWS:
            marks += " A marker stands for many."
        softmax = " z is against all other classes." * problem.softmax
        self.explain(f"Each row at its z, with its probability and its loss. {marks}{softmax}")

    def show_frame(self) -> None:
        frame, problem, score = (
            self.session.frame,
            self.session.prepared.problem,
            self.session.selection.score,
        )
        scores, reach, worst = None, 6.0, 0.0
        if frame:
            quick = problem.train.x.size * len(problem.classes.positives) < _QUICK_CELLS
            scores = self._scores.result(
                (problem, score), (frame.main.evaluation.model, score), quick
            )
        if scores:
            reach, worst = scores.limit, scores.worst_loss
        top = max(4, round_up(1.1 * worst + 1))
        self.curve.show_scores(scores, 1.06 * reach, (-0.05, 1.05))
        self.loss.show_scores(scores, 1.06 * reach, (-0.05 * top, 1.07 * top))
