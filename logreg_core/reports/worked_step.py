"""One update of the weights, as tables with enough detail to check by hand."""

from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import rows_of
from logreg_core.data.problem import Problem
from logreg_core.formatting import (
    counted,
    plain_number,
    plain_numbers,
    quoted,
    short_number,
    subscript,
)
from logreg_core.reports.sentences import why_stopped
from logreg_core.training.snapshot import Snapshot

MAX_SHOWN_TERMS = 60
_TERMS_BEFORE_Z = 6  # with more, z and h come first, to be visible without scrolling
Part = tuple[str, list[list[str]]]  # a formula, and a table whose first row is its headings


@dataclass(frozen=True, eq=False)
class WorkedStep:
    """The intermediate values of one update of one score's weights, for a few training rows.

    `x` and `shares` are (rows, terms), and gradient = shares.sum(axis=0) + rest + penalty.
    """

    rows: Indices  # in training order
    x: Matrix
    z: Vector
    h: Vector
    y: Vector
    row_weights: Vector
    shares: Matrix  # w·(h − y)·x/m
    rest: Vector  # the shares of all the other training rows
    penalty: Vector  # λθ/m
    gradient: Vector
    before: Vector
    after: Vector
    mean_change: float  # over all of the model's weights, which is compared with ε
    is_jump: bool


def first_rows(problem: Problem, score: int) -> Indices:
    """The indices of the first two training rows with y = 1, and the first two with y = 0."""
    y = problem.labels[: problem.train.n_rows] == problem.classes.positives[score]
    return np.sort(np.concatenate([np.flatnonzero(side)[:2] for side in (y, ~y)]))


def compute_step(
    run: Snapshot, next_theta: Matrix, score: int, rows: Indices, is_jump: bool = False
) -> WorkedStep:
    """Compute the `WorkedStep` from `run.theta` to `next_theta`, for one score and some rows."""
    problem, m = run.problem, run.problem.train.n_cases
    x, labels = rows_of(problem.train, rows), problem.labels[rows]
    with np.errstate(all="ignore"):
        scores = run.theta @ x.T
        h = problem.family.h(scores)[score]
    y = (labels == problem.classes.positives[score]).astype(float)
    row_weights = problem.class_weights[problem.model_of(score), labels]
    if problem.counts is not None:
        row_weights = row_weights * problem.counts[rows]
    shares = (row_weights * (h - y) / m)[:, None] * x
    before, gradient = run.theta[score], run.gradient[score]
    penalty = problem.l2 / m * np.append(0, before[1:])
    change = np.abs(next_theta - run.theta)
    return WorkedStep(
        rows=rows,
        x=x,
        z=scores[score],
        h=h,
        y=y,
        row_weights=row_weights,
        shares=shares,
        rest=gradient - penalty - shares.sum(axis=0),
        penalty=penalty,
        gradient=gradient,
        before=before,
        after=next_theta[score],
        mean_change=float(change.reshape(problem.n_models, -1)[problem.model_of(score)].mean()),
        is_jump=is_jump,
    )


