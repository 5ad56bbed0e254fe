"""Table + Task + Settings → Problem."""

import numpy as np

from logreg_core.arrays import Indices, Mask
from logreg_core.data.blocks import blocks_for, set_term
from logreg_core.data.classes import UNUSED, Classes, classes_and_labels
from logreg_core.data.coding import Preprocessing, filled, fit_preprocessing, term_values
from logreg_core.data.limits import MAX_CELLS, MAX_TERMS
from logreg_core.data.problem import Problem
from logreg_core.data.repeats import is_repeat
from logreg_core.data.split import in_fold, select_test_rows
from logreg_core.data.table import Column, Table
from logreg_core.data.task import Task
from logreg_core.data.terms import check_size, count_products, highest_power
from logreg_core.messages import InputError, counted, listed, quoted
from logreg_core.settings import Settings


def build_problem(
    table: Table,
    task: Task,
    settings: Settings,
    fold: tuple[int, int] | None = None,
    preprocessing: Preprocessing | None = None,
    keep_unseen: bool = False,
) -> Problem:
    """With `fold` as (n, of), the test rows are that fold of a cross-validation.

    A given `preprocessing` is kept, so that weights keep their meaning. With `keep_unseen`,
    a test row with a level that no training row has stays in, and counts as the reference level.
    """
    classes, all_labels = classes_and_labels(table, task)
    features = {feature: table.columns[feature] for feature in task.features}
    check_features(table, task)
    usable, notes = _usable_rows(all_labels, classes, list(features.values()), settings)
    if task.drop_repeats and (repeats := usable & is_repeat(task.row_columns(table))).any():
        notes.append(f"Left out {counted(int(repeats.sum()), 'repeated row')}.")
        usable &= ~repeats
    used = np.flatnonzero(usable)
    _check_size(list(features.values()), len(used), settings.degree)

    if fold:
        is_test = in_fold(all_labels[used], *fold, settings.seed)
    else:
        is_test = select_test_rows(table, task, all_labels, settings)[used]
    train_rows = used[~is_test]
    categories = [] if keep_unseen else [c for c in features.values() if c.kind != "number"]
    test_rows, unseen_notes = _without_unseen_levels(categories, train_rows, used[is_test])
    rows = np.concatenate((train_rows, test_rows))
    labels, m = all_labels[rows], len(train_rows)
    has_fixed_preprocessing = preprocessing is not None
    if preprocessing is None or np.count_nonzero(np.bincount(labels[:m])) > 1:
        notes += _check_classes(classes, labels[:m], notes)
        preprocessing = preprocessing or fit_preprocessing(
            features, rows[:m], settings, dict(task.references)
        )
        for feature, column in features.items():
            notes += _feature_notes(column, feature, preprocessing, rows[:m])

    width = 1 + len(preprocessing.terms)
    train, test = blocks_for(labels[:m], width), blocks_for(labels[m:], width)
    values = {
        n: filled(each.values, preprocessing.fills.get(n) if each.n_missing else None)
        for n, each in features.items()
    }
    with np.errstate(over="ignore", invalid="ignore"):
        for position, (term, x) in enumerate(
            zip(preprocessing.terms, term_values(preprocessing.terms, values, rows), strict=True),
            start=1,
        ):
            if not term.is_linear:
                check_size(term, x)
            set_term(train, position, x[:m])
            set_term(test, position, x[m:])

    softmax = settings.multiclass == "softmax" and len(classes.names) > 2
    return Problem(
        table=table,
        task=task,
        classes=classes,
        table_rows=rows,
        labels=labels,
        terms=preprocessing.terms,
        fills=preprocessing.fills,
        train=train,
        test=test,
        notes=(*notes, *unseen_notes),
        scaled=settings.scale,
        softmax=softmax,
        balanced=settings.class_weight == "balanced",
        l2=settings.l2,
        l1=settings.l1,
        has_fixed_preprocessing=has_fixed_preprocessing,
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
    if classes.column.n_missing:
        rows = counted(classes.column.n_missing, "row")
        notes.append(f"Left out {rows} with no value for {quoted(classes.column.name)}.")
    gaps = {c.name: np.isnan(c.values) & usable for c in features if c.n_missing}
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
    return 1 + len(problem.terms) < terms <= min(MAX_TERMS, MAX_CELLS // len(problem.table_rows))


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
    absent = listed(quoted(name) for name, n in zip(classes.titles, counts, strict=True) if not n)
    if np.count_nonzero(counts) < 2:
        way = "Test on fewer." if np.count_nonzero(classes.counts) > 1 else "Add some."
        way = "Fill in missing values, or choose other features." if losses else way
        raise InputError(
            " ".join([f"Training needs two classes, but has no row of {absent}.", *losses, way])
        )
    return [f"There is no training row of {absent}."] if absent else []


def _feature_notes(
    column: Column, feature: int, preprocessing: Preprocessing, rows: Indices
) -> list[str]:
    if np.ptp(column.values[rows[:100]]) > 0:
        return []
    training = filled(column.values[rows], preprocessing.fills.get(feature))
    if training.min() == training.max():
        return [f"{quoted(column.name)} is the same in every training row, so it teaches nothing."]
    return []


def _without_unseen_levels(
    categories: list[Column], train_rows: Indices, test_rows: Indices
) -> tuple[Indices, list[str]]:
    """The test rows that the model can score, which are those with levels that it has seen."""
    notes = []
    for column in categories:
        gap = len(column.levels)  # the code of a missing value, which is filled in
        train, test = (
            np.fmin(column.values[r], gap).astype(np.intp) for r in (train_rows, test_rows)
        )
        is_unseen = (np.bincount(train, minlength=gap + 1)[test] == 0) & (test < gap)
        if is_unseen.any():
            notes.append(
                f"Left out {counted(int(is_unseen.sum()), 'test row')} with a "
                f"{quoted(column.name)} that no training row has, such as "
                f"{quoted(column.levels[test[is_unseen.argmax()]], 30)}."
            )
            test_rows = test_rows[~is_unseen]
    return test_rows, notes
