"""The views that judge the model: Performance, Diagnostics, Penalty path and Compare."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import short_number
from logreg_core.model import PathValidation, cheapest_threshold
from logreg_core.plotting import Chart, compared_forest_plot, influence_chart, path_validation_chart
from logreg_core.project import KeptModel
from logreg_core.reports import (
    Cells,
    Explanation,
    ModelComparison,
    PerformanceCharts,
    about_performance,
    compare_models,
    cost_of_errors,
    describe_model,
    performance_charts,
)
from logreg_core.settings import parse_positive
from logreg_core.training import Penalty

from ...controls.settings import NumberSetting
from ...state.explain import Explainer, reporting
from ...widgets.basic import NumberEdit, accessible, button, combo, label
from ...widgets.charts import ChartView
from ...widgets.layouts import clear_layout, column, framed, hidden_when_presenting, row
from ...widgets.tables import FittedTable
from ...widgets.theme import theme
from .page import ExplainView, show_text

_INFLUENTIAL_ROWS = 5
_PENALTIES: dict[Penalty, str] = {"l1": "L1 (lasso)", "l2": "L2 (ridge)"}
_CURRENT = "This model"


class PerformanceView(ExplainView):
    """Held-out predictions: scores under a threshold, errors and their costs, and three curves."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(explainer)
        self._best = 0.5
        self.about, self.advice = label(muted=True, wrap=True), label(wrap=True)
        self.scores, self.confusion = (
            ChartView("Scores of each class", True),
            ChartView("Confusion matrix chart"),
        )
        self.scores.dragged.connect(self._drag_threshold)
        self.curves = [
            ChartView(name) for name in ("ROC curve", "Precision-recall curve", "Calibration")
        ]
        self.rates = [(label(muted=True), label(name="heading")) for _ in range(5)]
        grid = QGridLayout()
        for n, (name, figure) in enumerate(self.rates):
            grid.addWidget(name, n, 0)
            grid.addWidget(figure, n, 1, Qt.AlignmentFlag.AlignRight)
        self.costs = [
            accessible(
                NumberEdit("10,000"), f"Cost of a {name}", f"What one {meaning} costs, in any unit"
            )
            for name, meaning in (("miss", "false negative"), ("false alarm", "false positive"))
        ]
        for n, edit in enumerate(self.costs):
            edit.typed.connect(partial(self._set_cost, n))
        self.use_best = button(
            "Use the best threshold", "Set the threshold to the cheapest", self._use_best
        )
        controls = row(
            NumberSetting(self.session, "threshold"),
            label("   Cost of a miss"),
            self.costs[0],
            label("of a false alarm"),
            self.costs[1],
            self.use_best,
            None,
        )
        self._costing = framed(column(hidden_when_presenting(controls), self.advice))
        rates = framed(column(None, grid, None))
        top = row(self.scores, self.confusion, rates, spacing=22)
        top.setStretch(0, 7)
        top.setStretch(1, 4)
        self._top, bottom = top, row(*self.curves, spacing=22)
        self.lay_out(
            self.about,
            top,
            self._costing,
            framed(column(), "rule"),
            bottom,
            stretches=(0, 10, 0, 0, 13),
        )
        widgets = self.about, self.scores, self.confusion, rates, *self.curves
        self._charts = self.section("Cross-validating", widgets, self._show)

    def show_setup(self) -> None:
        n_classes = len(self.session.problem.classes.names)
        self._costing.setVisible(n_classes == 2)
        self._top.setStretch(1, 4 if n_classes < 5 else 9)
        self.scores.set_draggable(n_classes == 2)
        for edit, cost in zip(self.costs, self.session.setup.explain.costs, strict=True):
            edit.show_text(short_number(cost))

    def request(self) -> None:
        self.compute(self._charts, self._work)

    @staticmethod
    def _work(explanation: Explanation) -> tuple[PerformanceCharts, str, str, float]:
        charts, scored = performance_charts(explanation), explanation.analysis.held_out
        about = about_performance(explanation)
        if len(scored.classes.names) > 2:
            return charts, about, "", 0.5
        best = cheapest_threshold(scored, *explanation.options.costs)
        about += " Drag the threshold."
        return charts, about, cost_of_errors(explanation, scored), best

    def _show(self, found: tuple[PerformanceCharts, str, str, float]) -> None:
        charts, about, advice, self._best = found
        self.about.setText(about)
        self.advice.setText(advice)
        self.use_best.setEnabled(self._best != self.session.settings.threshold)
        shown: list[Chart] = [charts.scores, charts.confusion, *charts.curves]
        for view, chart in zip((self.scores, self.confusion, *self.curves), shown, strict=True):
            view.show_chart(chart)
        for labels, texts in zip(self.rates, charts.rates, strict=True):
            for each, text in zip(labels, texts, strict=True):
                each.setText(text)

    def _drag_threshold(self, position: float) -> None:
        threshold = min(max(round(position, 2), 0.01), 0.99)
        if threshold != self.session.settings.threshold:
            self.session.set(threshold=threshold)

    def _use_best(self) -> None:
        self.session.set(threshold=self._best)

    def _set_cost(self, which: int, text: str) -> None:
        with self.session.reporting_errors():
            costs = list(self.session.setup.explain.costs)
            costs[which] = parse_positive(text, "A cost")
            self.session.change(lambda setup: setup.with_explain(costs=tuple(costs)))


