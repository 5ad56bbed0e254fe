"""What to change when a verdict is not the one hoped for, likeliest cure first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from logreg_core.analysis.polynomial_trial import BetterDegree
from logreg_core.analysis.statistics import Statistics
from logreg_core.analysis.verdict import Verdict
from logreg_core.data.checks import Check, DataRemedy
from logreg_core.data.problem import Problem
from logreg_core.messages import short_number
from logreg_core.settings import OPTIONS, Settings
from logreg_core.training.defaults import MAX_HESSIAN_SIDE, default_alpha, default_epsilon
from logreg_core.training.snapshot import Snapshot

_MOST_STEPS = int((OPTIONS["max_steps"].limits or (0, 0))[1])
_LONG_RUN = 100_000  # steps; more of the same is unlikely to help
_SMALLEST_EPSILON = 1e-15


@dataclass(frozen=True)
class Remedy:
    """Change these settings, and train."""

    label: str
    changes: Mapping[str, Any]
    restart: bool = False  # even where the settings would let the run go on
    reason: str = ""  # a sentence, where the verdict does not already say why
    data: DataRemedy | None = None  # a change to the table, in place of one to the settings


_STANDARDISE = Remedy("Standardise", {"scale": True})


def remedies(
    verdict: Verdict,
    run: Snapshot,
    settings: Settings,
    model: int,
    statistics: Statistics | None = None,
    better: BetterDegree | None = None,
    checks: Sequence[Check] = (),
) -> list[Remedy]:
    problem = run.problem
    if verdict.name == "unstable":
        return _for_instability(run, settings)
    if verdict.name == "short":
        return _for_falling_short(run, settings, model) if run.stopped[model] else []
    if verdict.name == "unknown":
        return [_STANDARDISE] if run.stopped[model] and not problem.scaled else []
    if verdict.name == "separable" or (statistics and statistics.unbounded_terms):
        leave_out = _for_leaks(problem, checks)
        # A rate that got away with it so far would make a penalised run explode.
        if (
            settings.optimizer != "newton"
            and (settings.alpha or 0) * (problem.max_curvature + 1 / problem.train.n_rows) > 2
        ):
            return [*leave_out, Remedy("Add a penalty and lower α", {"l2": 1.0, "alpha": None})]
        return [*leave_out, Remedy("Add a penalty", {"l2": 1.0})]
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
    usual = default_alpha(problem, settings)
    if settings.optimizer in ("momentum", "adam") and alpha <= usual and run.step < 1000:
        # These overshoot at first by design, and settle by themselves.
        return [Remedy("Go on", {"max_steps": max(run.rule.max_steps, 10_000)})]
    # Weights that were flung far out would take ages to come back, so the run starts again.
    found = [_new_alpha("Lower", usual if usual < alpha else alpha / 10, {}, restart=True)]
    # Standardised terms have λmax ≤ their number, which bounds L without building them.
    curvature = (
        (1 + len(problem.terms)) * problem.class_weights.max() / (2 if problem.softmax else 4)
    )
    is_safe_then = alpha < 2 / (curvature + problem.l2 / problem.train.n_rows)
    if not problem.scaled and settings.optimizer == "gd" and is_safe_then:
        found.insert(0, _STANDARDISE)
    return found


def _for_falling_short(run: Snapshot, settings: Settings, model: int) -> list[Remedy]:
    problem, (alpha, epsilon, limit) = run.problem, run.rule
    steps, usual = run.steps[model], default_alpha(problem, settings)
    more = min(max(10 * limit, 1000), _MOST_STEPS)
    room = {"max_steps": more} if limit - steps < limit / 2 else {}

    found = [] if problem.scaled else [_STANDARDISE]
    weights = run.theta.size // problem.n_models
    if (
        steps >= _LONG_RUN
        and settings.optimizer != "newton"
        and not problem.l1
        and weights <= MAX_HESSIAN_SIDE
    ):
        found.append(Remedy("Use Newton's method", {"optimizer": "newton", "alpha": None}))
    is_jittering = settings.optimizer == "minibatch" and run.last_rise[model] > steps / 2
    if is_jittering:
        found.append(
            _new_alpha("Lower", alpha / 10, {"max_steps": min(steps + limit, _MOST_STEPS)})
        )
    elif alpha < usual / 10 and not any(change.setting == "alpha" for change in run.changes):
        found.append(_new_alpha("Raise", usual, room))
    if run.stopped[model] == "epsilon" and epsilon > _SMALLEST_EPSILON:
        lower = float(f"{min(epsilon / 100, default_epsilon(problem.train.n_rows)):.2g}")
        found.append(Remedy(f"Lower ε to {short_number(lower)}", {"epsilon": lower, **room}))
    elif run.stopped[model] == "step_limit" and more > limit and not is_jittering:
        found.append(Remedy(f"Go on to {more:,} steps", {"max_steps": more}))
    return found


def _new_alpha(verb: str, alpha: float, others: Mapping[str, Any], restart: bool = False) -> Remedy:
    alpha = float(f"{alpha:.2g}")
    return Remedy(f"{verb} α to {short_number(alpha)}", {"alpha": alpha, **others}, restart)
