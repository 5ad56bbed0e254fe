"""Table + Task + Settings → Problem."""

import numpy as np

from logreg_core.arrays import Indices, Mask, Vector
from logreg_core.data.blocks import blocks_for, set_term
from logreg_core.data.classes import UNUSED, Classes, classes_and_labels
from logreg_core.data.factors import Factor, factors_of, fill_value
from logreg_core.data.limits import MAX_CELLS, MAX_TERMS
from logreg_core.data.problem import Problem, filled
from logreg_core.data.split import held_out, in_fold
from logreg_core.data.table import Column, Table
from logreg_core.data.task import Task
from logreg_core.data.terms import (
    Term,
    Terms,
    count_products,
    highest_power,
    products_of,
    scaled_term,
)
from logreg_core.messages import InputError, counted, listed, quoted
from logreg_core.settings import Settings


def build_problem(
    table: Table, task: Task, settings: Settings, fold: tuple[int, int] | None = None
) -> Problem:
    """With `fold` as (n, of), the test rows are that fold of a cross-validation."""
    classes, all_labels = classes_and_labels(table, task)
    features = {feature: table.columns[feature] for feature in task.features}
    check_features(table, task)
    usable, notes = _usable_rows(all_labels, classes, list(features.values()), settings)
    used = np.flatnonzero(usable)
    _check_size(list(features.values()), len(used), settings.degree)

    if fold:
        is_test = in_fold(all_labels[used], *fold, settings.seed)
    else:
        is_test = held_out(all_labels, settings)[used]
    rows = np.concatenate((used[~is_test], used[is_test]))
    labels, m = all_labels[rows], len(used) - int(is_test.sum())
    notes += _check_classes(classes, labels[:m], notes)

    fills: dict[int, float] = {}

    def values_of(feature: int, among: Indices) -> Vector:
        column = features[feature]
        return filled(column.values[among], fills.get(feature) if column.missing else None)

    factors: list[Factor] = []
    for feature, column in features.items():
        if settings.missing == "fill":
            fills[feature] = fill_value(column, column.values[rows[:m]])
        training = values_of(feature, rows[:m])
        factors += factors_of(column, feature, training, settings.scale)
        notes += _feature_notes(column, training, rows[m:])

    highest = {f: highest_power(features[f.feature], settings.degree) for f in factors}
    products = products_of(highest, settings.degree)
    terms = [Term(((factor, 1),)) for factor in factors]
    width = 1 + len(terms) + len(products)
    train, test = blocks_for(labels[:m], width), blocks_for(labels[m:], width)

    def store(position: int, x: Vector) -> None:
        set_term(train, position, x[:m])
        set_term(test, position, x[m:])

    coded, values, loaded = {}, np.empty(0), None
    for position, factor in enumerate(factors, start=1):
        if factor.feature != loaded:
            values, loaded = values_of(factor.feature, rows), factor.feature
        store(position, x := factor.of(values))
        if products and highest[factor]:
            coded[factor] = x
    for powers in products:
        term, x = scaled_term(powers, coded, m, settings.scale)
        terms.append(term)
        store(len(terms), x)

    softmax = settings.multiclass == "softmax" and len(classes.names) > 2
    return Problem(
        table=table,
        task=task,
        classes=classes,
        rows=rows,
        labels=labels,
        terms=Terms(terms),
        fills=fills,
        train=train,
        test=test,
        notes=tuple(notes),
        scaled=settings.scale,
        softmax=softmax,
        balanced=settings.class_weight == "balanced",
        l2=settings.l2,
        l1=settings.l1,
    )


def check_features(table: Table, task: Task) -> None:
    if any(task.target in (each, *table.sources_of(each)) for each in task.features):
        name = quoted(table.columns[task.target].name)
        raise InputError(f"Column {name} is the class, so it cannot also be in a feature.")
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
        if any(c.formula and gaps.get(c.name, usable[:0]).any() for c in features):
            notes.append("A logarithm has no value at 0 or below, and a ratio none over 0.")
    return usable, notes


def terms_fit(problem: Problem, degree: int) -> bool:
    """Whether this degree would add terms to a problem, and stay within the limits."""
    columns = [problem.table.columns[feature] for feature in problem.task.features]
    products = count_products([highest_power(column, degree) for column in columns], degree)
    terms = 1 + sum(term.is_linear for term in problem.terms) + products
    return 1 + len(problem.terms) < terms <= min(MAX_TERMS, MAX_CELLS // len(problem.rows))


def _check_size(features: list[Column], rows: int, degree: int) -> None:
    widths = [1 if c.kind == "number" else len(c.levels) - 1 for c in features]
    highest = [highest_power(column, degree) for column in features]
    terms = 1 + sum(widths) + count_products(highest, degree)
    way = "Choose fewer features" + ", or a lower degree." * (degree > 1) + "." * (degree == 1)
    if terms > MAX_TERMS:
        widest = features[int(np.argmax(widths))]
        cause = f" {quoted(widest.name)} alone makes {max(widths):,}." if max(widths) > 1 else ""
        raise InputError(
            f"These features make {terms:,} terms, and the limit is {MAX_TERMS:,}.{cause} {way}"
        )
    if rows * terms > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows by {terms:,} terms is more than the limit of {MAX_CELLS:,} cells. {way}"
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


def _feature_notes(column: Column, training: Vector, test_rows: Indices) -> list[str]:
    if training.min() == training.max():
        return [f"{quoted(column.name)} is the same in every training row, so it teaches nothing."]
    if column.kind == "number":
        return []
    test = column.values[test_rows]
    seen = np.bincount(training.astype(np.intp), minlength=len(column.levels)) > 0
    unseen = int(np.count_nonzero(~seen[test[~np.isnan(test)].astype(np.intp)]))
    if not unseen:
        return []
    first = column.levels[int(seen.argmax())]
    return [
        f"A {quoted(column.name)} that no training row has counts as {quoted(first)}, "
        f"in {counted(unseen, 'test row')}."
    ]