class DiagnosticsView(ExplainView):
    """Residuals against leverage, the most influential rows, and the fit without a chosen one."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(explainer)
        self._listed: list[int] = []
        self.plot, self.without = (
            ChartView("Residual against leverage"),
            ChartView("Fit without the row"),
        )
        self.plot.clicked.connect(self._select)
        self.table = accessible(
            FittedTable(1), "Most influential rows", "Click a row to see the fit without it"
        )
        self.table.setSelectionMode(FittedTable.SelectionMode.SingleSelection)
        self.table.setSelectionBehavior(FittedTable.SelectionBehavior.SelectRows)
        for signal in (self.table.clicked, self.table.activated):
            signal.connect(self._select_listed)
        self.about, self.values = label(muted=True, wrap=True), label(wrap=True)
        show_in_data = partial(self.session.show_workspace, "data")
        self._find = button("Show in Data", "Find this row among the rows", show_in_data, "link")
        listing = framed(column(label("Most influential rows", "heading"), self.table))
        found = framed(
            column(
                row(self.values, hidden_when_presenting(self._find), wide=0), self.without, tall=1
            )
        )
        side = column(listing, found, spacing=12, tall=1)
        both = row(self.plot, side, spacing=24)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        self.lay_out(self.about, both, stretches=(0, 1))
        self._influence = self.section(
            "Measuring influence", (self.about, self.plot, listing, found), self._show
        )
        self._refit = self.section(
            "Fitting without the row", (self.without, self.values, self._find), self._show_refit
        )
        self.session.selection.rows_changed.connect(self.refresh)

    def request(self) -> None:
        rows = self.session.selection.rows
        chosen = int(rows[0]) if len(rows) else None
        self.compute(self._influence, partial(self._of_influence, chosen), chosen)
        self.compute(self._refit, partial(self._of_refit, chosen), chosen)

    @staticmethod
    def _of_influence(
        chosen: int | None, explanation: Explanation
    ) -> tuple[str, Chart, Cells, list[int]]:
        influence, problem = explanation.pair.influence, explanation.pair.problem
        about = (
            "A row sways the fit if it is both badly predicted (a large residual) and unusual "
            "(high leverage)."
        )
        if explanation.pair.problem is not explanation.problem:
            about += f" This is the two-class model of {explanation.outcome}."
        about += "" if problem.counts is None else " Each figure is for one case of the row."
        listed = problem.table_rows[influence.most_influential(_INFLUENTIAL_ROWS)].tolist()
        return (
            about,
            influence_chart(influence, problem, chosen),
            explanation.influence_table(_INFLUENTIAL_ROWS),
            listed,
        )

    def _show(self, found: tuple[str, Chart, Cells, list[int]]) -> None:
        about, chart, table, self._listed = found
        self.about.setText(about)
        self.plot.show_chart(chart)
        self.table.show_table(table)
        self.table.clearSelection()
        for chosen in set(self.session.selection.rows[:1].tolist()) & set(self._listed):
            self.table.selectRow(self._listed.index(chosen))

    @staticmethod
    def _of_refit(chosen: int | None, explanation: Explanation) -> tuple[str, Chart]:
        problem = explanation.pair.problem
        if chosen is None or not 0 <= problem.positions[chosen] < problem.train.n_rows:
            raise InputError("Click a circle or a row, to see the fit without it.")
        title = "Odds ratios" if problem is explanation.problem else "The two-class model"
        fits, about = explanation.with_and_without(chosen), explanation.describe_row(chosen)
        before, after = (sum(not each.remark for each in ratios) for ratios in fits.values())
        if after < before:
            about += " Without it, some terms are separated or collinear, and have no estimate."
        return about, compared_forest_plot(f"{title}, with and without it", fits, is_brief=True)

    def _show_refit(self, found: tuple[str, Chart]) -> None:
        self.values.setText(found[0])
        self.without.show_chart(found[1])

    def _select(self, table_row: int) -> None:
        self.session.selection.select(np.array([table_row]))

    def _select_listed(self, index: QModelIndex) -> None:
        self._select(self._listed[index.row()])


class PathView(ExplainView):
    """The coefficients and the cross-validated log loss against λ, which can be dragged."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(explainer)
        self._validation: PathValidation | None = None
        self.presented: ChartView | None = None  # the one chart that a scene shows on its own
        self._validated: object = None  # the model and penalty that it is of
        self.kind = combo("Path of", "Which penalty to vary", self._choose_kind)
        self.kind.addItems(list(_PENALTIES.values()))
        self.kind.setMinimumContentsLength(10)
        self.current = label(wrap=True)
        best = button(
            "Use the best λ", "The lowest cross-validated log loss", lambda: self._use("best")
        )
        tip = "The simplest model within one standard error of the best"
        simplest = button(
            "Use the one-standard-error λ", tip, lambda: self._use("one_standard_error")
        )
        choices = framed(row(best, simplest))
        self.path, self.losses = (
            ChartView("Coefficient path", True),
            ChartView("Cross-validated log loss", True),
        )
        for each in (self.path, self.losses):
            each.dragged.connect(self._drag)
        self._frames = {each: framed(column(each)) for each in (self.path, self.losses)}
        caution = (
            "Drag the line to set λ. A score at a λ that was chosen from this plot is "
            "optimistic, because the same rows both chose λ and scored it."
        )
        top = row(
            hidden_when_presenting(self.kind),
            hidden_when_presenting(self.current),
            hidden_when_presenting(choices),
            spacing=14,
            wide=1,
        )
        self.lay_out(
            top,
            *self._frames.values(),
            hidden_when_presenting(label(caution, muted=True, wrap=True)),
            stretches=(0, 6, 5, 0),
        )
        self._path = self.section("Solving the penalty path", (self.path,), self.path.show_chart)
        self._losses = self.section(
            "Cross-validating the penalty path", (self.losses, choices), self._show_losses
        )

    @property
    def penalty(self) -> Penalty:
        return list(_PENALTIES)[self.kind.currentIndex()]

    def show_setup(self) -> None:
        settings, only = self.session.settings, self.presented if theme().is_presenting else None
        for chart, frame in self._frames.items():
            frame.setVisible(only in (None, chart))
        if bool(settings.l1) != bool(settings.l2):
            self.kind.setCurrentIndex(0 if settings.l1 else 1)

    def request(self) -> None:
        penalty, setup = self.penalty, self.explainer.unpenalised
        current, key = getattr(self.session.settings, penalty), (setup.model_key, penalty)
        self.current.setText(
            f"λ = {current:.3g}" if current else f"The model has no {penalty.upper()} penalty now."
        )
        validation = self._validation if self._validated == key else None

        def of_losses(explanation: Explanation) -> tuple[object, PathValidation, Chart]:
            found = explanation.analysis.path_validation(penalty)
            return key, found, path_validation_chart(found, current)

        self.compute(
            self._path,
            lambda e: e.path_chart(penalty, current, validation),
            penalty,
            current,
            validation is None,
            setup=setup,
        )
        self.compute(self._losses, of_losses, penalty, current, setup=setup)

    def _show_losses(self, found: tuple[object, PathValidation, Chart]) -> None:
        self._validated, self._validation, chart = found
        self.losses.show_chart(chart)
        self.refresh()  # so that the path marks the two choices too

    def _choose_kind(self, _: int) -> None:
        if self.session.problem.penalised:
            self._set(0)
        self.refresh()

    def _drag(self, position: float) -> None:
        self._set(float(f"{math.exp(position):.2g}"))

    def _use(self, choice: str) -> None:
        if validation := self._validation:
            self._set(float(validation.lambdas[getattr(validation, choice)]))

    def _set(self, strength: float) -> None:
        values = {"l1": 0.0, "l2": 0.0, self.penalty: strength}
        if any(getattr(self.session.settings, name) != value for name, value in values.items()):
            self.session.set(**values)


