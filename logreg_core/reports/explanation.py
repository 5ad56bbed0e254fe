"""The sentences, tables and charts of Explain, for the window, the terminal and the report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logreg_core.data.problem import Problem
from logreg_core.errors import InputError
from logreg_core.formatting import counted, listed, p_text, percent_text, shortened
from logreg_core.model.analysis import Analysis, OddsRatio
from logreg_core.model.effects import MAX_ROWS, Comparison, predict_row
from logreg_core.model.influence import STRONG_INFLATION
from logreg_core.model.likelihood_ratio import LikelihoodRatio
from logreg_core.model.validation import PathValidation
from logreg_core.plotting.axes import round_up
from logreg_core.plotting.chart import ChartGrid, XYChart
from logreg_core.plotting.distribution import class_histograms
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
from logreg_core.plotting.row_charts import RowChart
from logreg_core.project.setup import ExplainOptions
from logreg_core.reports.sentences import describe_fit, remarks_on
from logreg_core.reports.tables import STATISTICS_HEADINGS, Cells, statistics_table
from logreg_core.training.path import Penalty

MAX_EFFECTS, _OVERVIEW_EFFECTS = 24, 6
LONGEST_NAME = 40


class PredictionReport(NamedTuple):
    """One row's prediction in a sentence, as a chart of its probabilities, and as a waterfall."""

    sentence: str
    probabilities: RowChart
    waterfall: RowChart | str  # or the reason that it is withheld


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
        positive, against = (shortened(classes.titles[n], LONGEST_NAME) for n in self.comparison)
        if len(classes.names) > 2:
            return f"{positive} rather than {against}"
        # A bare Yes would say nothing.
        is_bare = positive.lower() in ("yes", "no", "true", "false", "y", "n", "t", "f")
        return (
            f"{shortened(classes.column.name, LONGEST_NAME)} = {positive}" if is_bare else positive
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

    def name_of(self, feature: int) -> str:
        return shortened(self.problem.table.columns[feature].name, LONGEST_NAME)

    @property
    def rows_in_use(self) -> tuple[str, bool]:
        """A phrase on the rows that are used and left out, and whether any misses a value."""
        problem = self.problem
        parts = [f"{counted(problem.train.n_cases, problem.noun)} used"]
        parts += [f"{problem.test.n_cases:,} to test on"] if problem.test.n_rows else []
        if unlabelled := problem.classes.column.n_missing:
            parts.append(f"{unlabelled:,} with no {shortened(problem.classes.column.name, 20)}")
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
        """The strength of each input whose effect can be estimated, strongest first.

        A separated level has a probability of 0 or 1, but a separated number has no one curve.
        """
        table, inputs = self.problem.table, self._inputs_with
        is_continuous = (
            n
            for n in inputs("unbounded")
            if table.columns[n].kind == "number" and table.columns[n].n_distinct != 2
        )
        estimable = (inputs("") | inputs("unbounded")) - {*is_continuous} if inputs("") else set()
        ranking = self.analysis.ranking(self.comparison)
        return {n: strength for n, strength in ranking.items() if n in estimable}

    def _inputs_with(self, remark: str) -> set[int]:
        features = (n for each in self.odds_ratios if each.remark == remark for n in each.members)
        return {source for n in features for source in self.problem.table.sources_of(n)}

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

        def place_of(ratio: OddsRatio) -> tuple[bool, int]:
            inputs = (n for each in ratio.members for n in table.sources_of(each))
            return bool(ratio.remark), max(places.get(n, len(places)) for n in inputs)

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
        per_case = (
            "" if self.problem.counts is None else " These take each case as a row of its own."
        )
        return describe_fit(statistics) + per_case if statistics.covariance else ""

    @property
    def collinearity(self) -> str:
        """A sentence that names strongly collinear features, or "" if there are none."""
        strong = [each for each in self.analysis.inflation if each.factor >= STRONG_INFLATION]
        if not strong:
            return ""
        factors = (
            f"{self.name_of(each.feature)} ({each.factor:,.0f})"
            if each.factor < 1e6
            else f"{self.name_of(each.feature)} (over a million)"
            for each in strong
        )
        return (
            f"Strong collinearity: the variance inflation factor is high for {listed(factors, 5)}. "
            f"{self.name_of(strong[0].feature)} is most correlated with "
            f"{self.name_of(strong[0].partner)}. "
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
                "A feature that is constant, collinear or perfectly separating has no effect to "
                "plot."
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

    def overview_effects(self, is_brief: bool) -> ChartGrid:
        """The effects of the strongest features, or their histograms if no weight is finite."""
        if self.analysis.is_separable or not self.ranking:
            margins = self.analysis.margins(self.comparison[::-1])
            return replace(class_histograms(margins, _OVERVIEW_EFFECTS), one_row=is_brief)
        return self.effects(list(self.ranking)[:_OVERVIEW_EFFECTS], is_brief=is_brief)

    def about_effects(self, every_class: bool) -> str:
        """Sentences on how the effects are computed and drawn."""
        about = (
            f"Each curve gives every {self.problem.noun} the same value of one feature, keeps its "
            "other values, and averages the predictions."
        )
        has_rug = any(self.problem.table.columns[n].kind == "number" for n in self.problem.inputs)
        if has_rug and (not every_class or len(self.problem.classes.names) == 2):
            positive, against = (
                shortened(self.problem.classes.titles[n], LONGEST_NAME) for n in self.comparison
            )
            about += (
                f" The rug shows the values in the data: {positive} along the top, and {against} "
                "along the bottom."
            )
        return " ".join([about, *self.remarks])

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
            (
                f"{shortened(each.name, 24)} "
                f"{shortened(each.text_of(_rounded(each.values[row])), 24) or 'missing'}"
                for each in columns
            ),
            10,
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
        subject = shortened(titles[label], LONGEST_NAME) if len(titles) > 2 else self.outcome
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
        chart = waterfall(
            f"What each feature adds to the log-odds of {self.outcome}",
            found,
            names,
            len(titles) > 2,
        )
        is_arbitrary = any(each.remark == "unbounded" for each in self.odds_ratios)
        if analysis.statistics.unbounded_terms and math.isnan(low):
            sentence = (
                f"The model predicts {shortened(titles[found.label], LONGEST_NAME)}. Its rows are "
                "perfectly separated, so other weights would fit them as well and give other "
                "probabilities here."
            )
        for each in analysis.inputs:
            excess = max(each.low - row[each.feature], row[each.feature] - each.high)
            # The ends of a slider are rounded, and so can lie just outside the data.
            if each.column.kind == "number" and excess > 0.01 * (each.high - each.low):
                sentence += (
                    f" This is an extrapolation: in the data, {self.name_of(each.feature)} runs "
                    f"from {each.low:.6g} to {each.high:.6g}."
                )
                break
        probabilities = probabilities_chart(found, problem, self.threshold)
        withheld = "The waterfall is withheld, as some weights have no finite estimate."
        return PredictionReport(sentence, probabilities, withheld if is_arbitrary else chart)


def _rounded(value: float) -> float:
    return value if value.is_integer() else float(f"{value:.6g}")
