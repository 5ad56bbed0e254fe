"""The sentences, tables and charts of Explain, for the window, the terminal and the report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logreg_core.data.problem import Problem
from logreg_core.errors import InputError
from logreg_core.formatting import counted, listed, p_text, percent_text, short_number, shortened
from logreg_core.model.analysis import Analysis, OddsRatio
from logreg_core.model.effects import MAX_ROWS, Comparison, Effect, predict_row
from logreg_core.model.influence import STRONG_INFLATION
from logreg_core.model.likelihood_ratio import LikelihoodRatio
from logreg_core.model.metrics import ConfusionMatrix, ScoredRows
from logreg_core.model.performance import cheapest_threshold, histogram
from logreg_core.model.validation import PathValidation
from logreg_core.plotting.axes import round_up
from logreg_core.plotting.chart import ChartGrid, XYChart
from logreg_core.plotting.model_charts import (
    MAX_BANDS,
    class_legend,
    effect_chart,
    forest_plot,
    odds_ratio_cells,
    path_chart,
    probabilities_chart,
    waterfall,
)
from logreg_core.plotting.performance_charts import (
    calibration_chart,
    precision_recall_chart,
    roc_chart,
    scores_chart,
)
from logreg_core.plotting.row_charts import ConfusionChart, RowChart
from logreg_core.project.setup import ExplainOptions
from logreg_core.reports.sentences import describe_fit, remarks_on
from logreg_core.reports.tables import STATISTICS_HEADINGS, Cells, metric_text, statistics_table
from logreg_core.training.path import Penalty

_SIGNIFICANCE = 0.05
MAX_EFFECTS, OVERVIEW_EFFECTS = 24, 6
NO_LOG_LOSS = (
    "The log loss is withheld: some predictions are from a fit to separable rows, whose "
    "confidence has no limit."
)
_LONGEST_NAME, _HISTOGRAM_BINS = 40, 40


class PredictionReport(NamedTuple):
    """One row's prediction in a sentence, as a chart of its probabilities, and as a waterfall."""

    sentence: str
    probabilities: RowChart
    waterfall: RowChart


class PerformanceCharts(NamedTuple):
    """The charts and rates of held-out predictions at a threshold."""

    curves: tuple[XYChart, XYChart, XYChart]  # ROC, precision-recall and calibration
    scores: XYChart
    confusion: ConfusionChart
    rates: Cells


