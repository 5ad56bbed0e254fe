"""The verdict on a model, such as converged or unstable, and the remedies for a bad one.

A verdict compares the cost with the optimum, so it is not the same as why the run stopped.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from logreg_core.data.checks import Check, DataRemedy
from logreg_core.data.problem import Problem
from logreg_core.formatting import short_number
from logreg_core.gradient_descent import penalty
from logreg_core.model.inference import Statistics
from logreg_core.model.metrics import Evaluation, likelihood_ratio_p, null_cost
from logreg_core.model.polynomial_trial import BetterDegree
from logreg_core.optimizers import newton
from logreg_core.settings import OPTIONS, Settings
from logreg_core.training.defaults import MAX_HESSIAN_SIDE, default_alpha, default_epsilon
from logreg_core.training.firth import why_not_firth
from logreg_core.training.snapshot import Snapshot
from logreg_core.training.solver import Optimum

# "short" is the JSON value for "not converged".
VerdictName = Literal["separable", "converged", "unstable", "unknown", "short"]
# A deviance this near the lowest puts every weight within a third of a standard error of its best.
_CLOSE_DEVIANCE = 0.1
_SIGNIFICANCE = 0.05
_MAX_STEPS = int((OPTIONS["max_steps"].limits or (0, 0))[1])
_LONG_RUN = 100_000  # steps; more of the same is unlikely to help
_MIN_EPSILON = 1e-15


@dataclass(frozen=True)
class Verdict:
    """Whether a model converged, as a name and a sentence for the user."""

    name: VerdictName
    sentence: str
    is_weak: bool = False  # converged, but no better than the intercept-only model or the majority
    is_separable: bool = False  # not converged, and there is no optimum to converge to


def verdict_of(
    run: Snapshot, evaluation: Evaluation, optimum: Optimum | None, model: int
) -> Verdict:
    """Return the verdict on one model. `optimum` is None while it is still being computed."""
    problem, cost = run.problem, run.costs[model]
    m, correct = problem.train.n_cases, evaluation.correct_by_model[model]
    best = optimum.costs[model] if optimum else None
    if optimum and optimum.is_firth:
        return Verdict(
            "converged", f"Converged to Firth's estimate, at which the cost is {cost:.4g}."
        )
    if correct == m and not problem.penalised:
        if not problem.family.is_joint and not problem.outcome_counts(model)[-1]:
            sentence = "Its class has no training row, so it never predicts that class."
            return Verdict("separable", sentence)
        where = " at a threshold of 0.5" if _correct_rows(evaluation, model) < m else ""
        return Verdict(
            "separable",
            f"Separable: it classifies all {m:,} training {problem.noun}s correctly{where}, so "
            "there is no "
            "optimum and its weights grow without bound.",
        )
    if (
        best is not None
        and 2 * m * (cost - best) <= _CLOSE_DEVIANCE
        and not _oscillates(run, model)
    ):
        return _converged(run, evaluation, best, model)
    if run.stopped[model] == "overflow":
        return Verdict("unstable", "Unstable: its steps grew until the numbers overflowed.")
    if _keeps_rising(run, model):
        step = run.last_rise[model]
        sentence = f"Unstable: its cost, now {cost:.3g}, last rose at step {step:,}."
        return Verdict("unstable", sentence)
    if best is None:
        why = "could not be found" if optimum else "is still being computed"
        return Verdict("unknown", f"Its cost is {cost:.4g}, and the optimum {why}.")
    if optimum and optimum.separable[model]:
        sentence = f"Not converged: its cost is {cost:.3g}, and the classes are separable."
        return Verdict("short", sentence, is_separable=True)
    now, lowest = distinct_texts(cost, best)
    return Verdict("short", f"Not converged: its cost is {now}, and the optimum's is {lowest}.")


def verdicts_of(evaluation: Evaluation, run: Snapshot, optimum: Optimum | None) -> tuple[str, ...]:
    """Return the name of each model's verdict."""
    return tuple(verdict_of(run, evaluation, optimum, n).name for n in range(len(run.steps)))


