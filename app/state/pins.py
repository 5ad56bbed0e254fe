"""Runs that are kept for comparison: pinned runs, races, and which of them are comparable."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from logreg_core.data import Problem
from logreg_core.errors import InputError
from logreg_core.formatting import counted, short_number
from logreg_core.model import RunState, evaluate, verdicts_of
from logreg_core.project import MOST_PINS, Pin, Race, Rival, SavedRun, race_of_alphas
from logreg_core.settings import OPTIONS, Settings
from logreg_core.training import Recording, Snapshot, step_rule

from .optimum import OptimumTask
from .prepared import PreparedSetup
from .trainer import Trainer

_PREVIOUS = "Previous"

_SHORT_NAMES = {"epsilon": "ε", "l2": "L2", "l1": "L1", "max_steps": "limit"}


class Comparability(NamedTuple):
    """Each implies those before it."""

    data: bool  # so the boundaries compare
    cost: bool  # so the cost curves do
    weights: bool  # so the paths do


class Pins(QObject):
    changed = Signal()

    def __init__(
        self, trainer: Trainer, optimum_task: OptimumTask, prepared: PreparedSetup
    ) -> None:
        super().__init__(trainer)
        self.kept: list[Pin] = []
        self.race: Race = {}
        self.hidden: frozenset[str] | None = None  # the names out of sight, during a lesson
        self._trainer, self._optimum_task, self._prepared = trainer, optimum_task, prepared
        self._comparability: dict[Problem, Comparability] = {}
        optimum_task.changed.connect(self._update_verdicts)

    @property
    def current(self) -> Pin | None:
        frame = self._trainer.frame
        return self._pin_of(frame.main, "Now", -1) if frame else None

    @property
    def others(self) -> list[Pin]:
        """The runs to show beside the current one."""
        return [pin for pin in self.with_hidden if not self._is_hidden(pin)]

    @property
    def with_hidden(self) -> list[Pin]:
        """Those that are kept, hidden or not, and then the rivals as they are at this step."""
        frame, taken = self._trainer.frame, {pin.colour for pin in self.kept}
        free = (n for n in count() if n not in taken)
        running, colours = frame.rivals if frame else {}, dict(zip(self.race, free, strict=False))
        rivals = [
            self._pin_of(running[name], name, colours[name], True)
            for name in self.race
            if name in running
        ]
        return [*self.kept, *rivals]

    def comparability(self, pin: Pin) -> Comparability:
        if pin.problem not in self._comparability:
            self._comparability[pin.problem] = comparability(pin.problem, self._prepared.problem)
        return self._comparability[pin.problem]

    def ghosts(self, compares: Callable[[Comparability], bool]) -> list[Pin]:
        return [pin for pin in self.others if compares(self.comparability(pin))]

    def follow(self, prepared: PreparedSetup, is_new_table: bool) -> None:
        if prepared.problem is not self._prepared.problem:
            self._comparability = {}
        self._prepared = prepared
        if is_new_table:
            self.kept = self._pinned

    def pin(self) -> None:
        if len(self._pinned) >= MOST_PINS:
            advice = "Close the lesson, and remove one." if self.hidden else "Remove one first."
            raise InputError(f"{MOST_PINS} runs are pinned, which is the limit. {advice}")
        if current := self.current:
            name = next(n for n in ascii_uppercase if all(n != pin.name for pin in self.kept))
            self._keep(replace(current, name=name))

    def keep_as_previous(self) -> None:
        """Keep the current run as a ghost, in place of the last one that was kept this way."""
        self.remove(_PREVIOUS)
        current = self.current
        if current and not any(_is_same_run(current, pin) for pin in self.others):
            self._keep(replace(current, name=_PREVIOUS, is_automatic=True))

    def hide(self) -> None:
        """Take the runs pinned so far out of sight, until `unhide`."""
        self.hidden = frozenset(pin.name for pin in self._pinned)
        self.changed.emit()

    def unhide(self) -> None:
        self.hidden = None
        self.changed.emit()

    def remove(self, name: str) -> None:
        if name in self.race:
            self.race = {each: rival for each, rival in self.race.items() if each != name}
            self._trainer.keep_rivals(tuple(self.race))
        self.replace_all([pin for pin in self.kept if pin.name != name])

    def drop_automatic(self) -> None:
        self.end_race()
        self.replace_all(self._pinned)

    def clear(self) -> None:
        self.end_race()
        self.replace_all([pin for pin in self.kept if self._is_hidden(pin)])

    def replace_all(self, pins: list[Pin]) -> None:
        self.kept, self._comparability = pins, {}
        self.changed.emit()

    def start_race(self, race: Race, playing: bool = False) -> None:
        self.kept, self.race = self._pinned, race
        self._trainer.start(self._prepared, race=race, playing=playing)
        self.changed.emit()

    def resume(self, pins: Sequence[Pin], race: Race, main: Recording | None) -> None:
        """From a file. Those that were racing go on doing so."""
        rivals = {pin.name: pin.saved_run.state.recording for pin in pins if pin.name in race}
        if rivals:
            self.race = race
            self._trainer.start(self._prepared, main, race, rivals)
        self.replace_all([pin for pin in pins if pin.name not in rivals])

    def end_race(self) -> None:
        """The rivals stay as they are now."""
        if self.race:
            self.kept, self.race = list(map(self._frozen, self.with_hidden)), {}
            self._trainer.keep_rivals(())

    @property
    def _pinned(self) -> list[Pin]:
        return [pin for pin in self.kept if not pin.is_automatic]

    def _is_hidden(self, pin: Pin) -> bool:
        return pin.name in (self.hidden or ())

    def _keep(self, pin: Pin) -> None:
        taken = {each.colour for each in self.with_hidden}
        colour = next(n for n in count() if n not in taken)
        self.replace_all([*self.kept, self._frozen(replace(pin, colour=colour))])

    def _pin_of(self, state: RunState, name: str, colour: int, is_automatic: bool = False) -> Pin:
        verdicts = verdicts_of(state.evaluation, state.snapshot, self._optimum_task.optimum)
        return Pin(name, colour, SavedRun.of(self._prepared.setup, state), verdicts, is_automatic)

    def _frozen(self, pin: Pin) -> Pin:
        """The pin with counts of its own step. During training they may be of an earlier one."""
        if pin.evaluation.is_current:
            return pin
        state = replace(pin.saved_run.state, evaluation=evaluate(pin.evaluation.model))
        return self._pin_of(state, pin.name, pin.colour, pin.is_automatic)

    def _update_verdicts(self) -> None:
        """Again, for runs that were pinned before the optimum was known."""
        optimum = self._optimum_task.optimum
        self.kept = [
            replace(pin, verdicts=verdicts_of(pin.evaluation, pin.snapshot, optimum))
            if optimum and pin.problem is optimum.problem
            else pin
            for pin in self.kept
        ]


def _is_same_run(one: Pin, other: Pin) -> bool:
    a, b = one.snapshot, other.snapshot
    return a.problem is b.problem and a.steps == b.steps and np.array_equal(a.theta, b.theta)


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
        return run.settings.optimizer_traits.label
    return next(iter(race_of_alphas([run.rule.alpha])))


def _possible(race: Race, problem: Problem, settings: Settings) -> Race:
    def can_run(rival: Rival) -> bool:
        try:
            step_rule(problem, replace(settings, **rival))
        except InputError:  # as for Newton's method with an L1 penalty
            return False
        return True

    return {name: rival for name, rival in race.items() if can_run(rival)}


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
    rules = [(p.family, p.balanced, p.l2, p.l1) for p in (one, other)]
    cost = data and rules[0] == rules[1] and (same_terms or not one.penalised)
    return Comparability(data, cost, cost and same_terms)


def describe_differences(pins: Sequence[Pin]) -> list[str]:
    """Each run's α, and whatever else differs among them."""
    facts = [_facts(pin) for pin in pins]
    varying = [n for n, column in enumerate(zip(*facts, strict=True)) if len(set(column)) > 1]
    return [", ".join(filter(None, (each[n] for n in sorted({0, *varying})))) for each in facts]


def _facts(pin: Pin) -> list[str]:
    run, problem = pin.snapshot, pin.problem
    names = problem.input_names
    changed = " (changed)" * any(change.setting == "alpha" for change in run.changes)
    return [
        f"α {short_number(run.rule.alpha)}{changed}",
        *(_said(pin.saved_run.setup.settings, name) for name in OPTIONS if not OPTIONS[name].live),
        "custom initial weights" * pin.saved_run.state.recording.has_own_start,
        "fixed scaling" * (problem.has_fixed_preprocessing and problem.table.is_edited),
        problem.table.name,
        " and ".join(names) if len(names) < 3 else counted(len(names), "feature"),
        " against ".join(reversed(problem.classes.names)) * (len(problem.classes.names) == 2),
        *(
            _said(pin.saved_run.setup.settings, name)
            for name in ("epsilon", "max_steps", "threshold")
        ),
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