class CompareView(ExplainView):
    """The kept models beside the current one."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(explainer)
        self._listed: object = None
        self.keep = button(
            "Keep this model", "Keep it, to compare later models with", explainer.keep, "primary"
        )
        self.hint, self.remarks = label(muted=True, wrap=True), label(muted=True, wrap=True)
        self._models = column(spacing=1)
        self.table = accessible(
            FittedTable(1), "Models", "Lower AIC and log loss are better, and a higher AUC"
        )
        self.forest, self.roc = (
            ChartView("Odds ratios of each model"),
            ChartView("ROC curve of each model"),
        )
        self.roc.setMaximumHeight(380)
        charts = row(self.forest, column(self.roc, None, tall=0), spacing=24, margins=(0, 6, 0, 0))
        charts.setStretch(0, 5)
        charts.setStretch(1, 3)
        charts.itemAt(1).layout().setStretch(0, 1000)  # type: ignore[union-attr]
        top = hidden_when_presenting(row(self.keep, self.hint, spacing=14, wide=1))
        self.lay_out(top, self._models, self.table, self.remarks, charts, stretches=(0, 0, 0, 0, 1))
        self._compared = self.section(
            "Comparing the models", (self.remarks, self.table, self.forest, self.roc), self._show
        )

    def request(self) -> None:
        explainer, kept = self.explainer, self.explainer.kept
        models = {each.name: explainer.explanation(each.setup) for each in kept}
        current = explainer.explanation()
        same = next(
            (name for name, each in models.items() if each.analysis is current.analysis), None
        )
        # Every model is shown for the current steps and comparison, so that their terms line up.
        options = {
            name: replace(current.options, units={**each.options.units, **current.options.units})
            for name, each in models.items()
        }
        models = {name: replace(each, options=options[name]) for name, each in models.items()} | {
            same or _CURRENT: current
        }
        analyses = tuple(each.analysis for each in models.values())
        self.keep.setEnabled(same is None)
        hint = "Then change the features or the penalty, and the two stand side by side."
        self.hint.setText(
            f"The current model is {same}. Change it to compare." if same else "" if kept else hint
        )
        if self._listed != (analyses, explainer.kept):
            self._listed = analyses, explainer.kept
            self._list(models, same)

        def work(on_progress: ProgressCallback) -> ModelComparison:
            return compare_models(
                {name: reporting(each, on_progress) for name, each in models.items()}
            )

        self._compared.computation.update(analyses, (current.options, tuple(models)), work)

    def _list(self, models: Mapping[str, Explanation], current: str | None) -> None:
        clear_layout(self._models)
        first = next((name, each.analysis) for name, each in models.items())
        kept = {each.name: each for each in self.explainer.kept}
        for name, each in models.items():
            self._models.addWidget(
                self._line(
                    name, describe_model(each.analysis, first), kept.get(name), name != current
                )
            )

    def _line(
        self, name: str, description: str, kept: KeptModel | None, can_restore: bool
    ) -> QWidget:
        links = []
        if kept and can_restore:
            restore = partial(self.explainer.restore, kept)
            links.append(button("Go back to it", "Make this the current model", restore, "link"))
        if kept:
            links.append(
                button("Remove", "Stop keeping this model", partial(self._remove, kept), "link")
            )
        for link in links:
            link.setAccessibleName(f"{link.text().removesuffix(' it')} {name}")
        return framed(row(label(name, "heading"), label(description, wrap=True), *links, wide=1))

    def _remove(self, kept: KeptModel) -> None:
        self.explainer.set_kept(tuple(each for each in self.explainer.kept if each is not kept))

    def _show(self, compared: ModelComparison) -> None:
        self.table.show_table(compared.table)
        show_text(self.remarks, compared.remarks)
        self.forest.show_chart(compared.forest)
        self.roc.show_chart(compared.roc)