@dataclass(frozen=True)
class WorkedText:
    """A `WorkedStep` as a heading, three tables and a closing sentence."""

    run: Snapshot
    score: int
    step: WorkedStep
    is_exercise: bool = False  # the gradient and the update are left for the reader

    @property
    def heading(self) -> str:
        steps = self.run.steps[self._model]
        if self._stopped:
            return f"At step {steps:,}"
        return f"From step {steps:,} to step {steps + 1:,}"

    @property
    def parts(self) -> list[Part]:
        """The formula and table of each stage: the errors, the gradient and the update."""
        return [self._errors(), self._gradient(), self._update()]

    @property
    def outcome(self) -> str:
        """A sentence that says whether the model stops after this step, and why."""
        change, epsilon = self.step.mean_change, self.run.rule.epsilon
        steps = self.run.steps[self._model]
        if self.is_exercise:
            return "Take the step to fill in the rest."
        if self._stopped:
            return f"This model {why_stopped(self._stopped, steps)}, so θ stays."
        whose = " of all the classes' weights" if self.run.problem.family.is_joint else ""
        opening = f"Mean |change|{whose} = {plain_number(change)}"
        if self.step.is_jump:
            return f"{opening}. The jump ends the run of each model that has an optimum."
        if not epsilon:
            return f"{opening}. With ε = 0, that never stops the model."
        if change < epsilon:
            verdict = "below ε = {}, so this step is the last"
        elif steps + 1 >= self.run.rule.max_steps:
            verdict = "not below ε = {}, but the step limit makes this step the last"
        else:
            verdict = "not below ε = {}, so it goes on"
        return f"{opening}. That is {verdict.format(short_number(epsilon))}."

    @property
    def _model(self) -> int:
        return self.run.problem.model_of(self.score)

    @property
    def _stopped(self) -> str | None:
        return None if self.step.mean_change else self.run.stopped[self._model]

    def _titles(self, symbol: str) -> list[str]:
        names = self.run.problem.term_names[:MAX_SHOWN_TERMS]
        return [f"{symbol}{subscript(n)}\n{name}" for n, name in enumerate(names)]

    def _results(self, values: Vector, digits: int = 4) -> list[str]:
        """Values as text, or question marks in an exercise."""
        cells = plain_numbers(values[:MAX_SHOWN_TERMS], digits)
        return ["?" for _ in cells] if self.is_exercise else cells

    def _row_names(self) -> list[str]:
        return [f"row {self.run.problem.row_name(row)}" for row in self.step.rows]

    def _errors(self) -> Part:
        step, problem = self.step, self.run.problem
        x = list(zip(self._titles("x"), map(plain_numbers, step.x.T), strict=False))
        results = [
            ("z\nscore", plain_numbers(step.z, 5)),
            ("h\nprobability", plain_numbers(step.h, 6)),
            ("y\nlabel", plain_numbers(step.y)),
            ("h − y\nerror", plain_numbers(step.h - step.y)),
        ]
        if problem.is_weighted:
            results.append(("w\nweight", plain_numbers(step.row_weights)))
        columns = x + results if len(x) <= _TERMS_BEFORE_Z else results + x
        titles, cells = zip(("", self._row_names()), *columns, strict=True)
        table = [list(row) for row in (titles, *zip(*cells, strict=True))]
        h = problem.family.h_formula
        positive = problem.classes.titles[problem.classes.positives[self.score]]
        return f"1.  z = θ·x and h = {h}.  y is 1 for {quoted(positive, 30)}.", table

    def _gradient(self) -> Part:
        step, problem = self.step, self.run.problem
        m, others = problem.train.n_cases, problem.train.n_rows - len(step.rows)
        lines = list(zip(self._row_names(), step.shares, strict=True))
        if others > 0:
            lines.append((counted(others, "other row"), step.rest))
        if problem.l2 > 0:
            lines.append(("penalty λθ/m", step.penalty))
        lines.append(("gradient", step.gradient))
        share = "w·(h − y)·x/m" if problem.is_weighted else "(h − y)·x/m"
        table = [["", *self._titles("θ")], *([name, *self._results(each)] for name, each in lines)]
        formula = f"Each row's contribution is {share}, with m = {m:,}."
        return f"2.  {formula} They add up to the gradient.", table

    def _update(self) -> Part:
        step, run = self.step, self.run
        # A change that is small beside θ needs more digits to be visible.
        extra_digits = np.log10((np.abs(step.before).max() or 1) / (step.mean_change or 1))
        digits = int(np.clip(4 + extra_digits, 5, 12))
        lines = [
            ["θ before", *plain_numbers(step.before[:MAX_SHOWN_TERMS], digits)],
            ["change", *self._results(step.after - step.before)],
            ["θ after", *self._results(step.after, digits)],
        ]
        rule = f"{run.settings.optimizer_traits.formula}, with α = {short_number(run.rule.alpha)}"
        if step.is_jump:
            rule = "the optimum, by a jump"
        elif run.problem.l1 > 0:
            rule += ". L1 then shrinks each slope towards 0"
        return f"3.  θ after = {rule}.", [["", *self._titles("θ")], *lines]
