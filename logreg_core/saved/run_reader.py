"""The runs of a saved file."""

from itertools import pairwise

import numpy as np

from logreg_core.arrays import NamedArrays
from logreg_core.data.problem import Problem
from logreg_core.saved.checking import count, item_at, number, require
from logreg_core.saved.data_reader import Arrays, Json
from logreg_core.saved.experiment import RECORD_COLUMNS
from logreg_core.settings import Settings
from logreg_core.training.history import RECORDED_STEPS, History, history_for
from logreg_core.training.recording import Checkpoint, Event, Jump, Recording, SettingsChange
from logreg_core.training.snapshot import Change


class RunReader:
    def __init__(self, settings: list[Settings], array: Arrays) -> None:
        self._settings, self._array = settings, array

    def read(self, saved: Json, problem: Problem) -> Recording:
        events = tuple(map(self._event, saved["events"]))
        arrays = {name: self._array(each, float, None) for name, each in saved["arrays"].items()}
        require({len(each) for each in arrays.values()} == {len(saved["checkpoints"])})
        *checkpoints, present = (
            self._checkpoint(each, {name: arrays[name][n] for name in arrays}, problem, len(events))
            for n, each in enumerate(saved["checkpoints"])
        )
        names = sorted(RECORD_COLUMNS, key=RECORD_COLUMNS.__getitem__)
        records = np.stack([self._array(saved["records"][name], float, 2) for name in names], 2)
        path = self._array(saved["path"], float, 3)
        history = History(records, path, history_for(problem.n_models, path.shape[2]).stride)
        run = Recording(problem, events, tuple(checkpoints), present, history)

        # The compiled loop trusts these, and would otherwise write outside its arrays.
        steps = arrays["steps"]
        require(steps.shape[1:] == (problem.n_models,) == (len(records),) == (len(path),))
        require(np.all((steps >= 0) & (steps < RECORDED_STEPS[-2])) and checkpoints[0].tick == 0)
        require(path.shape[2] * problem.n_models == run.theta.size and np.isfinite(run.theta).all())
        require(all(a.tick <= b.tick for each in (events, checkpoints) for a, b in pairwise(each)))
        for each in (*events, *checkpoints, present):
            if isinstance(each, Jump):
                require((each.theta.shape, len(each.models)) == (run.theta.shape, problem.n_models))
            else:
                require(not each.settings.needs_new_run(run.settings))
        return run

    def _event(self, saved: Json) -> Event:
        tick = count(saved["tick"])
        if "theta" in saved:
            return Jump(
                tick, self._array(saved["theta"], float, 2), np.array(saved["models"], bool)
            )
        return SettingsChange(tick, item_at(self._settings, saved["settings"]))

    def _checkpoint(
        self, saved: Json, arrays: NamedArrays, problem: Problem, events: int
    ) -> Checkpoint:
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
                and len(change.steps) == problem.n_models
            )
        tick, taken = count(saved["tick"]), count(saved["events_taken"], events + 1)
        return Checkpoint(tick, taken, item_at(self._settings, saved["settings"]), changes, arrays)
