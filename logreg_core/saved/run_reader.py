"""The runs of a saved file."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logreg_core.data.problem import Problem
from logreg_core.saved.checking import among, count, number, require
from logreg_core.saved.data_reader import Arrays, Json
from logreg_core.settings import Settings
from logreg_core.training.history import RECORDED_STEPS, History, history_for
from logreg_core.training.recording import Checkpoint, Event, Jump, Moment, Recording, Retune
from logreg_core.training.snapshot import Change


class RunReader:
    def __init__(self, settings: list[Settings], array: Arrays) -> None:
        self._settings, self._array = settings, array

    def read(self, saved: Json, problem: Problem) -> Recording:
        numbers, events = (
            self._array(saved["numbers"], float, 2),
            tuple(map(self._event, saved["events"])),
        )
        *moments, present = (
            self._moment(each, row, problem, len(events))
            for each, row in zip(saved["moments"], numbers, strict=True)
        )
        records, path = (
            self._array(saved["records"], float, 3),
            self._array(saved["path"], float, 3),
        )
        history = History(records, path, history_for(problem.models, path.shape[2]).stride)
        run = Recording(problem, events, tuple(moments), present, history)

        # The compiled loop trusts these, and would otherwise write outside its arrays.
        steps = np.array([run.steps_at(each) for each in (*moments, present)])
        require(steps.shape[1] == problem.models == len(records) == len(path))
        require(np.all((steps >= 0) & (steps < RECORDED_STEPS[-2])) and moments[0].tick == 0)
        require(path.shape[2] * problem.models == run.theta.size and np.isfinite(run.theta).all())
        require(all(a.tick <= b.tick for group in (events, moments) for a, b in pairwise(group)))
        for each in (*events, *(moment.checkpoint for moment in (*moments, present))):
            if isinstance(each, Jump):
                require((each.theta.shape, len(each.models)) == (run.theta.shape, problem.models))
            else:
                require(not each.settings.needs_new_run(run.settings))
        return run

    def _event(self, saved: Json) -> Event:
        tick = count(saved["tick"])
        if "theta" in saved:
            return Jump(
                tick, self._array(saved["theta"], float, 2), np.array(saved["models"], bool)
            )
        return Retune(tick, among(self._settings, saved["settings"]))

    def _moment(self, saved: Json, numbers: NDArray[Any], problem: Problem, events: int) -> Moment:
        changes = tuple(
            Change(
                each["setting"],
                each["value"] and number(each["value"]),
                tuple(map(count, each["steps"])),
            )
            for each in saved["changes"]
        )
        for change in changes:
            require(
                change.setting in ("alpha", "epsilon", "jump")
                and len(change.steps) == problem.models
            )
        checkpoint = Checkpoint(numbers, among(self._settings, saved["settings"]), changes)
        return Moment(count(saved["tick"]), count(saved["events_taken"], events + 1), checkpoint)
