"""Likelihood-ratio tests: of a whole feature, of the model, and between nested models."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices
from logreg_core.data.blocks import with_terms
from logreg_core.data.preprocessing import Terms
from logreg_core.data.problem import Problem
from logreg_core.errors import CancelCheck, InputError, ProgressCallback
from logreg_core.model.inference import Statistics, basis_of
from logreg_core.model.metrics import chi_squared_tail, null_cost
from logreg_core.training.evaluator import LossEvaluator
from logreg_core.training.firth import minimise_firth
from logreg_core.training.objective import objective_of
from logreg_core.training.solver import Optimum, solve

_UNEXPLAINED = 1e-9  # the share of a term's squared norm, below which other terms make it
_BLOCKS_PER_PART = 128
# From the terms to keep: the rise in deviance, and the number of weights that are lost.
_Restriction = Callable[[Indices, CancelCheck], tuple[float, int]]


class LikelihoodRatio(NamedTuple):
    """A test of whether some terms improve the fit: the fall in deviance, against χ²."""

    feature: str
    chi2: float
    df: int
    p: float
    members: tuple[int, ...] = ()  # the feature's column, or the columns of an interaction
    has_dependents: bool = False  # interactions or formulas made from it were dropped with it

    @classmethod
    def of(cls, name: str, chi2: float, df: int) -> "LikelihoodRatio":
        chi2 = max(chi2, 0.0) if df else 0.0
        return cls(name, chi2, df, chi_squared_tail(chi2, df) if df else math.nan)


def why_no_tests(problem: Problem) -> str:
    """Why a problem's likelihood cannot be tested, or "" if it can."""
    if problem.penalised:
        return (
            "A penalised fit does not maximise the likelihood, so it has no likelihood-ratio test."
        )
    if problem.balanced:
        return "Class weights count rows unequally, so a likelihood-ratio test would be wrong."
    return (
        "One-vs-rest models have no joint likelihood. Use softmax." if problem.n_models > 1 else ""
    )


def terms_made_from(problem: Problem, members: tuple[int, ...]) -> list[bool]:
    """For each term, whether it holds all these features, or formulas made from them."""
    table, features = problem.table, problem.task.features
    made_from = [{n for n in features if each in (n, *table.sources_of(n))} for each in members]
    return [all(not term.features.isdisjoint(each) for each in made_from) for term in problem.terms]


def feature_tests(
    optimum: Optimum, statistics: Statistics, on_progress: ProgressCallback = lambda _: None
) -> list[LikelihoodRatio]:
    """Test each feature and interaction, by fitting the model without it and all made from it."""
    problem, restrict = optimum.problem, _restriction(optimum, statistics)
    if optimum.separable[0]:  # every feature that the others can do without would get χ² = 0
        raise InputError(
            "The classes are completely separated, so a likelihood-ratio test cannot judge a "
            "feature."
        )
    groups = [*((each,) for each in problem.task.features), *problem.task.interactions]
    tests = []
    for n, members in enumerate(groups):
        is_dropped = terms_made_from(problem, members)
        kept = np.flatnonzero(~np.array([False, *is_dropped]))
        chi2, df = restrict(kept, partial(on_progress, n / len(groups)))
        dropped = (term for term, drops in zip(problem.terms, is_dropped, strict=True) if drops)
        has_dependents = any(term.features != {*members} for term in dropped)
        test = LikelihoodRatio.of(problem.table.name_of(members), chi2, df)
        tests.append(test._replace(members=members, has_dependents=has_dependents))
    return tests


def model_test(
    optimum: Optimum, statistics: Statistics, check: CancelCheck = lambda: None
) -> LikelihoodRatio:
    """Test the whole model against the one with an intercept alone."""
    return LikelihoodRatio.of("the model", *_restriction(optimum, statistics)(np.array([0]), check))


