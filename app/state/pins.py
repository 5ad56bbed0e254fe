"""Runs kept for comparison: those pinned, the rivals of a race, and the previous run."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from string import ascii_uppercase

import numpy as np
from PySide6.QtCore import QObject, Signal

from logreg_core.analysis.metrics import evaluate
from logreg_core.data.problem import Problem
from logreg_core.live.comparing import Comparability, comparability
from logreg_core.live.frame import Race, RunState
from logreg_core.live.scene import PreparedSetup
from logreg_core.live.takes import MOST_PINS, Pin, verdicts_of
from logreg_core.messages import InputError
from logreg_core.training.recording import Recording

from .answers import OptimumTask
from .playback import Playback

_PREVIOUS = "Previous"


class Pins(QObject):
    changed = Signal()

    def __init__(
        self, playback: Playback, optimum_task: OptimumTask, prepared: PreparedSetup
    ) -> None:
        super().__init__(playback)
        self.kept: list[Pin] = []
        self.race: Race = {}
        self.hidden: frozenset[str] | None = None  # the names out of sight, during a lesson
        self._playback, self._optimum_task, self._prepared = playback, optimum_task, prepared
        self._comparability: dict[Problem, Comparability] = {}
        optimum_task.changed.connect(self._update_verdicts)

    @property
    def current(self) -> Pin | None:
        frame = self._playback.frame
        return self._pin_of(frame.main, "Now", -1) if frame else None

    @property
    def others(self) -> list[Pin]:
        """The runs to show beside the current one."""
        return [pin for pin in self.with_hidden if not self._is_hidden(pin)]

    @property
    def with_hidden(self) -> list[Pin]:
        """Those that are kept, hidden or not, and then the rivals as they are at this step."""
        frame, taken = self._playback.frame, {pin.colour for pin in self.kept}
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
            self._playback.keep_rivals(tuple(self.race))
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
        self._playback.begin(replace(self._prepared.opening(race), plays=playing))
        self.changed.emit()

    def resume(self, pins: list[Pin], race: Race, main: Recording | None) -> None:
        """From a file. Those that were racing go on doing so."""
        rivals = {pin.name: pin.progress.recording for pin in pins if pin.name in race}
        if rivals:
            self.race = race
            self._playback.begin(
                replace(self._prepared.opening(race), recording=main, rivals=rivals)
            )
        self.replace_all([pin for pin in pins if pin.name not in rivals])

    def end_race(self) -> None:
        """The rivals stay as they are now."""
        if self.race:
            self.kept, self.race = list(map(self._frozen, self.with_hidden)), {}
            self._playback.keep_rivals(())

    @property
    def _pinned(self) -> list[Pin]:
        return [pin for pin in self.kept if not pin.is_automatic]

    def _is_hidden(self, pin: Pin) -> bool:
        return pin.name in (self.hidden or ())

    def _keep(self, pin: Pin) -> None:
        taken = {each.colour for each in self.with_hidden}
        colour = next(n for n in count() if n not in taken)
        self.replace_all([*self.kept, self._frozen(replace(pin, colour=colour))])

    def _pin_of(
        self, progress: RunState, name: str, colour: int, is_automatic: bool = False
    ) -> Pin:
        setup = self._prepared.setup.as_of(progress.snapshot)
        verdicts = verdicts_of(progress, self._optimum_task.optimum)
        return Pin(name, colour, setup, progress, verdicts, is_automatic)

    def _frozen(self, pin: Pin) -> Pin:
        """In flight, a run's counts may trail its weights."""
        if pin.progress.evaluation.is_current:
            return pin
        progress = replace(pin.progress, evaluation=evaluate(pin.progress.evaluation.model))
        return replace(
            pin, progress=progress, verdicts=verdicts_of(progress, self._optimum_task.optimum)
        )

    def _update_verdicts(self) -> None:
        """Again, for runs that were pinned before the optimum was known."""
        optimum = self._optimum_task.optimum
        self.kept = [
            replace(pin, verdicts=verdicts_of(pin.progress, optimum))
            if optimum and pin.problem is optimum.problem
            else pin
            for pin in self.kept
        ]


def _is_same_run(one: Pin, other: Pin) -> bool:
    a, b = one.progress.snapshot, other.progress.snapshot
    return a.problem is b.problem and a.steps == b.steps and np.array_equal(a.theta, b.theta)
