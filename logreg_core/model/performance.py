"""Measures of predicted probabilities: calibration, the Brier score and the cost of a threshold."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.model.inference import Z_95
from logreg_core.model.metrics import ScoredRows

Rest = ParamSpec("Rest")
Result = TypeVar("Result")
_MAX_GROUPS, _MIN_GROUPS, _CASES_PER_GROUP = 10, 4, 20
_FINE_BINS = 10_000  # thresholds are tried at each multiple of 1/10,000


def _remembered(
    measure: Callable[Concatenate[ScoredRows, Rest], Result],
) -> Callable[Concatenate[ScoredRows, Rest], Result]:
    """Cache a measure for as long as its rows exist, since a dragged threshold asks again."""
    results: WeakKeyDictionary[ScoredRows, dict[object, Result]] = WeakKeyDictionary()

    @wraps(measure)
    def remembered(scored: ScoredRows, /, *rest: Rest.args, **named: Rest.kwargs) -> Result:
        known, key = results.setdefault(scored, {}), (rest, *named.items())
        if key not in known:
            known[key] = measure(scored, *rest, **named)
        return known[key]

    return remembered


@_remembered
def brier_score(scored: ScoredRows) -> float:
    """The mean of (probability − label)², summed over the classes if there are more than two."""
    p, labels = scored.probabilities, np.array(scored.classes.positives)
    errors = ((p[labels] - (scored.labels == labels[:, None])) ** 2).sum(axis=0)
    return float(np.average(errors, weights=scored.counts))


@_remembered
def histogram(scored: ScoredRows, label: int, bins: int) -> Matrix:
    """(2, bins): the cases of other classes and of this one, by their probability of this one."""
    cells = 2 * _bin_of(scored, label, bins) + (scored.labels == label)
    return np.bincount(cells, scored.counts, 2 * bins).reshape(bins, 2).T.astype(float)


def _bin_of(scored: ScoredRows, label: int, bins: int) -> Indices:
    return np.asarray((scored.probabilities[label] * bins).clip(max=bins - 1), np.intp)


class Calibration(NamedTuple):
    """Groups of cases with similar predictions, and the share of each that is of the class."""

    predicted: Vector
    observed: Vector
    interval: Matrix  # (2, groups): Wilson's 95% interval


@_remembered
def calibration(scored: ScoredRows, label: int) -> Calibration:
    """Divide the cases into about ten equal groups by their probability of a class."""
    fine = histogram(scored, label, _FINE_BINS)
    sizes, weights = fine.sum(axis=0), 1 if scored.counts is None else scored.counts
    sums = np.bincount(
        _bin_of(scored, label, _FINE_BINS), scored.probabilities[label] * weights, _FINE_BINS
    )
    n_groups = int(np.clip(sizes.sum() // _CASES_PER_GROUP, _MIN_GROUPS, _MAX_GROUPS))
    # Equal predictions stay together, so each group takes its share of the cases that are left.
    passed, starts = sizes.cumsum(), [0]
    for groups_left in range(n_groups, 1, -1):
        before = passed[starts[-1] - 1] if starts[-1] else 0
        share = max((passed[-1] - before) / groups_left, passed[-1] / n_groups / 2)
        end = int(np.searchsorted(passed, before + share))
        if end < _FINE_BINS and passed[-1] - passed[end] >= share / 2:
            starts.append(end + 1)
    n, positives, totals = (np.add.reduceat(each, starts) for each in (sizes, fine[1], sums))
    rate = positives / n
    reach = Z_95 * np.sqrt(rate * (1 - rate) / n + (Z_95 / (2 * n)) ** 2)
    interval = (rate + Z_95**2 / (2 * n) + np.array([-reach, reach])) / (1 + Z_95**2 / n)
    return Calibration(totals / n, rate, interval)


def cheapest_threshold(scored: ScoredRows, miss: float, false_alarm: float) -> float:
    """The threshold with the lowest total cost of errors on these two-class predictions.

    Of several that are equally cheap, it is the one with the fewest digits, and then the one
    nearest to false_alarm / (false_alarm + miss), which is best if the model is calibrated.
    """
    negatives, positives = histogram(scored, 1, _FINE_BINS).cumsum(axis=1)
    costs = (miss * positives + false_alarm * (negatives[-1] - negatives))[:-1]
    steps = 1 + np.flatnonzero(costs <= costs.min() * (1 + 1e-12))
    roundest = next(each for size in (100, 10, 1) if len(each := steps[steps % size == 0]))
    ideal = _FINE_BINS * false_alarm / (false_alarm + miss)
    return int(roundest[np.abs(roundest - ideal).argmin()]) / _FINE_BINS
