"""The rivals that a race puts beside the current settings, each with a short name."""

from collections.abc import Iterable
from dataclasses import replace

from logreg_core.data.problem import Problem
from logreg_core.live.frame import Race, Rival
from logreg_core.messages import InputError, short_number
from logreg_core.settings import OPTIONS, Settings
from logreg_core.training.defaults import step_rule
from logreg_core.training.snapshot import Snapshot


def race_of_alphas(alphas: Iterable[float]) -> Race:
    return {f"α {short_number(alpha)}": {"alpha": alpha} for alpha in alphas}


def alpha_race(problem: Problem, settings: Settings) -> Race:
    alpha = step_rule(problem, settings).alpha
    alphas = (float(f"{alpha * factor:.3g}") for factor in (0.01, 0.1, 10, 100))
    return _possible(race_of_alphas(alphas), problem, settings)


def optimizer_race(problem: Problem, settings: Settings) -> Race:
    """Each at its own default α, since the same number means something else to each."""
    race: Race = {
        title: {"optimizer": name, "alpha": None}
        for name, title in (OPTIONS["optimizer"].choices or {}).items()
        if name != settings.optimizer
    }
    return _possible(race, problem, settings)


def name_among(race: Race, run: Snapshot) -> str:
    """What to call the current run beside its rivals."""
    if any("optimizer" in rival for rival in race.values()):
        return OPTIONS["optimizer"].format(run.settings.optimizer)
    return next(iter(race_of_alphas([run.rule.alpha])))


def _possible(race: Race, problem: Problem, settings: Settings) -> Race:
    def can_run(rival: Rival) -> bool:
        try:
            step_rule(problem, replace(settings, **rival))
        except InputError:  # as for Newton's method with an L1 penalty
            return False
        return True

    return {name: rival for name, rival in race.items() if can_run(rival)}
