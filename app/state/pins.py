"""Runs that are kept for comparison: pinned runs, races, and which of them are comparable."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from logreg_core.data import Problem
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import counted, short_number
from logreg_core.model import RunState, evaluate, verdicts_of
from logreg_core.project import MAX_PINS, RACED_SYMBOLS, Pin, Race, RaceSettings, SavedRun, race_of
from logreg_core.settings import OPTIONS, Settings
from logreg_core.training import Optimum, Recording, Snapshot, solve, step_rule

from .jobs import BackgroundJobs, LatestResult
from .optimum import OptimumTask
from .prepared import PreparedSetup
from .trainer import Trainer

_PREVIOUS = "Previous"
_RACED_PENALTIES = 0, 0.01, 0.1, 1, 10, 100
_SHORT_NAMES = {"epsilon": "ε", "l2": "L2", "l1": "L1", "max_steps": "limit"}


class Comparability(NamedTuple):
    """What two runs have in common. Each field implies those before it."""

    data: bool  # so the boundaries compare
    cost: bool  # so the cost curves do
    weights: bool  # so the paths do


class Pins(QObject):
    """The runs shown for comparison: those that are pinned, and the rivals of a race."""

    changed = Signal()

    def __init__(
        self,
        jobs: BackgroundJobs,
        trainer: Trainer,
        optimum_task: OptimumTask,
        prepared: PreparedSetup,
    ) -> None:
        super().__init__(trainer)
        self.kept: list[Pin] = []
        self.race: Race = {}  # the rivals: runs with other settings that train alongside
        self.hidden: frozenset[str] | None = None  # the names of the pins hidden during a lesson
        self._trainer, self._optimum_task, self._prepared = trainer, optimum_task, prepared
        self._comparability: dict[Problem, Comparability] = {}
        self._optima: LatestResult[tuple[Problem, ...], dict[Problem, Optimum]] = LatestResult(
            jobs, _solve_each, self.changed.emit
        )
        optimum_task.changed.connect(self._update_verdicts)

    @property
    def current(self) -> Pin | None:
        """The main run as a pin, once it has a frame."""
        frame = self._trainer.frame
        return self._pin_of(frame.main, "Now", -1) if frame else None

    @property
    def others(self) -> list[Pin]:
        """The runs to show beside the current one."""
        return [pin for pin in self.with_hidden if not self._is_hidden(pin)]

    @property
    def with_hidden(self) -> list[Pin]:
        """The kept runs, hidden or not, and then the rivals as they are at this step."""
        running = self._trainer.frame.rivals if self._trainer.frame else {}
        rivals = [
            self._pin_of(running[name], name, colour, is_automatic=True)
            for name, colour in zip(self.race, _free_colours(self.kept), strict=False)
            if name in running
        ]
        return [*self.kept, *rivals]

    def comparability(self, pin: Pin) -> Comparability:
        """What a pinned run has in common with the current one."""
        if pin.problem not in self._comparability:
            self._comparability[pin.problem] = comparability(pin.problem, self._prepared.problem)
        return self._comparability[pin.problem]

    def comparable(self, compares: Callable[[Comparability], bool]) -> list[Pin]:
        """The other runs to draw in a plot: those whose `Comparability` passes `compares`."""
        return [pin for pin in self.others if compares(self.comparability(pin))]

    def set_prepared(self, prepared: PreparedSetup, is_new_table: bool) -> None:
        """Switch to a new setup. A new table drops the automatic pins."""
        if prepared.problem is not self._prepared.problem:
            self._comparability = {}
        self._prepared = prepared
        if is_new_table:
            self.kept = self._pinned

    def pin(self) -> None:
        """Keep the current run, under the first unused letter."""
        if len(self._pinned) >= MAX_PINS:
            advice = "Close the lesson, and remove one." if self.hidden else "Remove one first."
            raise InputError(f"{MAX_PINS} runs are pinned, which is the limit. {advice}")
        if current := self.current:
            name = next(n for n in ascii_uppercase if all(n != pin.name for pin in self.kept))
            self._keep(replace(current, name=name))

    def keep_as_previous(self) -> None:
        """Keep the current run as the automatic pin "Previous", in place of the last one."""
        self.remove(_PREVIOUS)
        current = self.current
        if current and not any(_is_same_run(current, pin) for pin in self.others):
            self._keep(replace(current, name=_PREVIOUS, is_automatic=True))

    def hide(self) -> None:
        """Hide the runs pinned so far, until `unhide`."""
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
        """End any race, and remove all runs but those that the user pinned."""
        self.end_race()
        self.replace_all(self._pinned)

    def clear(self) -> None:
        """End any race, and remove every run that is not hidden."""
        self.end_race()
        self.replace_all([pin for pin in self.kept if self._is_hidden(pin)])

    def replace_all(self, pins: list[Pin]) -> None:
        self.kept, self._comparability = pins, {}
        self.changed.emit()

    def start_race(self, race: Race, playing: bool = False) -> None:
        """Restart the main run, with a rival for each entry of `race`."""
        self.kept, self.race = self._pinned, race
        self._trainer.start(self._prepared, race=race, playing=playing)
        self.changed.emit()

    def resume(self, pins: Sequence[Pin], race: Race, main: Recording | None) -> None:
        """Restore the pins of a saved file, and resume its race."""
        rivals = {pin.name: pin.saved_run.state.recording for pin in pins if pin.name in race}
        if rivals:
            self.race = race
            self._trainer.start(self._prepared, main, race, rivals)
        self.replace_all([pin for pin in pins if pin.name not in rivals])

    def end_race(self) -> None:
        """Stop the rivals, and keep them as automatic pins."""
        if self.race:
            self.kept, self.race = list(map(self._evaluated, self.with_hidden)), {}
            self._trainer.keep_rivals(())

    @property
    def _pinned(self) -> list[Pin]:
        return [pin for pin in self.kept if not pin.is_automatic]

    def _is_hidden(self, pin: Pin) -> bool:
        return pin.name in (self.hidden or ())

    def _keep(self, pin: Pin) -> None:
        colour = next(_free_colours(self.with_hidden))
        self.replace_all([*self.kept, self._evaluated(replace(pin, colour=colour))])

    def _pin_of(self, state: RunState, name: str, colour: int, is_automatic: bool = False) -> Pin:
        verdicts = verdicts_of(
            state.evaluation, state.snapshot, self._optimum_of(state.snapshot.problem)
        )
        return Pin(name, colour, SavedRun.of(self._prepared.setup, state), verdicts, is_automatic)

    def _optimum_of(self, problem: Problem) -> Optimum | None:
        """A running problem's optimum, once it is known. A race of penalties has several."""
        frame = self._trainer.frame
        if frame is None or problem is frame.main.snapshot.problem:
            return self._optimum_task.optimum
        problems = tuple(each.snapshot.problem for each in frame.rivals.values())
        return (self._optima.result(problems, problems) or {}).get(problem)

    def _evaluated(self, pin: Pin) -> Pin:
        """The pin evaluated at its own step. During training its metrics may lag behind."""
        if pin.evaluation.is_current:
            return pin
        state = replace(pin.saved_run.state, evaluation=evaluate(pin.evaluation.model))
        return self._pin_of(state, pin.name, pin.colour, pin.is_automatic)

    def _update_verdicts(self) -> None:
        """Recompute the verdicts of runs that were pinned before the optimum was known."""
        optimum = self._optimum_task.optimum
        self.kept = [
            replace(pin, verdicts=verdicts_of(pin.evaluation, pin.snapshot, optimum))
            if optimum and pin.problem is optimum.problem
            else pin
            for pin in self.kept
        ]


