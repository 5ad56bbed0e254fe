"""Table + Task + Settings → the rows and terms that a run trains on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logreg_core.arrays import Indices, Mask, Vector
from logreg_core.data.blocks import Blocks, blocks_for, second_moments, set_term
from logreg_core.data.classes import UNUSED, Classes, classes_and_labels
from logreg_core.data.limits import MAX_CELLS, MAX_TERMS
from logreg_core.data.split import held_out
from logreg_core.data.table import Column, Table
from logreg_core.data.task import Task
from logreg_core.data.terms import Term, fill_value, terms_of
from logreg_core.messages import InputError, counted, listed, quoted
from logreg_core.settings import Settings


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows are in training order: all training rows, then all test rows."""

    table: Table
    task: Task
    classes: Classes
    rows: Indices  # each one's place in the table
    labels: Indices
    terms: tuple[Term, ...]  # without the intercept
    fills: Mapping[int, float]  # feature → what stands in for its missing values
    train: Blocks
    test: Blocks
    notes: tuple[str, ...]

    @property
    def term_names(self) -> tuple[str, ...]:
        return ("intercept", *(term.name for term in self.terms))

    def values(self, feature: int, among: Indices | slice = slice(None)) -> Vector:
        """A column of the table as the model sees it, in training order."""
        return self.filled(feature, self.table.columns[feature].values[self.rows[among]])

    def filled(self, feature: int, values: Vector) -> Vector:
        return _filled(values, self.fills.get(feature))

    @cached_property
    def places(self) -> Indices:
        """Each table row's place in training order, or −1 where it is left out."""
        places = np.full(self.table.rows, -1, np.int32)
        places[self.rows] = np.arange(len(self.rows))
        return places

    @cached_property
    def curvature(self) -> float:
        """L = λmax(XᵀX)/4m. The cost bends no faster than this in any direction."""
        return float(np.linalg.eigvalsh(second_moments(self.train))[-1]) / 4


def _filled(values: Vector, fill: float | None) -> Vector:
    return values if fill is None else np.where(np.isnan(values), fill, values)


def build_problem(table: Table, task: Task, settings: Settings) -> Problem:
    classes, all_labels = classes_and_labels(table, task)
    features = {feature: table.columns[feature] for feature in task.features}
    check_features(table, task)
    usable, notes = _usable_rows(all_labels, classes, list(features.values()), settings)
    used = np.flatnonzero(usable)
    _check_size(list(features.values()), len(used))

    is_test = held_out(all_labels[used], settings)
    rows = np.concatenate((used[~is_test], used[is_test]))
    labels, m = all_labels[rows], len(used) - int(is_test.sum())
    notes += _check_classes(classes, labels[:m], notes)

    terms: list[Term] = []
    fills = {}
    for feature, column in features.items():
        training = column.values[rows[:m]]
        if settings.missing == "fill":
            fills[feature] = fill_value(column, training)
        training = _filled(training, fills.get(feature) if column.missing else None)
        terms += terms_of(column, feature, training, settings.scale)
        notes += _feature_notes(column, training, column.values[rows[m:]])

    train, test = blocks_for(labels[:m], 1 + len(terms)), blocks_for(labels[m:], 1 + len(terms))
    for feature, column in features.items():
        values = _filled(column.values[rows], fills.get(feature) if column.missing else None)
        for position, term in enumerate(terms, start=1):
            if term.feature == feature:
                x = term.of(values)
                set_term(train, position, x[:m])
                set_term(test, position, x[m:])
    return Problem(
        table, task, classes, rows, labels, tuple(terms), fills, train, test, tuple(notes)
    )


def check_features(table: Table, task: Task) -> None:
    if task.target in task.features:
        name = quoted(table.columns[task.target].name)
        raise InputError(f"Column {name} is the class, so it cannot also be a feature.")
    if not task.features:
        reasons = [f"{quoted(c.name)} {c.left_out}" for c in table.columns if c.left_out]
        why = f": {listed(reasons, most=4)}" if reasons else ""
        raise InputError(f"There is no feature to learn from{why}. Choose at least one.")


def _usable_rows(
    labels: Indices, classes: Classes, features: list[Column], settings: Settings
) -> tuple[Mask, list[str]]:
    usable = labels != UNUSED
    notes = []
    if classes.column.missing:
        rows = counted(classes.column.missing, "row")
        notes.append(f"Left out {rows} with no value for {quoted(classes.column.name)}.")
    gaps = {c.name: np.isnan(c.values) & usable for c in features if c.missing}
    if names := [quoted(name) for name, gap in gaps.items() if gap.any()]:
        incomplete = np.logical_or.reduce(list(gaps.values()))
        what = f"{counted(int(incomplete.sum()), 'row')} with no {listed(names, last='or')}"
        if settings.missing == "fill":
            notes.append(f"Filled in {what}, with the training median or mode.")
        else:
            notes.append(f"Left out {what}.")
            usable &= ~incomplete
    return usable, notes


def _check_size(features: list[Column], rows: int) -> None:
    widths = [1 if c.kind == "number" else len(c.levels) - 1 for c in features]
    terms = 1 + sum(widths)
    if terms > MAX_TERMS:
        widest = features[int(np.argmax(widths))]
        cause = f" {quoted(widest.name)} alone makes {max(widths):,}." if max(widths) > 1 else ""
        raise InputError(
            f"These features make {terms:,} terms, and the limit is {MAX_TERMS:,}.{cause} "
            "Choose fewer."
        )
    if rows * terms > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows by {terms:,} terms is more than the limit of {MAX_CELLS:,} cells. "
            "Choose fewer features."
        )


def _check_classes(classes: Classes, training: Indices, losses: list[str]) -> list[str]:
    counts = np.bincount(training, minlength=len(classes.names))
    absent = listed(quoted(name) for name, n in zip(classes.names, counts, strict=True) if not n)
    if np.count_nonzero(counts) < 2:
        way = "Fill in missing values, or choose other features." if losses else "Test on fewer."
        raise InputError(
            " ".join([f"Training needs two classes, but has no row of {absent}.", *losses, way])
        )
    return [f"There is no training row of {absent}."] if absent else []


def _feature_notes(column: Column, training: Vector, test: Vector) -> list[str]:
    if training.min() == training.max():
        return [f"{quoted(column.name)} is the same in every training row, so it teaches nothing."]
    if column.kind == "number":
        return []
    seen = np.bincount(training.astype(np.intp), minlength=len(column.levels)) > 0
    unseen = int(np.count_nonzero(~seen[test[~np.isnan(test)].astype(np.intp)]))
    if not unseen:
        return []
    first = column.levels[int(seen.argmax())]
    return [
        f"A {quoted(column.name)} that no training row has counts as {quoted(first)}, "
        f"in {counted(unseen, 'test row')}."
    ]
