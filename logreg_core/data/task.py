"""What to learn from a table: which classes, from which features."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Mask
from logreg_core.data.formula import Formula
from logreg_core.data.labels import UNUSED, is_number
from logreg_core.data.source import MAX_CLASSES, ColumnName
from logreg_core.data.table import Column, Table
from logreg_core.data.target import could_be_classes, level_counts, stray_classes
from logreg_core.errors import InputError
from logreg_core.formatting import counted, listed, quoted, short_number, shortened

REST = -1  # the level of a class that gathers several


@dataclass(frozen=True)
class Task:
    """The class column, classes and features, as indices into the table and its levels."""

    target: int
    features: tuple[int, ...]
    classes: tuple[int, ...] | None = None  # None keeps them all
    positive: int | None = None  # one class against the other kept ones
    cut: float | None = None  # makes two classes of a number column: below it, and the rest
    references: tuple[tuple[int, int], ...] = ()  # (category, level), where not its first level
    drop_repeats: bool = False  # use only the first of equal rows
    # Sets of features, with a category in each, whose terms are multiplied together.
    interactions: tuple[tuple[int, ...], ...] = ()
    where: Formula | None = None  # the rows to use
    test_where: Formula | None = None  # the rows to test on, in place of a random share

    def with_features(self, features: Iterable[int]) -> "Task":
        """The task with these features, and only the interactions among them."""
        features = tuple(dict.fromkeys(features))
        kept = tuple(each for each in self.interactions if {*each} <= {*features})
        return replace(self, features=features, interactions=kept)

    def with_interaction(self, features: Iterable[int]) -> "Task":
        """The task with an interaction, and with the main effects and interactions inside it."""
        members = sorted({*features})
        inside = (
            each for size in range(2, 1 + len(members)) for each in combinations(members, size)
        )
        interactions = tuple(dict.fromkeys([*self.interactions, *inside]))
        return replace(self, interactions=interactions).with_features([*self.features, *members])

    def without_interaction(self, features: Iterable[int]) -> "Task":
        """The task without an interaction, or any that contains it."""
        members = {*features}
        kept = tuple(each for each in self.interactions if not members <= {*each})
        return replace(self, interactions=kept)

    def row_columns(self, table: Table) -> list[Column]:
        """The columns in which two rows must agree to be repeats, whichever are in the model."""
        own = {*table.usable_features(self.target), *self.features, self.target}
        return [table.columns[n] for n in sorted(own)]


def rows_where(table: Table, condition: Formula) -> Mask:
    """True for the rows in which a condition holds, which it does not on a missing value."""
    return np.asarray(
        condition.evaluate({n: table.columns[n].values for n in condition.sources}) == 1
    )


def class_column(table: Table, target: int, cut: float | None = None) -> Column:
    """The target as a category whose levels are the classes."""
    column = table.columns[target]
    if cut is not None:
        return _cut_in_two(column, cut)
    if column.n_distinct is None or column.n_distinct < 2:
        values = column.values[~np.isnan(column.values)]
        count = len(np.unique(values))
        has = f"{count:,} different values" if count > 1 else "one value" if count else "no values"
        limit = f" (the limit is {MAX_CLASSES})" if count > 1 else ""
        raise InputError(
            f"Column {quoted(column.name)} has {has}, so it cannot be the class{limit}."
            + _better_targets(table, column)
        )
    return column.as_category


def needs_a_cut(column: Column) -> bool:
    """Whether a column's numbers are amounts, which need a cut to be classes, rather than codes."""
    return (
        column.kind == "number" and column.n_distinct not in (0, 1) and not could_be_classes(column)
    )


def middle_cut(column: Column) -> float:
    """A cut that leaves rows on both sides, as near to half as the values allow."""
    values = column.values[~np.isnan(column.values)]
    above_lowest = values[values > values.min(initial=np.inf)]
    if not len(above_lowest):
        raise InputError(f"Column {quoted(column.name)} does not vary, so it cannot be the class.")
    return float(max(np.quantile(values, 0.5, method="higher"), above_lowest.min()))


def _cut_in_two(column: Column, cut: float) -> Column:
    if column.kind != "number" or column.mean is None:
        raise InputError(f"Only a number column can be cut, and {quoted(column.name)} is not one.")
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    if not low < cut <= high:
        raise InputError(
            f"A cut at {short_number(cut)} leaves one class: {quoted(column.name)} runs from "
            f"{short_number(low)} to {short_number(high)}."
        )
    sides = np.where(np.isnan(column.values), np.nan, column.values >= cut)
    levels = tuple(f"{column.name} {sign} {short_number(cut)}" for sign in "<≥")
    return replace(column, kind="category", values=sides, levels=levels)


def _better_targets(table: Table, refused: Column) -> str:
    candidates = sorted(
        (each for each in table.columns if (each.n_distinct or 0) >= 2),
        key=lambda each: each.n_distinct or 0,
    )
    ways = [f"{quoted(c.name)} ({counted(c.n_distinct or 0, 'value')})" for c in candidates[:3]]
    if refused.kind == "number" and refused.n_distinct is None:
        ways.append(f"a cut, such as at {short_number(middle_cut(refused))}")
    return f" Try {listed(ways, last='or')}." if ways else ""