def _solve_each(
    problems: Sequence[Problem], on_progress: ProgressCallback
) -> dict[Problem, Optimum]:
    return {each: solve(each, check=lambda: on_progress(0)) for each in problems}


def _free_colours(pins: Sequence[Pin]) -> Iterator[int]:
    taken = {pin.colour for pin in pins}
    return (n for n in count() if n not in taken)


def _is_same_run(one: Pin, other: Pin) -> bool:
    a, b = one.snapshot, other.snapshot
    return a.problem is b.problem and a.steps == b.steps and np.array_equal(a.theta, b.theta)


def alpha_race(problem: Problem, settings: Settings) -> Race:
    """Rivals with 0.01, 0.1, 10 and 100 times the current learning rate α."""
    alpha = step_rule(problem, settings).alpha
    alphas = (float(f"{alpha * factor:.3g}") for factor in (0.01, 0.1, 10, 100))
    return _runnable(race_of("alpha", alphas), problem, settings)


def penalty_race(problem: Problem, settings: Settings) -> Race:
    """Rivals with penalties λ from 0 to 100: of L1 if that alone is in use, and otherwise of L2."""
    setting = "l1" if settings.l1 and not settings.l2 else "l2"
    others = [each for each in _RACED_PENALTIES if each != getattr(settings, setting)]
    return _runnable(race_of(setting, others[-5:]), problem, settings)


