"""One training run, which steps each of a problem's models from its start until it stops."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from logreg_core.arrays import Indices, Mask, Matrix, NamedArrays, Vector
from logreg_core.data.blocks import BLOCK, aligned_zeros, blocks_for
from logreg_core.data.problem import Problem
from logreg_core.settings import Settings
from logreg_core.training import kernels
from logreg_core.training.conditioning import row_space_projection
from logreg_core.training.defaults import starting_weights, step_rule
from logreg_core.training.evaluator import LossEvaluator, hessian
from logreg_core.training.newton_step import QuasiNewtonHessian
from logreg_core.training.objective import BatchBuffers, objective_of
from logreg_core.training.snapshot import Change, Checkpoint, Snapshot, Stopped
from logreg_core.training.solver import Optimum
from logreg_core.training.state import (
    EPSILON,
    OPTIMUM,
    OVERFLOW,
    RUNNING,
    STEP_LIMIT,
    History,
    TrainingState,
    count_records,
    curve_until,
    history_for,
    stop_reason,
)

_REASONS: dict[int, Stopped] = {
    EPSILON: "epsilon",
    STEP_LIMIT: "step_limit",
    OVERFLOW: "overflow",
    OPTIMUM: "optimum",
}
_EFFORT_PER_SLICE = 30_000_000  # a few milliseconds
_MIN_EFFORT_FOR_THREADS = 3_000_000


class _TrainingCost:
    """The `CostFunction` that a run gives its optimizer."""

    def __init__(self, evaluator: LossEvaluator) -> None:
        self._objective, self._blocks = evaluator.objective, evaluator.blocks
        self._work, self.shape = evaluator.work[0], evaluator.shape
        self.n_rows = evaluator.blocks.n_rows

    @cached_property
    def projection(self) -> Matrix | None:
        return row_space_projection(self._objective, self._blocks)

    def batch_buffers(self) -> BatchBuffers:
        x, labels = aligned_zeros(self._blocks.x.shape[1], BLOCK), np.zeros(BLOCK, np.int8)
        counts = np.zeros(self._blocks.counts.shape[1])
        return BatchBuffers(self._objective, self._blocks, x, labels, counts, self._work)

    def value(self, model: int, theta: Vector) -> float:
        with LossEvaluator(self._objective.only(model), self._blocks) as evaluator:
            return evaluator.cost_and_gradient(theta)[0]

    def newton_direction(self, model: int, theta: Vector, gradient: Vector) -> Vector:
        with LossEvaluator(self._objective.only(model), self._blocks) as evaluator:
            direction = QuasiNewtonHessian(hessian(evaluator, theta)).newton_step(gradient)
        by_score = direction.reshape(self._objective.n_scores, -1)
        if self.projection is not None:  # or else rounding would move the weights for ever
            by_score = by_score @ self.projection
        if len(by_score) > 1:
            # Adding the same to every class's weight changes only the penalty, so that part of
            # the step is known exactly. Left to H, it would be mostly rounding.
            is_penalised = self._objective.l2[: by_score.shape[1]] > 0
            shared = theta.reshape(by_score.shape).mean(axis=0) * is_penalised
            by_score -= by_score.mean(axis=0) + shared
        return by_score.ravel()


class Run:
    """The mutable state of training. It belongs to one thread, and others read its snapshots."""

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        follow_test: bool = False,
        threads: int | None = None,
        start: Matrix | None = None,
    ) -> None:
        self.problem = problem
        self._rule, self._settings = step_rule(problem, settings), settings
        self._objective = objective_of(problem)
        self._evaluator = LossEvaluator(self._objective, problem.train, threads)
        start = starting_weights(problem, settings) if start is None else start.copy()
        models = problem.n_models
        theta = start.reshape(models, -1)
        cost, traits = _TrainingCost(self._evaluator), settings.optimizer_traits
        self.stepper = traits.start(cost, settings.batch_size, settings.seed)
        self._test = problem.test if follow_test else blocks_for(problem.labels[:0], 1)
        self._state = TrainingState(
            theta=theta,
            gradient=np.zeros_like(theta),
            proposed=np.zeros_like(theta),
            cost=np.full(models, np.inf),
            steps=np.full(models, -1),
            mean_change=np.full(models, np.inf),
            last_rise=np.zeros(models, int),
            halted=np.full(models, RUNNING),
            cost_range=np.tile([np.inf, -np.inf], (models, 1)),
            is_running=np.ones(models, bool),
            history=history_for(*theta.shape),
            open_record=np.zeros(models, int),
        )
        self._changes: tuple[Change, ...] = ()
        self._move_to(theta, np.ones(models, bool))  # which records the start as step 0
        self._state.mean_change[:] = np.inf
        self._update_stopped()
        self.advance(0)  # compiles the loop now, and not at the first press of Train

    @property
    def steps_per_slice(self) -> int:
        """The number of steps in a time slice, which takes a few milliseconds."""
        if self.holds_gil:
            return 1
        is_batched = self._settings.optimizer_traits.uses_batches
        passes = 3 + BLOCK // self._settings.batch_size if is_batched else 1
        return max(1, _EFFORT_PER_SLICE // (self._evaluator.effort * passes))

    @property
    def holds_gil(self) -> bool:
        """Whether the steps run outside the compiled loop, as Newton's linear algebra does."""
        return self._settings.optimizer_traits.uses_hessian

    @property
    def step(self) -> int:
        return max(self._steps())

    @property
    def finished(self) -> bool:
        return all(self._stopped)

    @property
    def theta(self) -> Matrix:
        return self._state.theta.reshape(len(self.problem.classes.positives), -1).copy()

    @property
    def history(self) -> History:
        return self._state.history

    def advance(self, steps: int) -> int:
        """Take up to `steps` steps with each model that has not stopped. Returns how many."""
        if self.finished:
            return 0
        before = self._attempted_steps()
        self._take_steps(steps)
        self._update_stopped()
        return int((self._attempted_steps() - before).max())

    def update_settings(self, settings: Settings) -> None:
        """Use new settings from the next step on, and log any change of α or ε."""
        old, new = self._rule, step_rule(self.problem, settings)
        self._rule, self._settings = new, settings
        if new.alpha > old.alpha:  # the next step may be long enough to pass epsilon
            self._state.mean_change[:] = np.inf
        if new.alpha < old.alpha:  # or short enough not to overflow
            self._state.halted[self._state.halted == OVERFLOW] = RUNNING
        self._update_stopped()
        steps = self._steps()
        for setting in ("alpha", "epsilon"):
            if any(steps) and getattr(new, setting) != getattr(old, setting):
                earlier = [c for c in self._changes if (c.setting, c.steps) != (setting, steps)]
                self._changes = (*earlier, Change(setting, getattr(new, setting), steps))

    def jump_to_optimum(self, optimum: Matrix, models: Mask) -> None:
        """Put some models at the optimum in one step, and stop them there."""
        models = models & (self._state.halted != OPTIMUM)
        if models.any():
            self._changes = (*self._changes, Change("jump", None, self._steps()))
            self._move_to(optimum.reshape(self._state.theta.shape), models)
            self._state.halted[models] = OPTIMUM
            self._update_stopped()

    def checkpoint(self, tick: int, events_taken: int) -> Checkpoint:
        """Copy all that the next step depends on."""
        arrays = {name: array.copy() for name, array in self._arrays().items()}
        return Checkpoint(tick, events_taken, self._settings, self._changes, arrays)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Return to a checkpoint, earlier or later, that this run's history has passed through."""
        for name, array in self._arrays().items():
            array[:] = checkpoint.arrays[name].reshape(array.shape)
        self._state.open_record[:] = list(map(count_records, self._steps()))
        self._settings, self._changes = checkpoint.settings, checkpoint.changes
        self._rule = step_rule(self.problem, checkpoint.settings)
        self._update_stopped()

    def copy_history(self, history: History) -> None:
        """Continue on a copy of `history`, so that snapshots which share it stay as they are."""
        self._state = self._state._replace(history=history_for(*self._evaluator.shape, history))

    def snapshot(self) -> Snapshot:
        """Return an immutable record of the run at its current step."""
        state, steps = self._state, self._steps()
        curves = tuple(map(curve_until, state.history.records, steps, state.cost, state.cost_range))
        for model, curve in enumerate(curves):
            if self._test.n_rows and np.isnan(curve.test_cost[-1]):
                scratch, work = self._evaluator.sums[0, model], self._evaluator.work[0]
                curve.test_cost[-1] = kernels.loss_on(
                    self._objective, model, self._test, state.theta[model], scratch, work
                )
        theta = self.theta
        return Snapshot(
            problem=self.problem,
            rule=self._rule,
            settings=self._settings,
            theta=theta,
            gradient=state.gradient.reshape(theta.shape).copy(),
            steps=steps,
            stopped=self._stopped,
            last_rise=tuple(state.last_rise.tolist()),
            curves=curves,
            changes=self._changes,
            history=state.history.until(max(steps)),
        )

    def _arrays(self) -> NamedArrays:
        """All that the next step depends on, by the names that saved files use."""
        state = self._state
        return {
            "theta": state.theta,
            "gradient": state.gradient,
            "steps": state.steps,
            "cost": state.cost,
            "cost_range": state.cost_range,
            "mean_change": state.mean_change,
            "last_rise": state.last_rise,
            "halted": state.halted,
            **self.stepper.saved_arrays(),
        }

    def _attempted_steps(self) -> Indices:
        """Each model's number of steps, counting one that overflowed."""
        return np.asarray(self._state.steps + (self._state.halted == OVERFLOW))

    def _take_steps(self, steps: int) -> None:
        state, rule, stepper, evaluator = self._state, self._rule, self.stepper, self._evaluator
        if evaluator.effort < _MIN_EFFORT_FOR_THREADS and not self.holds_gil:
            train, test = self.problem.train, self._test
            sums, work = evaluator.sums, evaluator.work[0]
            kernels.descend(state, rule, stepper, self._objective, train, test, steps, sums, work)
            return
        propose_step = kernels.propose.py_func if self.holds_gil else kernels.propose  # type: ignore[attr-defined]
        with evaluator:
            for _ in range(steps):
                if not propose_step(state, rule, stepper, self._objective.l1):
                    return
                self._evaluate_and_accept()

    def _move_to(self, theta: Matrix, models: Mask) -> None:
        self._state.proposed[:], self._state.is_running[:] = theta, models
        self._evaluate_and_accept()

    def _evaluate_and_accept(self) -> None:
        state, evaluator = self._state, self._evaluator
        evaluator.accumulate(state.proposed, state.is_running)
        kernels.accept(state, self._objective, evaluator.sums, self._test, evaluator.work[0])

    def _steps(self) -> tuple[int, ...]:
        return tuple(self._state.steps.tolist())

    def _update_stopped(self) -> None:
        reasons = (stop_reason(self._state, self._rule, n) for n in range(self.problem.n_models))
        self._stopped = tuple(map(_REASONS.get, reasons))


def snapshot_at(optimum: Optimum, settings: Settings) -> Snapshot:
    """Return the snapshot of a run that starts at the solver's weights and takes no step."""
    # With alpha given, there is no need to work out its default, which takes a pass or two.
    no_steps = replace(settings, alpha=1.0, max_steps=0, optimizer=Settings.optimizer)
    return replace(
        Run(optimum.problem, no_steps, start=optimum.theta).snapshot(), settings=settings
    )
