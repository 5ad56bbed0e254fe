"""Features made from other columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Vector
from logreg_core.messages import short_number

# Name → how it is written, and how it is worked out.
OPERATIONS: dict[str, tuple[str, Callable[..., Vector]]] = {
    "ratio": ("{} / {}", np.divide),
    "product": ("{} * {}", np.multiply),
    "sum": ("{} + {}", np.add),
    "difference": ("{} - {}", np.subtract),
    "logarithm": ("log({})", np.log),
}


@dataclass(frozen=True)
class Formula:
    operation: str
    sources: tuple[int, ...]  # columns of the table
    constant: tuple[int, float] | None = None  # its place among the operands, and its value

    def format(self, names: Sequence[str]) -> str:
        operands = [names[each] for each in self.sources]
        if self.constant:
            operands.insert(self.constant[0], short_number(self.constant[1]))
        return OPERATIONS[self.operation][0].format(*operands)

    def evaluate(self, values: Mapping[int, Vector]) -> Vector:
        """NaN where it has no value, as for log(0)."""
        operands = [values[each] for each in self.sources]
        if self.constant:
            operands.insert(self.constant[0], np.array(self.constant[1]))
        with np.errstate(all="ignore"):
            result = OPERATIONS[self.operation][1](*operands)
        return np.where(np.isfinite(result), result, np.nan)
