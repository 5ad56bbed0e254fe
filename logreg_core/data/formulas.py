"""Features made from other columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Vector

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

    def written(self, names: Sequence[str]) -> str:
        return OPERATIONS[self.operation][0].format(*(names[each] for each in self.sources))

    def of(self, values: Mapping[int, Vector]) -> Vector:
        """NaN where it has no value, as for log(0)."""
        with np.errstate(all="ignore"):
            result = OPERATIONS[self.operation][1](*(values[each] for each in self.sources))
        return np.where(np.isfinite(result), result, np.nan)
