"""The classes that a problem tells apart, and the label of each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from logreg_core.data.labels import is_number
from logreg_core.data.table import Column, Table
from logreg_core.data.task import Task, class_column
from logreg_core.messages import InputError, quoted, shortened

REST = -1  # the level of a class that gathers several
UNUSED = -1  # the label of a row that has no class, or one that is left out


@dataclass(frozen=True, eq=False)
class Classes:
    """A label is a position in `names`. With two classes, label 1 is the positive one."""

    column: Column  # the target as a category, with every level in the table
    counts: tuple[int, ...]  # rows of each of those levels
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
    kept = tuple(range(len(column.levels))) if task.classes is None else task.classes
    if len(kept) < 2:
        left = f"Only {quoted(column.levels[kept[0]])} is" if kept else "No class is"
        raise InputError(f"{left} left, and a boundary needs two classes. Keep at least two.")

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

    # A missing value goes one past the last level, which has no label.
    row_levels = np.fmin(column.values, len(column.levels)).astype(np.intp)
    counts = np.bincount(row_levels, minlength=len(label_of_level))[:-1]
    return Classes(column, tuple(counts.tolist()), kept, names, levels), label_of_level[row_levels]
