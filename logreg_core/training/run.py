"""One training run: the models of a problem, stepping from their start until each stops."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from logreg_core.data.blocks import BLOCK, aligned_zeros, blocks_for
from logreg_core.data.problem import Problem
from logreg_core.settings import Settings
from logreg_core.training import descent
from logreg_core.training.defaults import Rule, rule_for, starting_weights
from logreg_core.training.history import curve_until, empty_records
from logreg_core.training.snapshot import Change, Snapshot, Stopped

_REASONS: dict[int, Stopped] = {
    descent.EPSILON: "epsilon",
    descent.STEP_LIMIT: "step_limit",
    descent.OVERFLOW: "overflow",
}
# Work is counted in cells of X, with the exponential of a row worth about ten of them.
_WORK_PER_BATCH = 30_000_000  # a few milliseconds
_WORK_WORTH_THREADS = 3_000_000


class Run:
    """Belongs to one thread. Other threads read its snapshots."""

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        follow_test: bool = False,
        threads: int | None = None,
    ) -> None:
        self.problem = problem
        theta = starting_weights(problem, settings)
        models, terms = theta.shape
        chunks = -(-len(problem.train.x) // descent.BLOCKS_PER_CHUNK)
        self._state = descent.Descent(
            positive=np.array(problem.classes.positives),
            theta=theta,
            gradient=np.zeros_like(theta),
            proposed=np.zeros_like(theta),
            steps=np.full(models, -1),
            change=np.full(models, np.inf),
            overflowed=np.zeros(models, bool),
            moving=np.ones(models, bool),
            chunk_cost=np.zeros((chunks, models)),
            chunk_gradient=np.zeros((chunks, models, terms)),
            records=empty_records(models),
            open_record=np.zeros(models, int),
        )
        self._test = problem.test if follow_test else blocks_for(problem.labels[:0], terms)
        self._work = len(problem.train.x) * BLOCK * (terms + 10) * models
        threads = min(threads or os.cpu_count() or 1, chunks, 1 + self._work // 1_000_000)
        self._shares = list(pairwise(chunks * n // threads for n in range(threads + 1)))
        self._errors = aligned_zeros(threads, BLOCK)
        self._changes: list[Change] = []
        self._stopped: tuple[Stopped | None, ...] = (None,) * models

        # A step of length zero measures the start and records it as step 0.
        self._rule = Rule(alpha=0.0, epsilon=0.0, max_steps=0)
        self.advance(1)
        self._state.change[:] = np.inf
        self._rule = rule_for(problem, settings)
        self._note_stops()

    @property
    def batch(self) -> int:
        """How many steps take a few milliseconds."""
        return max(1, _WORK_PER_BATCH // self._work)

    @property
    def step(self) -> int:
        return max(self._steps())

    @property
    def finished(self) -> bool:
        return all(self._stopped)

    def advance(self, steps: int) -> None:
        """Take up to `steps` steps with each model that has not stopped."""
        if self.finished:
            return
        if self._work < _WORK_WORTH_THREADS:
            train, error = self.problem.train, self._errors[0]
            descent.descend(self._state, self._rule, train, self._test, steps, error)
        else:
            self._descend_on_threads(steps)
        self._note_stops()

    def _descend_on_threads(self, steps: int) -> None:
        state, train, errors = self._state, self.problem.train, self._errors
        with ThreadPoolExecutor(len(self._shares)) as pool:
            for _ in range(steps):
                if not descent.propose(state, self._rule):
                    return
                others = [
                    pool.submit(descent.measure, state, train, *share, error)
                    for share, error in zip(self._shares[1:], errors[1:], strict=True)
                ]
                descent.measure(state, train, *self._shares[0], errors[0])
                for other in others:
                    other.result()
                descent.accept(state, self._test, errors[0])

    def retune(self, settings: Settings) -> None:
        """Take up a new alpha, epsilon or step limit from the next step on."""
        old, new = self._rule, rule_for(self.problem, settings)
        self._rule = new
        if new.alpha > old.alpha:  # the next step may be long enough to pass epsilon
            self._state.change[:] = np.inf
        if new.alpha < old.alpha:  # or short enough not to overflow
            self._state.overflowed[:] = False
        self._note_stops()
        steps = self._steps()
        for setting in ("alpha", "epsilon"):
            if any(steps) and getattr(new, setting) != getattr(old, setting):
                earlier = [c for c in self._changes if (c.setting, c.steps) != (setting, steps)]
                self._changes = [*earlier, Change(setting, getattr(new, setting), steps)]

    def snapshot(self) -> Snapshot:
        state, steps = self._state, self._steps()
        curves = tuple(map(curve_until, state.records, state.open_record, steps))
        for curve, positive, theta in zip(curves, state.positive, state.theta, strict=True):
            if self._test.rows and np.isnan(curve.test_cost[-1]):
                curve.test_cost[-1] = descent.cost_on(self._test, positive, theta, self._errors[0])
        return Snapshot(
            problem=self.problem,
            rule=self._rule,
            theta=state.theta.copy(),
            gradient=state.gradient.copy(),
            steps=steps,
            stopped=self._stopped,
            curves=curves,
            changes=tuple(self._changes),
        )

    def _steps(self) -> tuple[int, ...]:
        return tuple(self._state.steps.tolist())

    def _note_stops(self) -> None:
        state = self._state
        # The plain function, since a compiled call would hand the GIL over once for each model.
        reason = descent.stop_reason.py_func  # type: ignore[attr-defined]
        self._stopped = tuple(
            _REASONS.get(reason(state, self._rule, n)) for n in range(len(state.theta))
        )