def task_from_names(
    table: Table,
    target: ColumnName | None = None,
    features: Sequence[ColumnName] | None = None,
    classes: Sequence[object] | None = None,
    positive: object = None,
    cut: float | None = None,
    reference: Mapping[ColumnName, object] | None = None,
    drop_repeats: bool = False,
) -> Task:
    """A Task from names as a user gives them. Whatever is None takes the table's default."""
    if not isinstance(reference or {}, Mapping):
        raise InputError('reference takes a level for each column, such as {"race": "white"}.')
    index = table.target if target is None else table.find(target)
    if index is None:
        raise InputError(f"Name the column of {quoted(table.name)} to predict, with --target.")
    labels = class_column(table, index, cut)

    def level(name: object) -> int:
        found = labels.level_named(str(name))
        if found is None:
            known = listed(map(quoted, labels.levels))
            raise InputError(f"There is no class {quoted(str(name))}. The classes are {known}.")
        return found

    chosen = table.usable_features(index) if features is None else map(table.find, features)
    kept = default_classes(table, labels) if classes is None else tuple(map(level, classes))
    if classes is None and kept and positive is not None:
        kept = (*kept, level(positive))
    return Task(
        target=index,
        features=tuple(dict.fromkeys(chosen)),
        classes=None if kept is None else tuple(sorted({*kept})),
        positive=None if positive is None else level(positive),
        cut=cut,
        references=tuple(_reference(table, index, *each) for each in (reference or {}).items()),
        drop_repeats=bool(drop_repeats),
    )


def default_classes(table: Table, column: Column) -> tuple[int, ...] | None:
    """A class column's levels without its stray labels or empty ones, or None if it has none."""
    if len(column.levels) <= 2:
        return None
    if table.cases is None:
        strays = stray_classes(column, level_counts(column))
    else:
        present = np.unique(column.values[table.cases > 0])
        strays = [n for n in range(len(column.levels)) if n not in present]
    return tuple(n for n in range(len(column.levels)) if n not in strays) if strays else None


def _reference(table: Table, target: int, name: ColumnName, label: object) -> tuple[int, int]:
    column = table.columns[feature := table.find(name)]
    if feature == target:
        raise InputError(
            f"{quoted(column.name)} is the class, so it has no reference level. Use --positive."
        )
    if column.kind == "number":
        raise InputError(
            f"{quoted(column.name)} is read as numbers, so it has no reference level. "
            "Make it a category first, with --categorical."
        )
    if (level := column.level_named(str(label))) is None:
        known = listed(map(quoted, column.levels[:100]))
        raise InputError(f"{quoted(column.name)} has no level {quoted(str(label))}, only {known}.")
    return feature, level


@dataclass(frozen=True, eq=False)
class Classes:
    """The classes of a task. A label is a position in `names`; of two, label 1 is positive."""

    column: Column  # the target as a category, with every level in the table
    counts: tuple[int, ...]  # cases of each of those levels, in the rows that the filter keeps
    kept: tuple[int, ...]  # the levels in use
    names: tuple[str, ...]
    levels: tuple[int, ...]  # the level behind each label, or REST

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """The names for plots and sentences, where a bare 1 would say nothing: "Survived = 1"."""
        return tuple(map(self.title_of, self.names))

    def title_of(self, name: str) -> str:
        """One class's name as plots and sentences give it."""
        column = shortened(self.column.name, 24)
        if self.levels[0] == REST and name == self.names[0] and is_number(self.names[1]):
            return f"{column} ≠ {self.names[1]}"
        return f"{column} = {name}" if is_number(name) else name

    @property
    def positives(self) -> tuple[int, ...]:
        """The label that each model tells from the others."""
        return (1,) if len(self.names) == 2 else tuple(range(len(self.names)))


def classes_and_labels(table: Table, task: Task) -> tuple[Classes, NDArray[np.int8]]:
    """The classes of a task, and the label of every row in the table."""
    column = class_column(table, task.target, task.cut)
    # A row that is left out goes one past the last level, which has no label.
    row_levels = np.fmin(column.values, len(column.levels)).astype(np.intp)
    if table.cases is not None:
        row_levels[table.cases == 0] = len(column.levels)
    if task.where:
        row_levels[~rows_where(table, task.where)] = len(column.levels)
    counts = np.bincount(row_levels, table.cases, len(column.levels) + 1)[:-1].astype(np.int64)
    kept = tuple(range(len(column.levels))) if task.classes is None else task.classes
    if task.where and not counts.any():
        raise InputError("No row meets the condition of the row filter.")
    if task.where:
        kept = tuple(level for level in kept if counts[level])
    if len(kept) < 2:
        left = f"Only {quoted(column.levels[kept[0]])} is" if kept else "No class is"
        way = "Change the row filter." if task.where else "Keep at least two."
        raise InputError(f"{left} left, and a boundary needs two classes. {way}")

    label_of_level = np.full(len(column.levels) + 1, UNUSED, np.int8)
    if task.positive is None:
        levels = kept
        names = tuple(column.levels[level] for level in kept)
        label_of_level[list(kept)] = range(len(kept))
    else:
        positive = column.levels[task.positive]
        if task.positive not in kept:
            raise InputError(f"The positive class {quoted(positive)} is not among those kept.")
        others = [level for level in kept if level != task.positive]
        levels = (others[0] if len(others) == 1 else REST, task.positive)
        names = (column.levels[others[0]] if len(others) == 1 else f"not {positive}", positive)
        label_of_level[others] = 0
        label_of_level[task.positive] = 1

    return Classes(column, tuple(counts.tolist()), kept, names, levels), label_of_level[row_levels]
