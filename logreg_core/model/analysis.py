"""All that Explain and `logreg summary` say about one model, each part computed when first used."""

import math
from collections.abc import Callable, Hashable, Mapping
from copy import copy
from dataclasses import replace
from itertools import combinations
from threading import RLock
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from logreg_core.arrays import Matrix
from logreg_core.data.blocks import second_moments
from logreg_core.data.edits import with_rows_changed, without_rows
from logreg_core.data.preprocessing import Term
from logreg_core.data.problem import Problem, build_problem
from logreg_core.data.table import Table
from logreg_core.data.task import Task
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import short_number, shortened
from logreg_core.model.effects import Comparison, Effect, Margins
from logreg_core.model.fit import Fit, solve_exactly
from logreg_core.model.inference import Z_95, Contrast, Statistics, compute_statistics
from logreg_core.model.influence import Inflation, Influence, influence_of, variance_inflation
from logreg_core.model.likelihood_ratio import (
    LikelihoodRatio,
    feature_tests,
    model_test,
    terms_made_from,
    why_no_tests,
)
from logreg_core.model.metrics import ScoredRows
from logreg_core.model.prediction import FeatureInput, Model, inputs_of
from logreg_core.model.validation import (
    PathValidation,
    default_folds,
    out_of_fold,
    score_test_rows,
    validate_path,
)
from logreg_core.settings import Settings
from logreg_core.training.path import Penalty, PenaltyPath, default_lambdas, solve_path

Part = TypeVar("Part")
_CANDIDATE_CLASSES = 4
_MAX_RANKING_WORK = 2e8  # rows × weights² × features, for likelihood-ratio tests that are quick


