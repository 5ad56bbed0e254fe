"""Whether a model is any good, which is not the same as why it stopped."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from logreg_core.analysis.metrics import Evaluation, likelihood_ratio_p, null_cost, outcome_counts
from logreg_core.training.optimum import Optimum
from logreg_core.training.snapshot import Snapshot

Name = Literal["separable", "converged", "unstable", "unknown", "short"]
# A deviance this near the lowest puts every weight within a third of a standard error of its best.
_CLOSE_DEVIANCE = 0.1
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Verdict:
    name: Name
    sentence: str
    is_weak: bool = (
        False  # converged, but no better than the intercept-only model or majority class
    )


def verdict_of(
    run: Snapshot, evaluation: Evaluation, optimum: Optimum | None, model: int
) -> Verdict:
    """The first that fits. `optimum` is None while it is still being worked out."""
    problem, cost = run.problem, run.costs[model]
    m, right = problem.train.n_rows, evaluation.correct_by_model[model]
    best = optimum.costs[model] if optimum else None
    if right == m and not (
        problem.penalised or outcome_counts(problem, model)[-1] or problem.softmax
    ):
        return Verdict(
            "separable", "It has no training row of its own, so it learns only to say no."
        )
    if right == m and not problem.penalised:
        where = " at a threshold of 0.5" if _correct_rows(evaluation, model) < m else ""
        return Verdict(
            "separable",
            f"Separable: it splits all {m:,} training rows perfectly{where}, so there is no "
            "optimum and its weights grow without end.",
        )
    if best is not None and 2 * m * (cost - best) <= _CLOSE_DEVIANCE:
        return _converged(run, evaluation, best, model)
    if run.stopped[model] == "overflow":
        return Verdict("unstable", "Unstable: its steps grew until the numbers overflowed.")
    if _keeps_rising(run, model):
        step = run.last_rise[model]
        return Verdict(
            "unstable", f"Unstable: its cost, now {cost:.3g}, rose as lately as step {step:,}."
        )
    if best is None:
        why = "could not be found" if optimum else "is still being worked out"
        return Verdict("unknown", f"Its cost is {cost:.4g}, and the optimum {why}.")
    if optimum and optimum.separable[model]:
        return Verdict(
            "short", f"Short: its cost is {cost:.3g}, but the rows can be split perfectly."
        )
    now, lowest = _told_apart(cost, best)
    return Verdict("short", f"Short of the optimum: its cost is {now}, and {lowest} is possible.")


def _converged(run: Snapshot, evaluation: Evaluation, best: float, model: int) -> Verdict:
    problem, cost = run.problem, run.costs[model]
    m, majority = problem.train.n_rows, int(outcome_counts(problem, model).max())
    correct, null = _correct_rows(evaluation, model), null_cost(problem, model)
    if likelihood_ratio_p(problem, model, best) > _SIGNIFICANCE:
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
        return Verdict("converged", sentence, is_weak=not where)
    return Verdict("converged", f"Converged: its cost is {cost:.4g}, and the optimum's {best:.4g}.")


def _correct_rows(evaluation: Evaluation, model: int) -> int:
    """The training rows that one model classifies correctly, at the threshold if there is one."""
    is_alone = evaluation.model.problem.n_models == 1
    return evaluation.train.correct if is_alone else evaluation.correct_by_model[model]


def _keeps_rising(run: Snapshot, model: int) -> bool:
    """In the last half of the steps since alpha was last changed."""
    since = max((c.steps[model] for c in run.changes if c.setting == "alpha"), default=0)
    halfway = (since + run.steps[model]) / 2
    if run.last_rise[model] <= halfway:
        return False
    if run.settings.optimizer != "minibatch":
        return True
    # Mini-batch always jitters. It is unstable only where it jumps to well above a blind guess.
    curve, classes = run.curves[model], len(outcome_counts(run.problem, model))
    return bool(np.max(curve.highest[curve.steps > halfway]) > 1.25 * math.log(classes))


def _told_apart(cost: float, best: float) -> tuple[str, str]:
    texts = [(f"{cost:.{digits}g}", f"{best:.{digits}g}") for digits in range(3, 13)]
    return next((pair for pair in texts if pair[0] != pair[1]), texts[-1])
