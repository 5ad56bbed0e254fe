"""What a run trains on: the rows, their terms, and the cost to lower."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import Blocks, second_moments
from logreg_core.data.classes import Classes
from logreg_core.data.coding import Preprocessing, filled
from logreg_core.data.table import Table
from logreg_core.data.task import Task
from logreg_core.data.terms import Terms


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
    softmax: bool
    balanced: bool
    l2: float
    l1: float
    has_fixed_preprocessing: bool = False  # its coding was given, and not learnt from its rows

    @property
    def n_models(self) -> int:
        return 1 if self.softmax else len(self.classes.positives)

    @property
    def penalised(self) -> bool:
        return bool(self.l2 or self.l1)

    @property
    def weights_per_model(self) -> int:
        return (1 + len(self.terms)) * len(self.classes.positives) // self.n_models

    def model_of(self, score: int) -> int:
        """Under softmax, all the scores belong to the one model."""
        return 0 if self.softmax else score

    @property
    def can_train(self) -> bool:
        """Only edits by hand can leave fewer than two classes."""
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
        """(models, classes). Over the training rows, each model's weights average 1."""
        counts, m = self.training_counts, self.train.n_rows
        if not self.balanced:
            return np.ones((self.n_models, len(counts)))
        if self.softmax:
            return np.array([m / np.maximum(counts, 1) / np.count_nonzero(counts)])
        positives = np.array(self.classes.positives)[:, None]
        own = counts[positives]
        sides = np.where(positives == np.arange(len(counts)), own, m - own)
        return np.asarray(m / np.maximum(sides, 1) / (1 + (own > 0)))

    @cached_property
    def positions(self) -> Indices:
        """Each table row's place in training order, or −1 where it is left out."""
        places = np.full(self.table.n_rows, -1, np.int32)
        places[self.table_rows] = np.arange(len(self.table_rows))
        return places

    @cached_property
    def max_curvature(self) -> float:
        """L = λmax(XᵀWX)/4m + λ/m, or 2m for softmax. The cost bends no faster than this."""
        if not self.can_train:
            return 1.0
        weightings = list(self.class_weights) if self.balanced else [None]
        top = max(np.linalg.eigvalsh(second_moments(self.train, w))[-1] for w in weightings)
        return float(top) / (2 if self.softmax else 4) + self.l2 / self.train.n_rows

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
