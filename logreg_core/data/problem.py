"""What a run trains on: Table + Task + Settings → Problem."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Cases, Indices, Mask, Matrix, Vector
from logreg_core.data.blocks import Blocks, blocks_for, second_moments, set_term
from logreg_core.data.labels import UNUSED
from logreg_core.data.leakage import is_repeat
from logreg_core.data.pixels import pixel_columns
from logreg_core.data.preprocessing import (
    Preprocessing,
    Terms,
    check_size,
    count_products,
    fill_value,
    filled,
    fit_preprocessing,
    highest_power,
    term_values,
)
from logreg_core.data.source import MAX_CELLS, MAX_TERMS
from logreg_core.data.split import Fold, fold_cases, select_test_cases
from logreg_core.data.table import Column, Table
from logreg_core.data.task import REST, Classes, Task, classes_and_labels
from logreg_core.errors import InputError
from logreg_core.families import LOGISTIC, SOFTMAX, Family
from logreg_core.formatting import counted, listed, quoted
from logreg_core.settings import Settings


class Missing(NamedTuple):
    """The number of rows that lack a value of some feature, and the names of those features."""

    rows: int
    features: list[str]


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows are in training order: all training rows, then all test rows. With counts, a row of the
    table is among both if its cases are divided between them.

    Each of `classes.positives` has a score, and so a row of θ. Softmax trains them as one model;
    otherwise each is a model of its own.
    """

    table: Table
    task: Task
    classes: Classes
    table_rows: Indices  # each one's place in the table
    labels: Indices
    counts: Cases | None  # each row's number of cases, or None if each is one case
    terms: Terms
    fills: Mapping[int, float]  # feature → what stands in for its missing values
    train: Blocks
    test: Blocks
    notes: tuple[str, ...]
    missing: Missing | None
    scaled: bool
    family: Family
    balanced: bool
    l2: float
    l1: float
    has_fixed_preprocessing: bool = False  # its coding was given, and not learnt from its rows

    @property
    def n_models(self) -> int:
        return 1 if self.family.is_joint else len(self.classes.positives)

    @property
    def penalised(self) -> bool:
        return bool(self.l2 or self.l1)

    @property
    def n_table_rows(self) -> int:
        """The number of the file's rows that are in use."""
        if self.counts is None:
            return len(self.table_rows)
        return len(np.unique(self.table_rows // self.table.rows_per_group))

    @property
    def is_weighted(self) -> bool:
        """Whether rows count unequally in the cost, by their class or their number of cases."""
        return self.balanced or self.counts is not None

    @property
    def noun(self) -> str:
        """The word for one of the things that are counted: "row", or with counts "case"."""
        return "row" if self.counts is None else "case"

    def row_name(self, position: int) -> str:
        """The file's number for the row at a position in training order."""
        return self.table.row_name(int(self.table_rows[position]))

    def counts_of(self, among: Indices | slice) -> Cases | None:
        """The number of cases in each of some rows, or None if each row is one case."""
        return None if self.counts is None else self.counts[among]

    @property
    def weights_per_model(self) -> int:
        return (1 + len(self.terms)) * len(self.classes.positives) // self.n_models

    def model_of(self, score: int) -> int:
        """The model that a score belongs to. Under softmax, all belong to the one model."""
        return 0 if self.family.is_joint else score

    def outcome_counts(self, model: int) -> Indices:
        """The training cases of each outcome that one model tells apart."""
        return self.family.outcome_counts(self.training_counts, self.classes.positives[model])

    @property
    def score_names(self) -> list[str]:
        """The class of each score, as JSON and CSV name it."""
        return [self.classes.names[label] for label in self.classes.positives]

    @property
    def score_titles(self) -> list[str]:
        """The class of each score, as plots and sentences name it."""
        return [self.classes.titles[label] for label in self.classes.positives]

    @property
    def model_names(self) -> list[str]:
        """Each model, as JSON and CSV name it."""
        return [self.family.name] if self.family.is_joint else self.score_names

    @property
    def model_titles(self) -> list[str]:
        """Each model, as plots and sentences name it."""
        return [self.family.name] if self.family.is_joint else self.score_titles

    @property
    def model_levels(self) -> list[int]:
        """The level of the class column that gives each model its colour."""
        levels = [self.classes.levels[label] for label in self.classes.positives]
        return [REST] if self.family.is_joint else levels

    @property
    def can_train(self) -> bool:
        """Whether the training rows have two classes. Only edits by hand can leave fewer."""
        return bool(np.count_nonzero(self.training_counts) > 1)

    @property
    def preprocessing(self) -> Preprocessing:
        return Preprocessing(self.terms, self.fills)

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        return ("intercept", *(term.name for term in self.terms))

    @cached_property
    def inputs(self) -> tuple[int, ...]:
        """The table's own columns that a prediction needs."""
        sources = (self.table.sources_of(feature) for feature in self.task.features)
        return tuple(dict.fromkeys(each for some in sources for each in some))

    @property
    def input_names(self) -> list[str]:
        return [self.table.columns[each].name for each in self.inputs]

    @cached_property
    def is_nonlinear(self) -> bool:
        added = any(self.table.columns[feature].formula for feature in self.task.features)
        return added or not all(term.is_linear for term in self.terms)

    @cached_property
    def training_counts(self) -> Indices:
        """The training cases of each class."""
        rows = slice(self.train.n_rows)
        counts = np.bincount(self.labels[rows], self.counts_of(rows), len(self.classes.names))
        return counts.astype(np.int64)

    @cached_property
    def class_weights(self) -> Matrix:
        """Sample weights as (models, classes). Each model's have mean 1 on the training rows."""
        if not self.balanced:
            return np.ones((self.n_models, len(self.classes.names)))
        return self.family.balanced_weights(self.training_counts, self.classes.positives)

    @cached_property
    def positions(self) -> Indices:
        """Each table row's first place in training order, or −1 where it is left out."""
        places = np.full(self.table.n_rows, -1, np.int32)
        places[self.table_rows[::-1]] = np.arange(len(self.table_rows))[::-1]
        return places

    @cached_property
    def max_curvature(self) -> float:
        """The Lipschitz constant of ∇J: L = λmax(XᵀWX)/4m + λ/m, with 2m for softmax."""
        if not self.can_train:
            return 1.0
        weightings = list(self.class_weights) if self.balanced else [None]
        top = max(np.linalg.eigvalsh(second_moments(self.train, w))[-1] for w in weightings)
        return float(top) * self.family.max_curvature + self.l2 / self.train.n_cases

    @cached_property
    def training_levels(self) -> dict[int, list[int]]:
        """For each category feature, the levels that occur in the training rows."""
        levels = {}
        for feature in self.task.features:
            if self.table.columns[feature].kind != "number":
                codes = self.values(feature, slice(self.train.n_rows)).astype(np.intp)
                levels[feature] = np.flatnonzero(np.bincount(codes)).tolist()
        return levels

    @property
    def has_unseen_levels(self) -> bool:
        """Whether a test row has a level that no training row has, as in files of format 1."""
        test = slice(self.train.n_rows, None)
        return any(
            not np.isin(self.values(feature, test), levels).all()
            for feature, levels in self.training_levels.items()
        )

    @cached_property
    def references(self) -> dict[int, int]:
        """For each category feature, the level that has no term."""
        coded = {(f.feature, f.level) for term in self.terms for f, _ in term.powers}
        return {
            feature: next((level for level in levels if (feature, level) not in coded), 0)
            for feature, levels in self.training_levels.items()
        }

    def values(self, feature: int, among: Indices | slice = slice(None)) -> Vector:
        """A column of the table as the model sees it, in training order."""
        return filled(
            self.table.columns[feature].values[self.table_rows[among]], self.fills.get(feature)
        )

    def with_added(
        self, values: Mapping[int, Vector], others: Mapping[int, Vector] | None = None
    ) -> dict[int, Vector]:
        """Feature values, and those of the added features that depend on them.

        A source that is not among them takes its value from `others`, or else its mean or mode.
        """
        completed = dict(values)
        for feature in self.task.features:
            formula = self.table.columns[feature].formula
            if formula and feature not in values and not values.keys().isdisjoint(formula.sources):
                made = formula.evaluate({**self._source_means, **(others or {}), **values})
                completed[feature] = filled(made, self.fills.get(feature))
        return completed

    @cached_property
    def _source_means(self) -> dict[int, Vector]:
        added = [each for each in self.task.features if self.table.columns[each].formula]
        sources = {source for each in added for source in self.table.sources_of(each)}
        training = slice(self.train.n_rows)

        def centre(source: int) -> float:
            column, values = self.table.columns[source], self.values(source, training)
            return (
                float(np.nanmean(values)) if column.kind == "number" else fill_value(column, values)
            )

        return {each: np.array(centre(each)) for each in sources}


def build_problem(
    table: Table,
    task: Task,
    settings: Settings,
    fold: Fold | None = None,
    preprocessing: Preprocessing | None = None,
    keep_unseen: bool = False,
) -> Problem:
    """Split the rows, preprocess the features and build X.

    With a `fold`, the test rows are that fold of a cross-validation. A given
    `preprocessing` is kept, so that weights keep their meaning. With `keep_unseen`, a test row with
    a level that no training row has stays in, and counts as the reference level.
    """
    classes, all_labels = classes_and_labels(table, task)
    features = {feature: table.columns[feature] for feature in task.features}
    check_features(table, task)
    usable, notes, missing = _usable_rows(table, task, all_labels, classes, settings)
    used = np.flatnonzero(usable)
    _check_size(table, task, len(used), settings.degree)
    cases, tested = _divide_cases(table, task, settings, all_labels, used, fold)
    in_training, in_test = np.flatnonzero(cases > tested), np.flatnonzero(tested)
    categories = [] if keep_unseen else [c for c in features.values() if c.kind != "number"]
    is_seen, unseen_notes = _has_seen_levels(categories, used[in_training], used[in_test])
    in_test = in_test[is_seen]
    rows = used[np.concatenate((in_training, in_test))]
    labels, m = all_labels[rows], len(in_training)
    train_counts, test_counts, counts = None, None, None
    if table.cases is not None:
        train_counts, test_counts = (cases - tested)[in_training], tested[in_test]
        counts = np.concatenate((train_counts, test_counts))
    has_fixed_preprocessing = preprocessing is not None
    if preprocessing is None or np.count_nonzero(np.bincount(labels[:m])) > 1:
        notes += _check_classes(classes, labels[:m], notes)
        preprocessing = preprocessing or fit_preprocessing(
            table, task, rows[:m], train_counts, settings
        )
        pixels = pixel_columns(table)  # those at the border are often constant
        for feature, column in features.items():
            if feature not in pixels:
                notes += _feature_notes(column, feature, preprocessing, rows[:m])

    width = 1 + len(preprocessing.terms)
    train, test = (
        blocks_for(labels[:m], width, train_counts),
        blocks_for(labels[m:], width, test_counts),
    )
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

    is_softmax = settings.multiclass == "softmax" and len(classes.names) > 2
    return Problem(
        table=table,
        task=task,
        classes=classes,
        table_rows=rows,
        labels=labels,
        counts=counts,
        terms=preprocessing.terms,
        fills=preprocessing.fills,
        train=train,
        test=test,
        notes=(*notes, *unseen_notes),
        missing=missing,
        scaled=settings.scale,
        family=SOFTMAX if is_softmax else LOGISTIC,
        balanced=settings.class_weight == "balanced",
        l2=settings.l2,
        l1=settings.l1,
        has_fixed_preprocessing=has_fixed_preprocessing,
    )


def _divide_cases(
    table: Table, task: Task, settings: Settings, labels: Indices, used: Indices, fold: Fold | None
) -> tuple[Cases, Cases]:
    """For each used row, its number of cases, and how many of them are test cases."""
    cases = np.ones(len(used), np.int8) if table.cases is None else table.cases[used]
    tested = np.zeros_like(cases)
    if task.test_where or not (fold and fold.takes_test_rows):
        tested = select_test_cases(table, task, labels, settings)[used]
    if task.test_where and (tested.all() or not tested.any()):
        which = "Every" if tested.any() else "No"
        raise InputError(f"{which} row in use meets the condition for the test rows.")
    if fold:
        cases, tested = cases - tested, np.zeros_like(cases)
        rows = np.flatnonzero(cases)
        counts = None if table.cases is None else cases[rows]
        tested[rows] = fold_cases(labels[used[rows]], counts, fold.of, settings.seed)[fold.number]
    return cases, tested


def check_features(table: Table, task: Task) -> None:
    """Refuse a task that has no features, or that has its class among them."""
    if any(task.target in (each, *table.sources_of(each)) for each in task.features):
        name = quoted(table.columns[task.target].name)
        raise InputError(f"Column {name} is the class, so it cannot also be in a feature.")
    if table.count_column in (
        task.target,
        *(n for f in task.features for n in table.sources_of(f)),
    ):
        name = quoted(table.columns[table.count_column or 0].name)
        raise InputError(f"Column {name} holds the counts, so it cannot also be in the model.")
    if not task.features:
        reasons = [f"{quoted(c.name)} {c.left_out}" for c in table.columns if c.left_out]
        why = f": {listed(reasons, most=4)}" if reasons else ""
        raise InputError(f"There is no feature to learn from{why}. Choose at least one.")


def _usable_rows(
    table: Table, task: Task, labels: Indices, classes: Classes, settings: Settings
) -> tuple[Mask, list[str], Missing | None]:
    usable, features = labels != UNUSED, [table.columns[n] for n in task.features]
    notes = []
    if task.where:
        notes.append(f"Only the rows where {table.text_of(task.where)} are used.")
    if task.test_where:
        notes.append(f"The test rows are those where {table.text_of(task.test_where)}.")
    count_column = [] if table.count_column is None else [table.columns[table.count_column]]
    for column in (classes.column, *count_column):
        if column.n_missing:
            rows = counted(column.n_missing, "row")
            notes.append(f"Left out {rows} with no value for {quoted(column.name)}.")
    gaps = {c.name: np.isnan(c.values) & usable for c in features if c.n_missing}
    missing = None
    if names := [name for name, gap in gaps.items() if gap.any()]:
        incomplete = np.logical_or.reduce(list(gaps.values()))
        missing = Missing(int(incomplete.sum()), names)
        what = f"{counted(missing.rows, 'row')} with no {listed(map(quoted, names), last='or')}"
        if settings.missing == "fill":
            notes.append(f"Filled in {what}, with the training median or mode.")
        else:
            notes.append(f"Left out {what}.")
            usable &= ~incomplete
        if any(_adds_gaps(table, c, gaps.get(c.name)) for c in features):
            notes.append("A logarithm has no value at 0 or below, and a ratio none over 0.")
    if task.drop_repeats and table.counts:
        raise InputError("Repeated rows cannot be dropped from a table of counts.")
    if task.drop_repeats and (repeats := usable & is_repeat(task.row_columns(table))).any():
        notes.append(f"Left out {counted(int(repeats.sum()), 'repeated row')}.")
        usable &= ~repeats
    return usable, notes, missing


def _adds_gaps(table: Table, column: Column, gaps: Mask | None) -> bool:
    """Whether a formula has no value in a row in which all its columns have one."""
    if column.formula is None or gaps is None:
        return False
    sources = [table.columns[n].values[gaps] for n in column.formula.sources]
    return not np.isnan(sources).any(axis=0).all()


def terms_fit(problem: Problem, degree: int) -> bool:
    """Whether this degree would add terms to a problem, and stay within the limits."""
    columns = [problem.table.columns[feature] for feature in problem.task.features]
    products = count_products([highest_power(column, degree) for column in columns], degree)
    terms = 1 + sum(term.is_linear for term in problem.terms) + products
    return 1 + len(problem.terms) < terms <= min(MAX_TERMS, MAX_CELLS // len(problem.table_rows))


def _check_size(table: Table, task: Task, rows: int, degree: int) -> None:
    features = [table.columns[n] for n in task.features]
    widths = [1 if c.kind == "number" else len(c.levels) - 1 for c in features]
    highest = [highest_power(column, degree) for column in features]
    terms = 1 + sum(widths) + count_products(highest, degree)
    width_of = dict(zip(task.features, widths, strict=True))
    terms += sum(math.prod(width_of[n] for n in members) for members in task.interactions)
    way = "Choose fewer features, or a lower degree." if degree > 1 else "Choose fewer features."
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
        return [f"{quoted(column.name)} is constant in the training rows, so it has no effect."]
    return []


def _has_seen_levels(
    categories: list[Column], train_rows: Indices, test_rows: Indices
) -> tuple[Mask, list[str]]:
    """True for the test rows that the model can score, as it has seen all their levels."""
    notes, is_seen = [], np.ones(len(test_rows), bool)
    for column in categories if len(test_rows) else ():
        gap = len(column.levels)  # the code of a missing value, which is filled in
        train, test = (
            np.fmin(column.values[r], gap).astype(np.intp) for r in (train_rows, test_rows)
        )
        is_unseen = (np.bincount(train, minlength=gap + 1)[test] == 0) & (test < gap) & is_seen
        if is_unseen.any():
            notes.append(
                f"Left out {counted(int(is_unseen.sum()), 'test row')} with a "
                f"{quoted(column.name)} that no training row has, such as "
                f"{quoted(column.levels[test[is_unseen.argmax()]], 30)}."
            )
            is_seen &= ~is_unseen
    return is_seen, notes
