"""The views of what the model says: Overview, Coefficients and Effects."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QWidget

from logreg_core.errors import InputError
from logreg_core.formatting import escape_formula
from logreg_core.plotting import Chart
from logreg_core.project import Setup
from logreg_core.reports import (
    MAX_EFFECTS,
    Cells,
    Explanation,
    describe_performance,
    describe_predictors,
    performance_charts,
)
from logreg_core.training import why_not_firth

from ...state.explain import Explainer
from ...state.session import Session
from ...widgets.basic import accessible, button, combo, label
from ...widgets.charts import ChartView
from ...widgets.layouts import column, framed, hidden_when_presenting, row
from ...widgets.tables import FittedTable
from .page import ExplainView, show_text

_CHANGES: dict[str, Callable[[Setup], Setup]] = {
    "Use Firth's method": Setup.with_firth,
    "Add an L2 penalty": lambda setup: setup.with_settings({"l2": 1}),
    "Remove polynomial terms": lambda setup: setup.with_settings({"degree": 1}),
    "Remove class weights": lambda setup: setup.with_settings({"class_weight": "none"}),
}


class _Remarks(NamedTuple):
    sentences: list[str]
    changes: list[str]  # keys of `_CHANGES`


def _remarks_of(explanation: Explanation) -> _Remarks:
    analysis, problem = explanation.analysis, explanation.problem
    is_separated, allows_firth = (
        bool(analysis.statistics.unbounded_terms),
        not why_not_firth(problem),
    )
    applies = (
        is_separated and allows_firth,
        is_separated and not allows_firth,
        analysis.settings.degree > 1,
        problem.balanced,
    )
    return _Remarks(
        explanation.remarks, [name for name, does in zip(_CHANGES, applies, strict=True) if does]
    )


class _RemarksBar(QWidget):
    """Remarks on the model, with a link for each change that would answer one."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.text = label(muted=True, wrap=True)
        self._links = {
            name: button(name, "Make this change", partial(session.change, change), "link")
            for name, change in _CHANGES.items()
        }
        self.setLayout(row(self.text, hidden_when_presenting(row(*self._links.values())), wide=0))
        self.show_remarks(_Remarks([], []))

    def show_remarks(self, remarks: _Remarks) -> None:
        self.text.setText(" ".join(remarks.sentences))
        for name, link in self._links.items():
            link.setVisible(name in remarks.changes)
        self.setVisible(any(remarks))


def _or_reason(make: Callable[[], Chart]) -> Chart | str:
    try:
        return make()
    except InputError as error:
        return str(error)


class OverviewView(ExplainView):
    """Two sentences, the odds ratios, ROC and calibration, and the main effects."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(explainer)
        self.headline, self.performance = (
            label(name="lead", wrap=True),
            label(name="sublead", muted=True, wrap=True),
        )
        self.remarks = _RemarksBar(self.session)
        self.forest, self.effects = ChartView("Odds ratios"), ChartView("Main effects")
        self.roc, self.calibration = ChartView("ROC curve"), ChartView("Calibration")
        charts = row(self.forest, self.roc, self.calibration, spacing=22, margins=(0, 8, 0, 0))
        for position, stretch in enumerate((21, 10, 10)):
            charts.setStretch(position, stretch)
        words = column(self.headline, self.performance, self.remarks, spacing=3)
        self.lay_out(
            words, charts, framed(column(), "rule"), self.effects, stretches=(0, 11, 0, 10)
        )
        widgets = self.headline, self.remarks, self.forest, self.effects
        self._model = self.section("Fitting the model", widgets, self._show_model)
        widgets = self.performance, self.roc, self.calibration  # type: ignore[assignment]
        self._held_out = self.section("Cross-validating", widgets, self._show_held_out)

    def request(self) -> None:
        self.compute(self._model, self._of_model)
        self.compute(self._held_out, self._of_held_out)

    @staticmethod
    def _of_model(explanation: Explanation) -> tuple[str, _Remarks, Chart | str, Chart | str]:
        forest = _or_reason(lambda: explanation.forest(is_brief=True))
        effects = _or_reason(lambda: explanation.overview_effects(is_brief=True))
        return describe_predictors(explanation), _remarks_of(explanation), forest, effects

    def _show_model(self, found: tuple[str, _Remarks, Chart | str, Chart | str]) -> None:
        sentence, remarks, forest, effects = found
        self.headline.setText(sentence)
        self.remarks.show_remarks(remarks)
        self.forest.show_chart(forest)
        self.effects.show_chart(effects)

    @staticmethod
    def _of_held_out(explanation: Explanation) -> tuple[str, Chart, Chart]:
        roc, _, calibration = performance_charts(explanation).curves
        return describe_performance(explanation), roc, calibration

    def _show_held_out(self, found: tuple[str, Chart, Chart]) -> None:
        self.performance.setText(found[0])
        self.roc.show_chart(found[1])
        self.calibration.show_chart(found[2])


class CoefficientsView(ExplainView):
    """The forest plot with its table, the likelihood-ratio tests and the plain coefficients."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(explainer)
        self._copied: Cells = []
        tip = "Give each number's odds ratio for one standard deviation, so that sizes compare"
        self.per_deviation = accessible(
            QCheckBox("per standard deviation"), "Per standard deviation", tip
        )
        self.per_deviation.clicked.connect(self._set_per_deviation)
        copy = button(
            "Copy",
            "Copy the odds ratios, for a spreadsheet or a paper",
            lambda: _copy(self._copied),
            "link",
        )
        hint = label(
            "To change a step or a reference level, click it beside its feature.",
            muted=True,
            wrap=True,
        )
        self.forest, self.remarks = ChartView("Forest plot"), _RemarksBar(self.session)
        self.collinearity = label(wrap=True)
        self.coefficients = accessible(
            FittedTable(1), "Coefficients", "In log-odds, for 1 unit of each term"
        )
        self.tests = accessible(
            FittedTable(1), "Likelihood-ratio tests", "Of the model without each whole feature"
        )
        self.fit, self.why_no_tests = label(muted=True, wrap=True), label(muted=True, wrap=True)
        plain = framed(
            column(
                _titled("Coefficients, in log-odds for 1 unit", self.coefficients),
                self.coefficients,
                self.fit,
                None,
            )
        )
        tests = framed(
            column(
                _titled("Likelihood-ratio tests", self.tests), self.why_no_tests, self.tests, None
            )
        )
        tables = row(tests, plain, spacing=24, margins=(0, 6, 0, 0))
        tables.setStretch(0, 1)
        tables.setStretch(1, 1)
        top = hidden_when_presenting(row(hint, self.per_deviation, copy, wide=0))
        self.lay_out(top, self.forest, self.remarks, self.collinearity, tables, None)
        self._ratios = self.section("Fitting the model", (self.forest, plain), self._show_ratios)
        self._notes = self.section(
            "Checking for collinearity", (self.collinearity, self.remarks), self._show_notes
        )
        self._tests = self.section(
            "Testing each feature", (self.why_no_tests, self.tests), self._show_tests
        )

    def request(self) -> None:
        self.per_deviation.setChecked(self.session.setup.explain.per_deviation)
        self.compute(
            self._ratios,
            lambda e: (e.forest(), e.odds_ratio_table, e.coefficient_table, e.goodness_of_fit),
        )
        self.compute(self._notes, lambda e: (e.collinearity, _remarks_of(e)))
        self.compute(self._tests, lambda e: e.tests_table)

    def _show_ratios(self, found: tuple[Chart, Cells, Cells, str]) -> None:
        forest, self._copied, coefficients, fit = found
        self.forest.show_chart(forest)
        self.coefficients.show_table(coefficients)
        show_text(self.fit, [fit])

    def _show_notes(self, found: tuple[str, _Remarks]) -> None:
        show_text(self.collinearity, found[:1])
        self.remarks.show_remarks(found[1])

    def _show_tests(self, table: Cells) -> None:
        self.why_no_tests.hide()
        self.tests.show_table(table)

    def _set_per_deviation(self, is_on: bool) -> None:
        self.session.change(lambda setup: setup.with_explain(per_deviation=is_on))