def optimizer_race(problem: Problem, settings: Settings) -> Race:
    """A rival for each other optimizer, at its own default α, since α differs in meaning."""
    race: Race = {
        title: {"optimizer": name, "alpha": None}
        for name, title in (OPTIONS["optimizer"].choices or {}).items()
        if name != settings.optimizer
    }
    return _runnable(race, problem, settings)


def name_among(race: Race, run: Snapshot) -> str:
    """What to call the current run beside its rivals."""
    if any("optimizer" in rival for rival in race.values()):
        return run.settings.optimizer_traits.label
    (setting,) = next(iter(race.values()))
    return next(iter(race_of(setting, [_raced_value(run, setting)])))


def place_in_race(race: Race, pin: Pin) -> float:
    """The value of α or λ by which to order a run among its rivals, or 0 if there is none."""
    setting = next((name for rival in race.values() for name in rival), "")
    return _raced_value(pin.snapshot, setting) if setting in RACED_SYMBOLS else 0


def _raced_value(run: Snapshot, setting: str) -> float:
    return run.rule.alpha if setting == "alpha" else float(getattr(run.settings, setting))


def _runnable(race: Race, problem: Problem, settings: Settings) -> Race:
    def can_run(rival: RaceSettings) -> bool:
        try:
            step_rule(problem, replace(settings, **rival))
        except InputError:  # as for Newton's method with an L1 penalty
            return False
        return True

    return {name: rival for name, rival in race.items() if can_run(rival)}


def comparability(one: Problem, other: Problem) -> Comparability:
    """Whether two problems share their training data, their cost and their weights' meaning."""
    if one is other:
        return Comparability(True, True, True)
    columns = [[each for each in p.table.columns if not each.formula] for p in (one, other)]
    training_rows = [p.table_rows[: p.train.n_rows] for p in (one, other)]
    data = (
        columns[0] == columns[1]
        and (one.task.target, set(one.inputs)) == (other.task.target, set(other.inputs))
        and (one.classes.names, one.fills.keys()) == (other.classes.names, other.fills.keys())
        and np.array_equal(training_rows[0], training_rows[1])
    )
    same_terms = list(one.terms) == list(other.terms)
    rules = [(p.family, p.balanced, p.l2, p.l1) for p in (one, other)]
    cost = data and rules[0] == rules[1] and (same_terms or not one.penalised)
    return Comparability(data, cost, cost and same_terms)


def describe_differences(pins: Sequence[Pin]) -> list[str]:
    """A description of each run: its α, and whatever else differs among the runs."""
    rows = [_descriptions(pin) for pin in pins]
    varying = [n for n, column in enumerate(zip(*rows, strict=True)) if len(set(column)) > 1]
    return [", ".join(filter(None, (row[n] for n in sorted({0, *varying})))) for row in rows]


def _descriptions(pin: Pin) -> list[str]:
    """A phrase for each way in which runs can differ, with α first. Some may be empty."""
    run, problem, settings = pin.snapshot, pin.problem, pin.saved_run.setup.settings
    names, classes = problem.input_names, problem.classes.names
    changed = " (changed)" if any(change.setting == "alpha" for change in run.changes) else ""
    return [
        f"α {short_number(run.rule.alpha)}{changed}",
        *(_describe_setting(settings, name) for name in OPTIONS if not OPTIONS[name].live),
        "custom initial weights" if pin.saved_run.state.recording.has_own_start else "",
        "fixed scaling" if problem.has_fixed_preprocessing and problem.table.is_edited else "",
        problem.table.name,
        " and ".join(names) if len(names) < 3 else counted(len(names), "feature"),
        " against ".join(reversed(classes)) if len(classes) == 2 else "",
        *(_describe_setting(settings, name) for name in ("epsilon", "max_steps", "threshold")),
    ]


def _describe_setting(settings: Settings, name: str) -> str:
    option, value = OPTIONS[name], getattr(settings, name)
    if name in ("optimizer", "multiclass"):
        return option.format(value)
    if name == "scale":
        return "standardised" if value else "unscaled"
    return f"{_SHORT_NAMES.get(name, option.label.lower())} {option.format(value).lower()}"


def lowest_cost(runs: Sequence[Snapshot]) -> int | None:
    """The position of the run with the lowest cost.

    None unless there are several runs, all past step 0, with equal numbers of training and test
    rows.
    """
    rows = {(each.problem.train.n_rows, each.problem.test.n_rows) for each in runs}
    costs = np.nan_to_num([sum(each.costs) for each in runs], nan=np.inf)
    is_begun = len(runs) > 1 and all(each.step for each in runs)
    return int(costs.argmin()) if is_begun and len(rows) == 1 else None