def _converged(run: Snapshot, evaluation: Evaluation, best: float, model: int) -> Verdict:
    problem, cost = run.problem, run.costs[model]
    m, majority = problem.train.n_cases, int(problem.outcome_counts(model).max())
    correct, null = _correct_rows(evaluation, model), null_cost(problem, model)
    theta = run.theta.T if problem.family.is_joint else run.theta[model]
    log_loss = best - penalty(theta, problem.l2, problem.l1) / m
    if likelihood_ratio_p(problem, model, log_loss) > _SIGNIFICANCE:
        sentence = (
            f"Converged at cost {cost:.4g}, which is not significantly below the intercept-only "
            f"model's {null:.4g}."
        )
        return Verdict("converged", sentence, is_weak=True)
    if correct <= majority and not problem.balanced:  # those weights give up accuracy on purpose
        threshold = evaluation.model.threshold
        where = f" at a threshold of {threshold:g}" if evaluation.model.cutoff else ""
        sentence = (
            f"Converged at cost {cost:.4g}, below the intercept-only model's {null:.4g}, though "
            f"its accuracy{where} ({correct / m:.1%}) is no better than predicting the majority "
            f"class ({majority / m:.1%})."
        )
        return Verdict("converged", sentence, is_weak=not evaluation.model.cutoff)
    return Verdict("converged", f"Converged: its cost is {cost:.4g}, and the optimum's {best:.4g}.")


def _correct_rows(evaluation: Evaluation, model: int) -> int:
    """The training rows that one model classifies correctly, at the threshold if there is one."""
    is_alone = evaluation.model.problem.n_models == 1
    return evaluation.train.correct if is_alone else evaluation.correct_by_model[model]


def _keeps_rising(run: Snapshot, model: int) -> bool:
    """Whether the cost rose in the last half of the steps since α was last changed."""
    halfway = _halfway(run, model)
    if run.last_rise[model] <= halfway:
        return False
    if not run.settings.optimizer_traits.uses_batches:
        return True
    # A mini-batch cost is always noisy, so it must rise well above log K, the cost at θ = 0.
    curve, classes = run.curves[model], len(run.problem.outcome_counts(model))
    return bool(np.max(curve.highest[curve.steps > halfway]) > 1.25 * math.log(classes))


def _oscillates(run: Snapshot, model: int) -> bool:
    """Whether a model that has not settled keeps leaving the optimum, even if it is there now."""
    if run.stopped[model] in ("epsilon", "optimum") or not _keeps_rising(run, model):
        return False
    curve = run.curves[model]
    is_late = curve.steps > _halfway(run, model)
    rises = curve.highest[is_late][1:] - np.minimum.accumulate(curve.lowest[is_late])[:-1]
    return bool(2 * run.problem.train.n_cases * rises.max(initial=0) > _CLOSE_DEVIANCE)


def _halfway(run: Snapshot, model: int) -> float:
    """The step midway between the last change of α and now."""
    since = max((c.steps[model] for c in run.changes if c.setting == "alpha"), default=0)
    return (since + run.steps[model]) / 2


def distinct_texts(cost: float, best: float) -> tuple[str, str]:
    """Format two costs with the fewest digits, from 3 to 12, that tell them apart."""
    texts = [(f"{cost:.{digits}g}", f"{best:.{digits}g}") for digits in range(3, 13)]
    return next((pair for pair in texts if pair[0] != pair[1]), texts[-1])


@dataclass(frozen=True)
class Remedy:
    """A suggested change to the settings or the data, after which to train again."""

    label: str
    changes: Mapping[str, Any]
    restart: bool = False  # even where the settings would let the run go on
    reason: str = ""  # a sentence, where the verdict does not already say why
    data: DataRemedy | None = None  # a change to the table, in place of one to the settings
    is_firth: bool = False  # solve by Firth's method, in place of training


_STANDARDISE = Remedy("Standardise", {"scale": True})
_ADD_A_PENALTY = Remedy("Add a penalty", {"l2": 1.0})


