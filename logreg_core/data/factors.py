"""How each feature is coded and scaled. All of it is learnt from training rows alone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Vector
from logreg_core.data.limits import MAX_MAGNITUDE
from logreg_core.data.table import Column
from logreg_core.messages import InputError, quoted

_SAMPLE_SIZE = 5000
_LARGEST_MOMENT = 1e10  # past this, centring on the mean leaves most rows under six digits


@dataclass(frozen=True)
class Factor:
    """(x − centre)/spread, where x is a number, or 1 for one level of a category and else 0."""

    name: str
    feature: int
    level: int | None
    mean: float  # of x over the training rows
    centre: float
    spread: float

    def transform(self, values: Vector) -> Vector:
        x = values if self.level is None else (values == self.level).astype(float)
        return (x - self.centre) / self.spread

    @property
    def at_mean(self) -> float:
        return (self.mean - self.centre) / self.spread

    @property
    def is_median_centred(self) -> bool:
        """For a scaled factor, whether far outliers made its median the centre."""
        return self.centre != self.mean


def evenly_sampled(values: NDArray[Any]) -> NDArray[Any]:
    """Up to 5,000 of the values, at equal intervals."""
    return values[:: 1 + len(values) // _SAMPLE_SIZE]


def sample_median(values: Vector) -> float:
    """The lower median of an even sample of the values."""
    sample = evenly_sampled(values)
    middle = (len(sample) - 1) // 2
    return float(np.partition(sample, middle)[middle])


def median_and_deviation(values: Vector) -> tuple[float, float]:
    """The median, and the median of the distances from it that are not 0."""
    distances = np.abs(values - (median := sample_median(values)))
    return median, sample_median(distances[distances > 0]) if distances.any() else 0.0


def _centre_of(values: Vector, mean: float, span: float, power: int) -> float:
    """The mean, or the median where outliers would round away the other rows' differences."""
    median, deviation = median_and_deviation(evenly_sampled(values))
    if not deviation or span < deviation * _LARGEST_MOMENT ** (1 / power):
        return mean
    with np.errstate(over="ignore"):
        moment = np.mean((np.abs(values - median) / deviation) ** power)
    return median if moment > _LARGEST_MOMENT else mean


def fill_value(column: Column, training: Vector) -> float:
    """The median of a number column, or the commonest level of a category."""
    present = training[~np.isnan(training)]
    if not len(present):
        raise InputError(f"Column {quoted(column.name)} has no value in any training row.")
    if column.kind == "number":
        return float(np.median(present))
    return float(np.bincount(present.astype(np.intp)).argmax())


def factors_of(
    column: Column, feature: int, training: Vector, scale: bool, power: int, reference: int | None
) -> list[Factor]:
    """One factor for a number. For a category, one for each level but the reference.

    Without a `reference` that training rows have, it is their first level.
    """

    def factor(name: str, level: int | None, mean: float, deviation: float) -> Factor:
        centre, spread = (mean, deviation or 1.0) if scale else (0.0, 1.0)
        return Factor(name, feature, level, mean, centre, spread)

    if column.kind == "number":
        low, high = float(training.min()), float(training.max())
        if max(-low, high) > MAX_MAGNITUDE:
            raise InputError(
                f"Column {quoted(column.name)} has values beyond {MAX_MAGNITUDE:g}, which is too "
                "large to compute with. Give it in larger units."
            )
        if low == high:  # rounding in the mean would otherwise be blown up to look like data
            return [factor(column.name, None, low, 0.0)]
        if high - low < (least := MAX_MAGNITUDE ** (-1 / max(power, 1))):
            raise InputError(
                f"The values of column {quoted(column.name)} differ by less than {least:.0e}, "
                "which is too little to compute with. Give it in smaller units."
            )
        number = factor(column.name, None, float(training.mean()), float(training.std()))
        if scale:
            centre = _centre_of(training, number.mean, high - low, max(power, 1))
            number = replace(number, centre=centre)
        return [number]

    shares = np.bincount(training.astype(np.intp)) / len(training)
    present = shares.nonzero()[0].tolist()
    reference = reference if reference in present else present[0]
    return [
        factor(
            f"{column.name} = {column.levels[level]}", level, share, (share * (1 - share)) ** 0.5
        )
        for level, share in enumerate(shares.tolist())
        if share and level != reference
    ]