@dataclass(frozen=True, eq=False)
class Explanation:
    """Presents an analysis under the user's options. Whatever is withheld raises `InputError`."""

    analysis: Analysis
    options: ExplainOptions
    threshold: float

    @property
    def problem(self) -> Problem:
        return self.analysis.problem

    @cached_property
    def comparison(self) -> Comparison:
        levels, wanted = self.problem.classes.levels, self.options.comparison
        is_known = wanted is not None and {*wanted} <= {*levels}
        return self.analysis.comparison(
            (levels.index(wanted[0]), levels.index(wanted[1])) if wanted and is_known else None
        )

    @property
    def outcome(self) -> str:
        """What the odds are of: "Survived = 1", or "virginica rather than versicolor"."""
        classes = self.problem.classes
        positive, against = (shortened(classes.titles[n], _LONGEST_NAME) for n in self.comparison)
        if len(classes.names) > 2:
            return f"{positive} rather than {against}"
        # A bare Yes would say nothing.
        is_bare = positive.lower() in ("yes", "no", "true", "false", "y", "n", "t", "f")
        return (
            f"{shortened(classes.column.name, _LONGEST_NAME)} = {positive}" if is_bare else positive
        )

    def of_each_class(self) -> list["Explanation"]:
        """This comparison, then each other class that has estimates against the same class."""
        levels, (first, against) = self.problem.classes.levels, self.comparison
        others = (
            n for n in np.flatnonzero(self.problem.training_counts) if n not in (first, against)
        )
        options = (replace(self.options, comparison=(levels[n], levels[against])) for n in others)
        compared = (replace(self, options=each) for each in options)
        return [self, *(each for each in compared if not all(r.remark for r in each.odds_ratios))]

    def _name(self, feature: int) -> str:
        return shortened(self.problem.table.columns[feature].name, _LONGEST_NAME)

    @property
    def rows_in_use(self) -> tuple[str, bool]:
        """A phrase on the rows that are used and left out, and whether any misses a value."""
        problem = self.problem
        parts = [f"{counted(problem.train.n_cases, problem.noun)} used"]
        parts += [f"{problem.test.n_cases:,} to test on"] if problem.test.n_rows else []
        if gaps := problem.missing:
            what = (
                f"no {shortened(gaps.features[0], 20)}"
                if len(gaps.features) == 1
                else "missing values"
            )
            parts.append(
                f"{gaps.rows:,} {'with' if problem.fills else 'left out, with'} "
                f"{what}{', imputed' if problem.fills else ''}"
            )
        return " · ".join(parts), gaps is not None

    # Overview

    @cached_property
    def ranking(self) -> dict[int, float]:
        """The strength of each input, strongest first, without those that others determine."""
        problem, collinear = self.problem, self.analysis.statistics.collinear_terms
        features = {
            n for term in problem.terms if term.name not in collinear for n in term.features
        }
        estimable = {source for n in features for source in problem.table.sources_of(n)}
        ranking = self.analysis.ranking(self.comparison)
        return {n: strength for n, strength in ranking.items() if n in estimable}

    @property
    def headline(self) -> str:
        """A sentence on the strongest predictors, which claims no more than the figures show."""
        analysis, problem = self.analysis, self.problem
        if analysis.is_separable:
            return (
                f"These features separate the classes completely: a model can classify all "
                f"{counted(problem.train.n_cases, problem.noun)} correctly, so no odds ratio has "
                "a finite estimate."
            )
        has_tests = analysis.statistics.covariance is not None
        if has_tests and (test := analysis.model_test).p >= _SIGNIFICANCE:
            subject = (
                "these features predict"
                if len(problem.inputs) > 1
                else f"{self._name(problem.inputs[0])} predicts"
            )
            return (
                f"There is no clear evidence that {subject} {self.outcome}: the model fits no "
                f"better than chance could explain (p = {p_text(test.p)})."
            )
        strongest = self._strongest()
        if not strongest:
            if has_tests:
                return (
                    f"No single feature clearly predicts {self.outcome} once the others are known."
                )
            return f"No feature has any weight for {self.outcome} in this model."
        names = listed(map(self._name, strongest))
        if len(problem.inputs) == 1:
            return f"{names} predicts {self.outcome}: {self._size_of(strongest[0])}."
        role = (
            "is the strongest predictor" if len(strongest) == 1 else "are the strongest predictors"
        )
        return f"{names} {role} of {self.outcome}: {self._size_of(strongest[0])}."

    def _strongest(self) -> list[int]:
        """The first one or two inputs of the ranking whose effects are clear."""
        analysis, table = self.analysis, self.problem.table
        if analysis.is_ranked_by_tests:
            evidence = [(test.members, test.p) for test in analysis.tests]
        elif analysis.statistics.covariance:
            evidence = [
                (each.members, 0 if each.remark == "unbounded" else each.p)
                for each in self.odds_ratios
            ]
        else:
            evidence = [(each.members, float(each.log_odds == 0)) for each in self.odds_ratios]
        clear = {
            n
            for members, p in evidence
            if p < _SIGNIFICANCE
            for each in members
            for n in table.sources_of(each)
        }
        found = [n for n in self.ranking if n in clear][:2]
        return [n for n in found if self.ranking[n] >= self.ranking[found[0]] / 10]

    def _size_of(self, feature: int) -> str:
        """A clause on the size of a feature's effect: an odds ratio, if one alone describes it."""
        problem, column = self.problem, self.problem.table.columns[feature]
        pairs = zip(problem.terms, self.odds_ratios, strict=True)
        own = [
            (term, ratio)
            for term, ratio in pairs
            if any(feature in problem.table.sources_of(n) for n in term.features)
        ]
        if not all(
            term.is_linear and term.features == {feature} and not ratio.remark
            for term, ratio in own
        ):
            return self._range_of(self.analysis.effect(feature, self.comparison[::-1]))
        term, ratio = max(
            own,
            key=lambda each: abs(each[1].log_odds) / np.nan_to_num(each[1].standard_error, nan=1),
        )
        name, level = self._name(feature), term.powers[0][0].level
        if level is not None:
            this, other = (
                shortened(column.levels[n], _LONGEST_NAME)
                for n in (level, problem.references[feature])
            )
            change = f"for {name} = {this} as for {other}"
        elif ratio.name == column.name:
            change = f"for {name} = 1 as for 0"
        else:
            step = ratio.name.rpartition(", per ")[2]
            change = (
                f"for each extra {'unit' if step == '1' else step.removeprefix('1 ')} of {name}"
            )
        equal = "with the other features equal, " if len(problem.inputs) > 1 else ""
        return f"{equal}the odds are {odds_ratio_cells(ratio)[0]} times as high {change}"

    def _range_of(self, effect: Effect) -> str:
        p, column = effect.curves[0].probabilities, effect.column
        low, high = (
            f"{percent_text(p[n])} at {shortened(column.name, _LONGEST_NAME)} = "
            f"{shortened(effect.text_of(n), _LONGEST_NAME)}"
            for n in (int(np.nanargmin(p)), int(np.nanargmax(p)))
        )
        return (
            f"averaged over the {self.problem.noun}s, the predicted probability ranges from {low} "
            f"to {high}"
        )

    @property
    def held_out_rows(self) -> str:
        """A phrase for the rows that performance is measured on."""
        problem = self.problem
        if not problem.test.n_rows:
            return (
                f"{problem.noun}s it has not seen ({self.analysis.folds:.0f}-fold cross-validation)"
            )
        rows = f"the {counted(problem.test.n_cases, f'test {problem.noun}')}"
        condition = problem.task.test_where
        return f"{rows} ({shortened(problem.table.text_of(condition), 60)})" if condition else rows

    @property
    def performance(self) -> str:
        """A sentence on the accuracy of held-out predictions, against the majority class's."""
        scored, classes = self.analysis.held_out, self.problem.classes
        confusion = scored.confusion(self.threshold)
        if self.threshold != 0.5 and len(classes.names) == 2:  # which gives up accuracy on purpose
            precision, recall, _ = confusion.precision_recall_f1()[:, 1]
            flagged = (
                ""
                if math.isnan(precision)
                else f", and is correct in {percent_text(precision)} of those that it flags"
            )
            return (
                f"On {self.held_out_rows}, at a threshold of {short_number(self.threshold)}, the "
                f"model finds {percent_text(recall)} of the {self.problem.noun}s with "
                f"{self.outcome}{flagged}."
            )
        shares = (
            confusion.correct / confusion.n_rows,
            confusion.counts[scored.majority].sum() / confusion.n_rows,
        )
        decimals = int(abs(shares[0] - shares[1]) < 0.03 or max(shares) > 0.9)
        accuracy, baseline = (percent_text(each, decimals) for each in shares)
        return (
            f"On {self.held_out_rows}, the model is correct {accuracy} of the time, against "
            f"{baseline} for always predicting "
            f"{shortened(classes.titles[scored.majority], _LONGEST_NAME)}."
        )

    @property
    def remarks(self) -> list[str]:
        """Sentences on what is withheld, and on anything unusual about the model."""
        analysis, problem, statistics = self.analysis, self.problem, self.analysis.statistics
        if analysis.is_separable:
            return []
        remarks = remarks_on(statistics, problem)
        if problem.penalised:
            remarks[0] += (
                " Intervals are withheld. If λ was chosen by cross-validation, the scores are "
                "optimistic."
            )
        if analysis.firth:
            remarks.insert(0, "The estimates are by Firth's method.")
        if (degree := analysis.settings.degree) > 1 and any(
            not term.is_linear for term in problem.terms
        ):
            remarks.append(f"The model has polynomial terms up to degree {degree}.")
        return remarks

    # Coefficients

    @cached_property
    def units(self) -> dict[int, float]:
        """The step of each number's odds ratio: the user's, or else a round one."""
        numbers = (
            n for n in self.problem.task.features if self.problem.table.columns[n].kind == "number"
        )
        return {n: self.options.units.get(n) or self.analysis.default_unit(n) for n in numbers}

    @cached_property
    def odds_ratios(self) -> list[OddsRatio]:
        return self.analysis.odds_ratios(self.comparison, self.units, self.options.per_deviation)

    def forest(self, is_brief: bool = False) -> RowChart:
        analysis, table = self.analysis, self.problem.table
        if analysis.is_separable:
            raise InputError(analysis.statistics.withheld)
        intervals = ", with 95% confidence intervals" if analysis.statistics.covariance else ""
        if not is_brief:
            return forest_plot(f"Odds ratios of {self.outcome}{intervals}", self.odds_ratios)
        places = {feature: n for n, feature in enumerate(self.ranking)}

        def place_of(ratio: OddsRatio) -> int:
            return max(places[n] for each in ratio.members for n in table.sources_of(each))

        ratios = sorted(
            (each for each in self.odds_ratios if each.remark != "collinear"), key=place_of
        )
        return forest_plot(f"Odds ratios{intervals}", ratios, is_brief=True)

    @property
    def odds_ratio_table(self) -> Cells:
        rows = [[each.name, *odds_ratio_cells(each), "–", "–"][:4] for each in self.odds_ratios]
        return [["Term", "Odds ratio", "95% interval", "p"], *rows]

    @property
    def coefficient_table(self) -> Cells:
        """The coefficients for one unit of each term, with the intercept."""
        contrast, statistics = self.analysis.contrast(self.comparison), self.analysis.statistics
        if statistics.covariance:
            rows = [
                list(STATISTICS_HEADINGS),
                *statistics_table(contrast, statistics, self.problem),
            ]
            return [row[:4] for row in rows]
        texts = ("–" if math.isnan(each) else f"{each + 0.0:.6g}" for each in contrast.coefficients)
        return [
            ["Term", "Coefficient"],
            *map(list, zip(self.analysis.model.centring.term_names, texts, strict=True)),
        ]

    @property
    def tests_table(self) -> Cells:
        def row(test: LikelihoodRatio, name: str) -> list[str]:
            return [name, f"{test.chi2:,.2f}", f"{test.df:,}", p_text(test.p)]

        rows = (
            row(each, each.feature + (", and terms made from it" if each.has_dependents else ""))
            for each in self.analysis.tests
        )
        return [
            ["Feature", "χ²", "df", "p"],
            *rows,
            row(self.analysis.model_test, "The whole model"),
        ]

    @property
    def goodness_of_fit(self) -> str:
        statistics = self.analysis.statistics
        return describe_fit(statistics) if statistics.covariance else ""

    @property
    def collinearity(self) -> str:
        """A sentence that names strongly collinear features, or "" if there are none."""
        strong = [each for each in self.analysis.inflation if each.factor >= STRONG_INFLATION]
        if not strong:
            return ""
        factors = (
            f"{self._name(each.feature)} ({each.factor:,.0f})"
            if each.factor < 1e6
            else f"{self._name(each.feature)} (over a million)"
            for each in strong
        )
        return (
            f"Strong collinearity: the variance inflation factor is high for {listed(factors, 5)}. "
            f"{self._name(strong[0].feature)} is most correlated with "
            f"{self._name(strong[0].partner)}. "
            "Their separate odds ratios are uncertain, though the predictions are not harmed."
        )

    # Effects

    def effects(
        self, features: Sequence[int], every_class: bool = False, is_brief: bool = False
    ) -> ChartGrid:
        """A chart for each of some inputs: of the comparison, or of every class's probability."""
        analysis, problem = self.analysis, self.problem
        every_class = every_class and len(problem.classes.names) > 2
        labels = tuple(range(len(problem.classes.names))) if every_class else self.comparison[::-1]
        if not (features and {*features} <= self.ranking.keys()):
            raise InputError(
                "A feature that is constant, or collinear with others, has no effect of its own."
            )
        margins, effects = analysis.margins(labels), []
        for feature in features:
            moderators = [] if every_class else margins.moderators_of(feature)
            shown = moderators[: 4 if len(features) == 1 and not is_brief else 1]
            effects += [
                analysis.effect(feature, labels, each) for each in (*shown, None)[: len(shown) or 1]
            ]
        curves = [curve for each in effects for curve in each.curves]
        highest = max(
            np.nan_to_num(np.fmax(each.probabilities, each.interval[1])).max() for each in curves
        )
        top = min(
            1.0, math.ceil(highest * 5) / 5 if highest > 0.2 else round_up(max(highest, 1e-6))
        )
        rows = f"{MAX_ROWS:,} random rows" if margins.is_sampled else f"the {problem.noun}s"
        rows += " of these two classes" if len(labels) < len(problem.classes.names) else ""
        has_bands = len(labels) <= MAX_BANDS and any(
            np.isfinite(each.standard_errors).any() for each in curves
        )
        note = f"Averaged over {rows}" + (", with 95% confidence intervals." if has_bands else ".")
        title = f"Probability of {'each class' if every_class else self.outcome}"
        charts = [
            effect_chart(each, problem, labels, top, is_whole=len(effects) == 1 and not is_brief)
            for each in effects
        ]
        legend = class_legend(problem, labels) if every_class else ()
        return ChartGrid(
            title, charts, note, legend, *((190, 0) if is_brief else (300, 230)), one_row=is_brief
        )

    def about_effects(self, every_class: bool) -> str:
        """Sentences on how the effects are computed and drawn."""
        about = (
            f"Each curve gives every {self.problem.noun} the same value of one feature, keeps its "
            "other values, and averages the predictions."
        )
        if not every_class or len(self.problem.classes.names) == 2:
            positive, against = (
                shortened(self.problem.classes.titles[n], _LONGEST_NAME) for n in self.comparison
            )
            about += (
                f" The rug shows the values in the data: {positive} along the top, and {against} "
                "along the bottom."
            )
        return " ".join([about, *self.remarks])

    # Performance

    @property
    def about_performance(self) -> str:
        """Sentences on the rows that performance is measured on, and on what it leaves out."""
        scored = self.analysis.held_out
        sentences = [f"Measured on {self.held_out_rows}."]
        if len(titles := scored.classes.titles) > 2:
            positive = shortened(titles[self.comparison.positive], _LONGEST_NAME)
            sentences.append(
                "The likeliest class is predicted, so there is no threshold. The rates are for "
                f"{positive} against the rest."
            )
        else:
            sentences.append(f"A positive is {self.outcome}.")
        return " ".join([*sentences, NO_LOG_LOSS] if scored.is_separated else sentences)

    def performance_charts(self) -> PerformanceCharts:
        scored, label, threshold = self.analysis.held_out, self.comparison.positive, self.threshold
        confusion, classes = scored.confusion(threshold), self.problem.classes
        curves = (
            roc_chart(scored, label, confusion, threshold),
            precision_recall_chart(scored, label, confusion, threshold),
            calibration_chart(scored, label),
        )
        return PerformanceCharts(
            curves=curves,
            scores=scores_chart(
                scored, label, histogram(scored, label, _HISTOGRAM_BINS), confusion, threshold
            ),
            confusion=ConfusionChart(
                "Confusion matrix", classes.names, confusion.counts, self.problem.noun
            ),
            rates=self.rates_table(confusion),
        )

    def rates_table(self, confusion: ConfusionMatrix) -> Cells:
        """Sensitivity, specificity and the rest, for the positive class of the comparison."""
        label, scored = self.comparison.positive, self.analysis.held_out
        precision, recall, _ = confusion.precision_recall_f1()[:, label]
        rates = {
            "Sensitivity (recall)": recall,
            "Specificity": 1 - confusion.false_positive_rates()[label],
            "Precision": precision,
            "Accuracy": confusion.correct / confusion.n_rows,
        }
        return [
            *([name, percent_text(rate, 1)] for name, rate in rates.items()),
            ["Log loss", "–" if scored.is_separated else metric_text(scored.log_loss)],
        ]

    def cost_of_errors(self, scored: ScoredRows) -> str:
        """A sentence on the cheapest threshold for the costs of a miss and of a false alarm."""
        miss, false_alarm = self.options.costs
        best = cheapest_threshold(scored, miss, false_alarm)

        def cost(threshold: float) -> str:
            (_, false_alarms), (misses, _) = scored.confusion(threshold).counts
            return f"{(miss * misses + false_alarm * false_alarms) / scored.n_cases:,.4g}"

        opening = (
            f"If a miss costs {short_number(miss)} and a false alarm {short_number(false_alarm)}, "
            "the best "
            f"threshold on these {self.problem.noun}s is {short_number(best)}, where errors cost "
            f"{cost(best)} a {self.problem.noun}"
        )
        return (
            f"{opening}."
            if best == self.threshold
            else f"{opening}, against {cost(self.threshold)} at {short_number(self.threshold)}."
        )

    # Diagnostics

    @cached_property
    def pair(self) -> Analysis:
        """The two-class model whose rows the diagnostics describe."""
        return self.analysis.of_pair(self.comparison)

    def influence_table(self, count: int) -> Cells:
        influence, problem = self.pair.influence, self.pair.problem
        rows = [
            [
                problem.row_name(n),
                problem.classes.names[problem.labels[n]],
                f"{influence.residual[n]:.2f}",
                f"{influence.leverage[n]:.3g}",
                f"{influence.cooks_distance[n]:.3g}",
            ]
            for n in influence.most_influential(count)
        ]
        return [["Row", "Class", "Residual", "Leverage", "Cook's distance"], *rows]

    def describe_row(self, row: int) -> str:
        """A row's number, class and inputs, and its probability under the two-class model."""
        problem = self.pair.problem
        columns = (problem.table.columns[n] for n in problem.inputs)
        values = listed(
            (f"{each.name} {each.text_of(each.values[row]) or 'missing'}" for each in columns), 10
        )
        place = problem.positions[row]
        p, label = self.pair.influence.probability[place], problem.labels[place]
        chance = percent_text(p if label else 1 - p)
        return (
            f"Row {problem.row_name(place)} has {values}. It is {problem.classes.titles[label]}, "
            "to which the "
            f"model gives a probability of {chance}."
        )

    def with_and_without(self, row: int) -> dict[str, list[OddsRatio]]:
        """The odds ratios of the two-class model on all rows, and without one row of the table."""
        pair = self.pair
        what = "row" if self.problem.counts is None else "one case of row"
        fits = {
            "all rows": pair,
            f"without {what} {pair.table.row_name(row)}": pair.without_case(row),
        }
        return {name: each.odds_ratios(Comparison(1, 0), self.units) for name, each in fits.items()}

    # The penalty path

    def path_chart(
        self, penalty: Penalty, current: float, validation: PathValidation | None
    ) -> XYChart:
        """Each coefficient against λ, with a handle at the `current` one."""
        analysis, (positive, against) = self.analysis, self.comparison
        lambdas, _, theta = analysis.path(penalty)
        weights = theta[:, positive] - theta[:, against] if theta.ndim == 3 else theta
        slopes, names = analysis.per_deviation(weights[:, 1:]), self.problem.term_names[1:]
        title = f"Coefficients of {self.outcome}, under an {penalty.upper()} penalty"
        return path_chart(title, lambdas, slopes, names, current, validation)

    # Predict

    def predict(self, row: Mapping[int, float]) -> PredictionReport:
        """The prediction for a value of each input."""
        analysis, problem, table = self.analysis, self.problem, self.problem.table
        if (
            found := predict_row(analysis.margins(self.comparison[::-1]), self.threshold, row)
        ) is None:
            raise InputError("The model has no value here, as one of its formulas has none.")
        titles = problem.classes.titles
        label = found.label if len(titles) > 2 else 1
        low, high = found.intervals[:, label]
        interval = (
            ""
            if math.isnan(low)
            else f" (95% interval {percent_text(low, 1)} to {percent_text(high, 1)})"
        )
        subject = shortened(titles[label], _LONGEST_NAME) if len(titles) > 2 else self.outcome
        sentence = (
            f"The probability of {subject} is "
            f"{percent_text(found.probabilities[label], 1)}{interval}."
        )

        def name_of(members: tuple[int, ...]) -> str:
            column = table.columns[members[0]]
            is_input = len(members) == 1 and members[0] in row
            return (
                f"{column.name} = {column.text_of(row[members[0]])}"
                if is_input
                else table.name_of(members)
            )

        names = {members: name_of(members) for members in found.contributions}
        return PredictionReport(
            sentence,
            probabilities_chart(found, problem),
            waterfall(f"What each feature adds to the log-odds of {self.outcome}", found, names),
        )