def remedies(
    verdict: Verdict,
    run: Snapshot,
    settings: Settings,
    model: int,
    statistics: Statistics | None = None,
    better: BetterDegree | None = None,
    checks: Sequence[Check] = (),
) -> list[Remedy]:
    """Return the changes that could fix a model's verdict, the likeliest first."""
    problem = run.problem
    if verdict.name == "unstable":
        return _for_instability(run, settings)
    if verdict.name == "short":
        penalise = [_ADD_A_PENALTY] if verdict.is_separable else []
        return penalise + _for_non_convergence(run, settings, model) if run.stopped[model] else []
    if verdict.name == "unknown":
        return [_STANDARDISE] if run.stopped[model] and not problem.scaled else []
    if verdict.name == "separable" or (statistics and statistics.unbounded_terms):
        leave_out = _for_leaks(problem, checks)
        firth = [] if why_not_firth(problem) else [Remedy("Use Firth's method", {}, is_firth=True)]
        # An α above 2/L can work on separable rows, but would make a penalised run diverge.
        if not settings.optimizer_traits.uses_hessian and (
            (settings.alpha or 0) * (problem.max_curvature + 1 / problem.train.n_cases) > 2
        ):
            return [
                *leave_out,
                Remedy("Add a penalty and lower α", {"l2": 1.0, "alpha": None}),
                *firth,
            ]
        return [*leave_out, _ADD_A_PENALTY, *firth]
    if verdict.is_weak and max(problem.l1, problem.l2) > 1:
        return [Remedy("Lower the penalty", {"l1": min(problem.l1, 1), "l2": min(problem.l2, 1)})]
    if better:
        reason = (
            f"Degree {better.degree} lowers the cross-validated cost from "
            f"{better.cost_before:.3g} to {better.cost_after:.3g}."
        )
        return [Remedy("Try polynomial terms", {"degree": better.degree}, reason=reason)]
    return []


def _for_leaks(problem: Problem, checks: Sequence[Check]) -> list[Remedy]:
    in_model = {problem.table.columns[feature].name for feature in problem.task.features}
    return [
        Remedy(remedy.label, {}, data=remedy)
        for check in checks
        if check.kind == "leak" and not in_model.isdisjoint(check.columns)
        for remedy in check.remedies
    ]


def _for_instability(run: Snapshot, settings: Settings) -> list[Remedy]:
    problem, alpha = run.problem, run.rule.alpha
    default = default_alpha(problem, settings)
    if settings.optimizer_traits.overshoots and alpha <= default and run.step < 1000:
        # These overshoot at first by design, and settle by themselves.
        return [Remedy("Continue", {"max_steps": max(run.rule.max_steps, 10_000)})]
    # Weights that have diverged would take very long to come back, so the run starts again.
    found = [_new_alpha("Lower", default if default < alpha else alpha / 10, {}, restart=True)]
    # Standardised terms have λmax ≤ their number, which bounds L without building them.
    terms = 1 + len(problem.terms)
    curvature = terms * problem.class_weights.max() * problem.family.max_curvature
    is_safe_then = alpha < 2 / (curvature + problem.l2 / problem.train.n_cases)
    if not problem.scaled and settings.optimizer_traits.is_monotone and is_safe_then:
        found.insert(0, _STANDARDISE)
    return found


def _for_non_convergence(run: Snapshot, settings: Settings, model: int) -> list[Remedy]:
    problem, (alpha, epsilon, limit) = run.problem, run.rule
    steps, default = run.steps[model], default_alpha(problem, settings)
    more = min(max(10 * limit, 1000), _MAX_STEPS)
    extension = {"max_steps": more} if limit - steps < limit / 2 else {}

    found = [] if problem.scaled else [_STANDARDISE]
    suits_newton = not problem.l1 and problem.weights_per_model <= MAX_HESSIAN_SIDE
    if steps >= _LONG_RUN and suits_newton and not settings.optimizer_traits.uses_hessian:
        changes = {"optimizer": newton.OPTIMIZER.name, "alpha": None}
        found.append(Remedy("Use Newton's method", changes))
    is_noisy = settings.optimizer_traits.uses_batches and run.last_rise[model] > steps / 2
    if is_noisy:
        found.append(_new_alpha("Lower", alpha / 10, {"max_steps": min(steps + limit, _MAX_STEPS)}))
    elif alpha < default / 10 and not any(change.setting == "alpha" for change in run.changes):
        found.append(_new_alpha("Raise", default, extension))
    if run.stopped[model] == "epsilon" and epsilon > _MIN_EPSILON:
        lower = float(f"{min(epsilon / 100, default_epsilon(problem.train.n_cases)):.2g}")
        found.append(Remedy(f"Lower ε to {short_number(lower)}", {"epsilon": lower, **extension}))
    elif run.stopped[model] == "step_limit" and more > limit and not is_noisy:
        found.append(Remedy(f"Continue to {more:,} steps", {"max_steps": more}))
    return found


def _new_alpha(verb: str, alpha: float, others: Mapping[str, Any], restart: bool = False) -> Remedy:
    alpha = float(f"{alpha:.2g}")
    return Remedy(f"{verb} α to {short_number(alpha)}", {"alpha": alpha, **others}, restart)
