"""What a run trains on: Table + Task + Settings → Problem."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.data.blocks import Blocks, blocks_for, second_moments, set_term
from logreg_core.data.labels import UNUSED
from logreg_core.data.leakage import is_repeat
from logreg_core.data.preprocessing import (
    Preprocessing,
    Terms,
    check_size,
    count_products,
    filled,
    fit_preprocessing,
    highest_power,
    term_values,
)
from logreg_core.data.source import MAX_CELLS, MAX_TERMS
from logreg_core.data.split import in_fold, select_test_rows
from logreg_core.data.table import Column, Table
from logreg_core.data.task import REST, Classes, Task, classes_and_labels
from logreg_core.errors import InputError
from logreg_core.families import LOGISTIC, SOFTMAX, Family
from logreg_core.formatting import counted, listed, quoted
from logreg_core.settings import Settings


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows are in training order: all training rows, then all test rows.

    Each of `classes.positives` has a score, and so a row of θ. Softmax trains them as one model;
    otherwise each is a model of its own.
    """

    table: Table
    task: Task
    classes: Classes
    table_rows: Indices  # each one's place in the table
    labels: Indices
    terms: Terms
    fills: Mapping[int, float]  # feature → what stands in for its missing values
    train: Blocks
    test: Blocks
    notes: tuple[str, ...]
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
    def weights_per_model(self) -> int:
        return (1 + len(self.terms)) * len(self.classes.positives) // self.n_models

    def model_of(self, score: int) -> int:
        """The model that a score belongs to. Under softmax, all belong to the one model."""
        return 0 if self.family.is_joint else score

    def outcome_counts(self, model: int) -> Indices:
        """The training rows of each outcome that one model tells apart."""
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
        return np.bincount(self.labels[: self.train.n_rows], minlength=len(self.classes.names))

    @cached_property
    def class_weights(self) -> Matrix:
        """Sample weights as (models, classes). Each model's have mean 1 on the training rows."""
        if not self.balanced:
            return np.ones((self.n_models, len(self.classes.names)))
        return self.family.balanced_weights(self.training_counts, self.classes.positives)

    @cached_property
    def positions(self) -> Indices:
        """Each table row's place in training order, or −1 where it is left out."""
        places = np.full(self.table.n_rows, -1, np.int32)
        places[self.table_rows] = np.arange(len(self.table_rows))
        return places

    @cached_property
    def max_curvature(self) -> float:
        """The Lipschitz constant of ∇J: L = λmax(XᵀWX)/4m + λ/m, with 2m for softmax."""
        if not self.can_train:
            return 1.0
        weightings = list(self.class_weights) if self.balanced else [None]
        top = max(np.linalg.eigvalsh(second_moments(self.train, w))[-1] for w in weightings)
        return float(top) * self.family.max_curvature + self.l2 / self.train.n_rows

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

        A source that is not among them takes its value from `others`, or else its mean.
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
        return {each: np.array(np.nanmean(self.values(each, training))) for each in sources}


def build_problem(
    table: Table,
    task: Task,
    settings: Settings,
    fold: tuple[int, int] | None = None,
    preprocessing: Preprocessing | None = None,
    keep_unseen: bool = False,
) -> Problem:
    """Split the rows, preprocess the features and build X.

    With `fold` as (n, of), the test rows are that fold of a cross-validation. A given
    `preprocessing` is kept, so that weights keep their meaning. With `keep_unseen`, a test row with
    a level that no training row has stays in, and counts as the reference level.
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

    is_softmax = settings.multiclass == "softmax" and len(classes.names) > 2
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
        family=SOFTMAX if is_softmax else LOGISTIC,
        balanced=settings.class_weight == "balanced",
        l2=settings.l2,
        l1=settings.l1,
        has_fixed_preprocessing=has_fixed_preprocessing,
    )


def check_features(table: Table, task: Task) -> None:
    """Refuse a task that has no features, or that has its class among them."""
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
