"""Which runs can be drawn together, and what to say of how they differ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logreg_core.data.problem import Problem
from logreg_core.live.takes import Pin
from logreg_core.messages import counted, short_number
from logreg_core.settings import OPTIONS, Settings
from logreg_core.training.snapshot import Snapshot

_SHORT_NAMES = {"epsilon": "ε", "l2": "L2", "l1": "L1", "max_steps": "limit"}


class Comparability(NamedTuple):
    """Each implies those before it."""

    data: bool  # so the boundaries compare
    cost: bool  # so the cost curves do
    weights: bool  # so the paths do


def comparability(one: Problem, other: Problem) -> Comparability:
    if one is other:
        return Comparability(True, True, True)
    columns = [[each for each in p.table.columns if not each.formula] for p in (one, other)]
    data = (
        columns[0] == columns[1]
        and (one.task.target, set(one.inputs)) == (other.task.target, set(other.inputs))
        and (one.classes.names, one.fills.keys()) == (other.classes.names, other.fills.keys())
        and np.array_equal(
            one.table_rows[: one.train.n_rows], other.table_rows[: other.train.n_rows]
        )
    )
    same_terms = list(one.terms) == list(other.terms)
    rules = [(p.softmax, p.balanced, p.l2, p.l1) for p in (one, other)]
    cost = data and rules[0] == rules[1] and (same_terms or not one.penalised)
    return Comparability(data, cost, cost and same_terms)


def describe_differences(pins: Sequence[Pin]) -> list[str]:
    """Each run's α, and whatever else differs among them."""
    facts = [_facts(pin) for pin in pins]
    varying = [n for n, column in enumerate(zip(*facts, strict=True)) if len(set(column)) > 1]
    return [", ".join(filter(None, (each[n] for n in sorted({0, *varying})))) for each in facts]


def _facts(pin: Pin) -> list[str]:
    run, problem = pin.progress.snapshot, pin.problem
    names = problem.input_names
    changed = " (changed)" * any(change.setting == "alpha" for change in run.changes)
    return [
        f"α {short_number(run.rule.alpha)}{changed}",
        *(_said(pin.setup.settings, name) for name in OPTIONS if not OPTIONS[name].live),
        "own start" * pin.progress.recording.has_own_start,
        "scaling held" * (problem.has_fixed_preprocessing and problem.table.is_edited),
        problem.table.name,
        " and ".join(names) if len(names) < 3 else counted(len(names), "feature"),
        " against ".join(reversed(problem.classes.names)) * (len(problem.classes.names) == 2),
        *(_said(pin.setup.settings, name) for name in ("epsilon", "max_steps", "threshold")),
    ]


def _said(settings: Settings, name: str) -> str:
    option, value = OPTIONS[name], getattr(settings, name)
    if name in ("optimizer", "multiclass"):
        return option.format(value)
    if name == "scale":
        return "standardised" if value else "unscaled"
    return f"{_SHORT_NAMES.get(name, option.label.lower())} {option.format(value).lower()}"


def lowest_cost(runs: Sequence[Snapshot]) -> int | None:
    """Which of several runs on the same task is ahead. None unless they have the same rows."""
    rows = {(each.problem.train.n_rows, each.problem.test.n_rows) for each in runs}
    costs = np.nan_to_num([sum(each.costs) for each in runs], nan=np.inf)
    is_begun = len(runs) > 1 and all(each.step for each in runs)
    return int(costs.argmin()) if is_begun and len(rows) == 1 else None