class OddsRatio(NamedTuple):
    """One term's change in log-odds for a chosen step. Either figure is NaN if it is withheld."""

    name: str
    members: tuple[int, ...]  # the features in the term
    log_odds: float
    standard_error: float
    remark: str = ""  # why it has no estimate
    short_names: tuple[str, ...] = ()  # ever shorter, for where there is little room

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wald interval of the log-odds."""
        return (
            self.log_odds - Z_95 * self.standard_error,
            self.log_odds + Z_95 * self.standard_error,
        )

    @property
    def p(self) -> float:
        return math.erfc(abs(self.log_odds / self.standard_error) / math.sqrt(2))


class Analysis:
    """The exact fit of one model, with its tests, cross-validation, effects and diagnostics.

    Any thread may ask for a part. One that cannot be computed raises `InputError` with the reason.
    """

    def __init__(
        self,
        table: Table,
        task: Task,
        settings: Settings,
        firth: bool = False,
        folds: float | None = None,
    ) -> None:
        self.table, self.task, self.firth, self._folds = table, task, firth, folds
        self.settings = replace(settings, multiclass="softmax")
        self._parts: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, RLock] = {}
        self._on_progress: ProgressCallback = lambda _: None

    @classmethod
    def of(cls, fit: Fit, folds: float | None = None) -> Self:
        """The analysis of a model that has been solved already."""
        problem = fit.problem
        analysis = cls(problem.table, problem.task, fit.settings, fit.optimum.is_firth, folds)
        analysis._parts |= {"problem": problem, "fit": fit, "statistics": fit.statistics[0]}
        return analysis

    def reporting_to(self, on_progress: ProgressCallback) -> Self:
        """The same analysis, sharing its parts, whose work calls `on_progress`."""
        twin = copy(self)
        twin._on_progress = on_progress  # noqa: SLF001
        return twin

    def _part(self, key: Hashable, compute: Callable[[], Part]) -> Part:
        with self._locks.setdefault(key, RLock()):
            if key not in self._parts:
                self._check()
                self._parts[key] = compute()
        part: Part = self._parts[key]
        return part

    def _check(self) -> None:
        self._on_progress(0)

    def _derived(self, table: Table, task: Task) -> "Analysis":
        return Analysis(table, task, self.settings, self.firth, self._folds)

    # The fit

    @property
    def problem(self) -> Problem:
        return self._part("problem", lambda: build_problem(self.table, self.task, self.settings))

    @property
    def fit(self) -> Fit:
        return self._part(
            "fit", lambda: solve_exactly(self.problem, self.settings, self.firth, self._check)
        )

    @property
    def model(self) -> Model:
        return self.model_at(self.settings.threshold)

    def model_at(self, threshold: float) -> Model:
        return Model(self.problem, self.fit.optimum.theta, threshold)

    @property
    def statistics(self) -> Statistics:
        return self._part(
            "statistics", lambda: compute_statistics(self.fit.optimum, check=self._check)[0]
        )

    @property
    def is_separable(self) -> bool:
        """Whether the classes are completely separated, so that no weight has an estimate."""
        return self.fit.optimum.separable[0]

    # Coefficients

    def comparison(self, wanted: tuple[int, int] | None = None) -> Comparison:
        """The wanted pair of labels if both have rows, or else the largest with estimates."""
        names, present = (
            self.problem.classes.names,
            np.flatnonzero(self.problem.training_counts).tolist(),
        )
        if len(names) > 2 and wanted and wanted[0] != wanted[1] and {*wanted} <= {*present}:
            return Comparison(*wanted)
        if len(names) == 2:
            return Comparison(1, 0)
        largest = sorted(present, key=lambda label: -self.problem.training_counts[label])[
            :_CANDIDATE_CLASSES
        ]
        pairs = (Comparison(later, earlier) for earlier, later in combinations(largest, 2))
        return self._part(
            "comparison",
            lambda: min(pairs, key=lambda each: np.isnan(self.contrast(each).coefficients).sum()),
        )

    def contrast(self, comparison: Comparison) -> Contrast:
        """The coefficients of a comparison, for the terms as they are shown."""
        problem, covariance = self.problem, self.statistics.covariance
        to_units, names = self.model.centring.from_trained, problem.classes.names
        if covariance:
            return covariance.contrast(*comparison, to_units, problem)
        theta = self.model.by_class
        weights = to_units @ (theta[comparison.positive] - theta[comparison.against])
        is_unknown = np.isin(problem.term_names, self.statistics.unbounded_terms or ())
        is_unknown |= np.isin(problem.term_names, self.statistics.collinear_terms)
        pair = names[comparison.positive], names[comparison.against]
        return Contrast(*pair, np.where(is_unknown, np.nan, weights), np.full(len(weights), np.nan))

    def default_unit(self, feature: int) -> float:
        """The largest power of ten up to 1.5 of a feature's standard deviations within a class."""
        column = self.table.columns[feature]
        deviation = self.margins(
            tuple(range(len(self.problem.classes.names)))
        ).within_class_deviation(feature)
        unit = float(f"1e{math.floor(math.log10(1.5 * deviation))}") if deviation > 1e-100 else 1.0
        return max(unit, 1.0) if column.is_whole else unit

    def odds_ratios(
        self, comparison: Comparison, units: Mapping[int, float], per_deviation: bool = False
    ) -> list[OddsRatio]:
        """Each term's effect for a step of its `units`, or of a standard deviation."""
        problem, contrast = self.problem, self.contrast(comparison)
        steps = {
            n: self._deviation(n) if per_deviation and column.n_distinct != 2 else units[n]
            for n in problem.task.features
            if (column := self.table.columns[n]).kind == "number"
        }
        found = []
        for n, term in enumerate(problem.terms, start=1):
            step = math.prod(
                steps.get(factor.feature, 1.0) ** power for factor, power in term.powers
            )
            estimate, error = step * contrast.coefficients[n], step * contrast.standard_errors[n]
            remark = "collinear" if term.name in self.statistics.collinear_terms else "unbounded"
            name, *shorter = self._names_of(
                term, self.model.centring.term_names[n], step, per_deviation
            )
            members = tuple(sorted(term.features))
            if condition := term.is_linear and self._condition_of(members[0]):
                name, shorter = (
                    f"{name}, at {condition}",
                    [f"{each}, at {shortened(condition, 20)}" for each in shorter],
                )
            found.append(
                OddsRatio(
                    name,
                    members,
                    estimate,
                    error,
                    remark if math.isnan(estimate) else "",
                    tuple(shorter),
                )
            )
        return found

    def _condition_of(self, feature: int) -> str:
        """The values of the features that one interacts with, at which its own term holds."""
        problem, columns = self.problem, self.table.columns
        formulas = (columns[n].formula for n in self.task.features)
        products = [each.sources for each in formulas if each and each.is_interaction]
        others = {
            n for each in (*self.task.interactions, *products) if feature in each for n in each
        } - {feature}
        origins = {factor.feature: origin for factor, origin in self.model.centring.origins.items()}

        def value_of(n: int) -> str:
            is_centred = any({feature, n} <= {*each} for each in self.task.interactions)
            return columns[n].text_of(
                problem.references.get(n, origins.get(n, 0) if is_centred else 0)
            )

        return ", ".join(f"{columns[n].name} = {value_of(n)}" for n in sorted(others))

    def _deviation(self, feature: int) -> float:
        rows = slice(self.problem.train.n_rows)
        values, counts = self.problem.values(feature, rows), self.problem.counts_of(rows)
        return float(np.sqrt(np.cov(values, fweights=counts))) or 1.0

    def _names_of(self, term: Term, centred: str, step: float, per_deviation: bool) -> list[str]:
        """A term's name with its step or its reference level, and then shorter forms of that."""
        factor = term.powers[0][0]
        column = self.table.columns[factor.feature]
        names = [column.name, shortened(column.name, 24), shortened(column.name, 12)]
        if not term.is_linear:
            size = "SD" if per_deviation else short_number(step)
            return [centred if step == 1 else f"{centred}, per {size}"]
        if factor.level is not None:
            level, reference = (
                column.levels[n] for n in (factor.level, self.problem.references[factor.feature])
            )
            with_reference = (f"{name}: {level} vs {reference}" for name in names[:2])
            return [*with_reference, *(f"{name}: {level}" for name in names)]
        if column.n_distinct == 2 and column.bounds == (0, 1) and step == 1:
            return [column.name]
        size = f"{short_number(step)} {column.unit}".rstrip()
        size = f"SD ({step:.3g})" if per_deviation and column.n_distinct != 2 else size
        return [f"{name}, per {size}" for name in names]

    @property
    def tests(self) -> list[LikelihoodRatio]:
        """The likelihood-ratio test of each feature and interaction."""
        return self._part(
            "tests", lambda: feature_tests(self.fit.optimum, self.statistics, self._on_progress)
        )

    @property
    def model_test(self) -> LikelihoodRatio:
        return self._part(
            "model test", lambda: model_test(self.fit.optimum, self.statistics, self._check)
        )

    @property
    def inflation(self) -> list[Inflation]:
        return self._part("inflation", lambda: variance_inflation(self.problem, self.statistics))

    @property
    def is_ranked_by_tests(self) -> bool:
        """Whether `ranking` uses likelihood-ratio tests, as for two classes and few rows."""
        problem = self.problem
        work = problem.train.n_rows * problem.weights_per_model**2 * len(problem.inputs)
        has_tests = not (problem.family.is_joint or why_no_tests(problem) or self.is_separable)
        return has_tests and work < _MAX_RANKING_WORK

    def ranking(self, comparison: Comparison) -> dict[int, float]:
        """The strength of each input, strongest first.

        It is χ² − df of the input's test, or else the deviation of what it adds to the log-odds.
        """
        problem, strengths = self.problem, {}
        if self.is_ranked_by_tests:
            by_feature = {
                test.members[0]: test.chi2 - test.df
                for test in self.tests
                if len(test.members) == 1
            }
            for each in problem.inputs:
                made = (n for n in by_feature if each in self.table.sources_of(n))
                strengths[each] = max(by_feature[n] for n in made)
        else:
            margins, theta = self.margins(comparison[::-1]), self.model.by_class
            weights = (theta[comparison.positive] - theta[comparison.against])[1:]
            for each in problem.inputs:
                own = np.flatnonzero(terms_made_from(problem, (each,)))
                added = margins.x[:, 1 + own] @ weights[own]
                strengths[each] = float(np.sqrt(np.cov(added, aweights=margins.weights, ddof=0)))
        return dict(sorted(strengths.items(), key=lambda item: -item[1]))

    # Effects

    def margins(self, labels: tuple[int, ...]) -> Margins:
        return self._part(("margins", labels), lambda: Margins(self.model, self.statistics, labels))

    def effect(self, feature: int, labels: tuple[int, ...], moderator: int | None = None) -> Effect:
        """The effect of an input on the probability of the last of two classes, or of them all."""
        if self.is_separable:
            raise InputError(self.statistics.withheld)
        key = "effect", feature, labels, moderator
        return self._part(key, lambda: self.margins(labels).effect(feature, moderator))

    # Performance

    @property
    def folds(self) -> float:
        return default_folds(self.problem) if self._folds is None else self._folds

    @property
    def cross_validated(self) -> ScoredRows:
        def compute() -> ScoredRows:
            optimum = self.fit.optimum
            return out_of_fold(
                optimum, self.statistics, self.settings, self.folds, self._on_progress
            )

        return self._part("cross-validated", compute)

    @property
    def held_out(self) -> ScoredRows:
        """Predictions of rows that the model did not see: the test rows, or else every fold's."""
        if not self.problem.test.n_rows:
            return self.cross_validated
        return self._part("tested", lambda: score_test_rows(self.fit.optimum))

    # Diagnostics

    def of_pair(self, comparison: Comparison) -> "Analysis":
        """The two-class model of a comparison, fitted on the rows of those classes."""
        levels = [self.problem.classes.levels[label] for label in comparison]
        if len(self.problem.classes.names) == 2:
            return self
        task = replace(self.task, classes=tuple(sorted(levels)), positive=levels[0])
        pair = self._part(("pair", comparison), lambda: self._derived(self.table, task))
        return pair.reporting_to(self._on_progress)

    @property
    def influence(self) -> Influence:
        return self._part("influence", lambda: influence_of(self.model, self.statistics))

    def without_case(self, row: int) -> "Analysis":
        """The same model fitted without a row of the table, or with counts without one case."""
        table, rows = self.table, np.array([row])
        if table.count_column is None or table.cases is None:
            table = without_rows(table, rows)
        else:
            table = with_rows_changed(table, rows, {table.count_column: table.cases[rows] - 1.0})
        return self._derived(table, self.task).reporting_to(self._on_progress)

    # Predictions

    @property
    def inputs(self) -> list[FeatureInput]:
        return self._part("inputs", lambda: inputs_of(self.problem, self.problem.inputs))

    # The penalty path

    def path(self, penalty: Penalty) -> PenaltyPath:
        """The optimum at each default λ of one penalty, without the other."""

        def compute() -> PenaltyPath:
            problem = replace(self.problem, l1=0.0, l2=0.0)
            return solve_path(
                problem, penalty, default_lambdas(problem, penalty), self._on_progress
            )

        return self._part(("path", penalty), compute)

    def path_validation(self, penalty: Penalty) -> PathValidation:
        def compute() -> PathValidation:
            problem, settings = (
                replace(self.problem, l1=0.0, l2=0.0),
                replace(self.settings, l1=0, l2=0),
            )
            return validate_path(problem, settings, penalty, self.folds, self._on_progress)

        return self._part(("path validation", penalty), compute)

    def per_deviation(self, slopes: Matrix) -> Matrix:
        """Slopes as trained, (..., terms), as the change in log-odds for one standard deviation."""
        if self.problem.scaled:
            return slopes
        moments = self._part("moments", lambda: second_moments(self.problem.train))
        variances = moments.diagonal() - moments[0] ** 2
        return np.asarray(slopes * np.sqrt(variances[1:].clip(0)))