def _titled(title: str, table: FittedTable) -> QWidget:
    def copy() -> None:
        _copy([list(each) for each in (table.texts.headings, *table.texts.rows)])

    link = button("Copy", "Copy the table, for a spreadsheet", copy, "link")
    link.setAccessibleName(f"Copy the {table.accessibleName().lower()}")
    return framed(row(label(title, "heading"), None, hidden_when_presenting(link)))


def _copy(table: Cells) -> None:
    lines = (
        "\t".join([escape_formula(" ".join(name.split())), *figures])
        for name, *figures in filter(None, table)
    )
    QGuiApplication.clipboard().setText("\n".join(lines))


class EffectsView(ExplainView):
    """The mean probability against every feature, or against one of them at a large size."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(explainer)
        self.feature = combo("Effect of", "Which features to plot", self._choose)
        self.feature.setMinimumContentsLength(22)
        tip = "Plot the probability of every class, in place of the two that are compared"
        self.every_class = accessible(QCheckBox("every class"), "Every class", tip)
        self.every_class.clicked.connect(self.refresh)
        self.effects, self.caption = ChartView("Effects"), label(muted=True, wrap=True)
        top = hidden_when_presenting(row(self.feature, self.every_class, None))
        self.lay_out(top, self.effects, self.caption, stretches=(0, 1, 0))
        self._effects = self.section(
            "Averaging the predictions", (self.effects, self.caption), self._show
        )

    @property
    def _inputs(self) -> list[int]:
        table, features = self.session.table, self.session.setup.task.features
        return list(dict.fromkeys(n for each in features for n in table.sources_of(each)))

    def show_setup(self) -> None:
        inputs, columns = self._inputs, self.session.table.columns
        self.feature.clear()
        self.feature.addItem(
            "All features" if len(inputs) <= MAX_EFFECTS else f"The {MAX_EFFECTS} strongest"
        )
        self.feature.addItems([columns[n].name for n in inputs])
        self.every_class.setVisible(len(self.session.problem.classes.names) > 2)

    def request(self) -> None:
        inputs, chosen, every_class = (
            self._inputs,
            self.explainer.effect,
            self.every_class.isChecked(),
        )
        position = inputs.index(chosen) if chosen is not None and chosen in inputs else -1
        self.feature.setCurrentIndex(1 + position)

        def work(explanation: Explanation) -> tuple[Chart, str]:
            features = (
                list(explanation.ranking)[:MAX_EFFECTS] if position < 0 else [inputs[position]]
            )
            return explanation.effects(features, every_class), explanation.about_effects(
                every_class
            )

        self.compute(self._effects, work, position, every_class)

    def _show(self, found: tuple[Chart, str]) -> None:
        self.effects.show_chart(found[0])
        self.caption.setText(found[1])

    def _choose(self, position: int) -> None:
        self.explainer.set_effect(self._inputs[position - 1] if position else None)