def _restriction(optimum: Optimum, statistics: Statistics) -> _Restriction:
    problem, cost = optimum.problem, optimum.costs[0]
    if why := why_no_tests(problem):
        raise InputError(why)
    if optimum.is_firth:
        return _firth_restriction(optimum)
    assert cost is not None
    rank = len(problem.term_names) - len(statistics.collinear_terms)
    scores = int(np.count_nonzero(problem.training_counts)) - 1

    def restrict(kept: Indices, check: CancelCheck) -> tuple[float, int]:
        check()
        lowest, smaller_rank = null_cost(problem, 0), len(kept)
        if len(kept) > 1:
            terms = list(problem.terms)
            smaller = Terms(terms[n - 1] for n in kept[1:])
            found = solve(
                replace(problem, terms=smaller, train=with_terms(problem.train, kept)),
                math.inf,
                check,
            )
            if found.costs[0] is None:
                raise InputError("The optimum of a smaller model was not found. Use fewer terms.")
            lowest = found.costs[0]
            smaller_rank = len(basis_of(found).kept) if statistics.collinear_terms else len(kept)
        return 2 * problem.train.n_cases * (lowest - cost), scores * (rank - smaller_rank)

    return restrict


def _firth_restriction(optimum: Optimum) -> _Restriction:
    """Both fits keep the penalty of the whole model, as in Heinze and Schemper's test."""
    problem, basis = optimum.problem, basis_of(optimum)
    lowest: dict[bytes, tuple[float, int]] = {}

    def fitted(kept: Indices, check: CancelCheck) -> tuple[float, int]:
        if kept.tobytes() not in lowest:
            columns = basis.from_trained[np.ix_(basis.kept, kept)]
            columns = columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
            axes, sizes, _ = np.linalg.svd(columns, full_matrices=False)
            span = axes[:, sizes > 1e-9]
            with LossEvaluator(objective_of(problem), basis.blocks) as evaluator:
                lowest[kept.tobytes()] = (
                    minimise_firth(evaluator, basis, span, check).cost,
                    span.shape[1],
                )
        return lowest[kept.tobytes()]

    def restrict(kept: Indices, check: CancelCheck) -> tuple[float, int]:
        cost, rank = fitted(np.arange(len(problem.term_names)), check)
        smaller_cost, smaller_rank = fitted(kept, check)
        return 2 * problem.train.n_cases * (smaller_cost - cost), rank - smaller_rank

    return restrict


def has_same_cases(one: Problem, other: Problem) -> bool:
    """Whether two problems are fitted to the same cases, with the same labels."""

    def cases(problem: Problem) -> list[Indices]:
        rows = slice(problem.train.n_rows)
        return [problem.table_rows[rows], problem.labels[rows], problem.train.counts]  # type: ignore[list-item]

    is_same_table = (one.table.name, one.table.n_rows) == (other.table.name, other.table.n_rows)
    return is_same_table and all(map(np.array_equal, cases(one), cases(other)))


def nested_test(smaller: Optimum, larger: Optimum) -> LikelihoodRatio | None:
    """Test a model against one that is nested in it. None unless it is, on the same cases."""
    problems = smaller.problem, larger.problem
    is_testable = not any(map(why_no_tests, problems)) and not (smaller.is_firth or larger.is_firth)
    if not (is_testable and has_same_cases(*problems)):
        return None
    inner, outer = basis_of(smaller), basis_of(larger)
    if len(inner.kept) >= len(outer.kept):
        return None
    # It is nested if a least-squares fit on the larger model's terms gives each of its own.
    width = len(inner.kept)
    gram = np.zeros((width + len(outer.kept),) * 2)
    for first in range(0, len(inner.blocks.x), _BLOCKS_PER_PART):
        parts = [
            each.blocks.x[first : first + _BLOCKS_PER_PART, each.kept] for each in (inner, outer)
        ]
        x = np.concatenate(parts, axis=1).transpose(1, 0, 2).reshape(len(gram), -1)
        gram += x @ x.T
    slopes = np.linalg.lstsq(gram[width:, width:], gram[width:, :width], rcond=None)[0]
    explained = (slopes * gram[width:, :width]).sum(axis=0) / gram.diagonal()[:width]
    if np.any(explained < 1 - _UNEXPLAINED) or smaller.costs[0] is None or larger.costs[0] is None:
        return None
    problem = larger.problem
    df = (len(outer.kept) - width) * (int(np.count_nonzero(problem.training_counts)) - 1)
    return LikelihoodRatio.of(
        "", 2 * problem.train.n_cases * (smaller.costs[0] - larger.costs[0]), df
    )
