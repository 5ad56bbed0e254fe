"""Compares a user's `cost` and `gradient` with the engine's, and names the likely mistakes.

The results are matched with the right formula and with common wrong ones, each times a factor. The
formula names one mistake, and the factor's sign and size name the others. The penalty, which is
the result with λ minus the result without, is matched in the same way.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from logreg_core.arrays import Vector
from logreg_core.checker.child import Json
from logreg_core.checker.inputs import EXTREME_SCORES, Input, Rows, extreme_inputs, ordinary_inputs
from logreg_core.checker.process import TIME_LIMIT, describe_error, run_in_child
from logreg_core.errors import CancelCheck
from logreg_core.formatting import counted, listed
from logreg_core.gradient_descent import cost, gradient, sigmoid, without_intercept

Kind = Literal["sign", "scale", "shape", "overflow", "penalized_intercept", "other"]
_TOLERANCE = 1e-3  # relative; it allows for float32, finite differences and log(h + 1e-5)
_LAMBDA = 7.0


class Mistake(NamedTuple):
    """One thing that is wrong with a function."""

    kind: Kind
    message: str
    is_fatal: bool = False  # the function gave no result on any input


@dataclass(frozen=True)
class CodeReport:
    """The mistakes in each function of a checked file."""

    by_function: dict[str, list[Mistake]]
    takes_lambda: tuple[str, ...]
    n_inputs: int
    has_gradient: bool  # it returns a number for each weight, so a descent can use it

    @property
    def mistakes(self) -> list[Mistake]:
        """All of them, with overflows last, since the others matter on any input."""
        found = (each for some in self.by_function.values() for each in some)
        return sorted(found, key=lambda each: each.kind == "overflow")

    @property
    def verdict(self) -> str:
        """A sentence or two on the whole file."""
        if not self.mistakes:
            penalty = ", with and without λ" if self.takes_lambda else ""
            return f"Right: cost and gradient match ours on {self.n_inputs} inputs{penalty}."
        if all(each.kind == "overflow" for each in self.mistakes):
            return "Nearly right: the formulas are correct, but very large scores break them."
        right = "".join(
            f" Your {name} is right." for name, some in self.by_function.items() if not some
        )
        return f"{counted(len(self.mistakes), 'thing')} to fix.{right}"


class _Formula(NamedTuple):
    """What a user's code may be computing, and the mistake in that, if any."""

    of: Callable[[Input], Any]
    kind: Kind | None = None
    message: str = ""


def _log_h(z: Vector) -> Vector:
    return -np.logaddexp(0, -z)


def _from_errors(errors: Callable[[Input, Vector], Vector]) -> Callable[[Input], Any]:
    """The gradient formula Xᵀ·errors/m, where the errors are a function of the input and h."""
    return lambda i: i.X.T @ errors(i, sigmoid(i.z)) / len(i.y)


_BROADCAST = (
    "broadcasts a column of shape (m, 1) against an array of shape (m,), which makes an m×m matrix "
    "that pairs every row with every label. Keep h and y one-dimensional, with ravel()."
)
_SIGMOID_SIGN = "has a flipped sign in the sigmoid, or h and 1 − h swapped. h is 1/(1 + exp(−z))."
_INTERCEPT = "penalises the intercept. Leave theta[0] out of the penalty."
_L1 = "has an L1 penalty, but λ is the strength of an L2 penalty, on the squared weights."
_ONE_TERM = "has a flipped sign in one term. Both are negative: −y·log(h) − (1 − y)·log(1 − h)."
_LOSSES = {
    "cost": [
        _Formula(lambda i: cost(*i)),
        _Formula(lambda i: cost(-i.theta, i.X, i.y), "sign", _SIGMOID_SIGN),
        _Formula(lambda i: cost(i.theta, i.X, 0 * i.y + i.y.mean()), "shape", _BROADCAST),
        _Formula(
            lambda i: np.mean(i.y * _log_h(i.z) - (1 - i.y) * _log_h(-i.z)), "sign", _ONE_TERM
        ),
        _Formula(
            lambda i: -np.mean(i.y * _log_h(i.z)),
            "other",
            "leaves out the rows with y = 0. Add their term, −(1 − y)·log(1 − h).",
        ),
        _Formula(
            lambda i: np.mean((sigmoid(i.z) - i.y) ** 2),
            "other",
            "is the squared error. Use the log loss, −y·log(h) − (1 − y)·log(1 − h).",
        ),
    ],
    "gradient": [
        _Formula(lambda i: gradient(*i)),
        _Formula(_from_errors(lambda i, h: 1 - h - i.y), "sign", _SIGMOID_SIGN),
        _Formula(_from_errors(lambda i, h: h + i.y), "sign", "adds y to h. The error is h − y."),
        _Formula(_from_errors(lambda i, h: h - i.y.mean()), "shape", _BROADCAST),
        _Formula(_from_errors(lambda i, h: h.mean() - i.y), "shape", _BROADCAST),
        _Formula(
            _from_errors(lambda i, h: i.z - i.y),
            "other",
            "leaves out the sigmoid, as in linear regression. h is σ(Xθ), not Xθ.",
        ),
        _Formula(
            _from_errors(lambda i, h: h.round() - i.y),
            "other",
            "uses the predicted label, 0 or 1. Use the probability h.",
        ),
        _Formula(
            _from_errors(lambda i, h: (h - i.y) * h * (1 - h)),
            "other",
            "has a factor h·(1 − h), as for the squared error. With the log loss it cancels.",
        ),
    ],
}
_PENALTIES = {
    "cost": [
        _Formula(lambda i: i.l2 / 2 * np.sum(i.theta[1:] ** 2) / len(i.y)),
        _Formula(
            lambda i: i.l2 / 2 * np.sum(i.theta**2) / len(i.y), "penalized_intercept", _INTERCEPT
        ),
        _Formula(lambda i: i.l2 * np.abs(i.theta[1:]).sum() / len(i.y), "other", _L1),
    ],
    "gradient": [
        _Formula(lambda i: i.l2 * without_intercept(i.theta) / len(i.y)),
        _Formula(lambda i: i.l2 * i.theta / len(i.y), "penalized_intercept", _INTERCEPT),
        _Formula(lambda i: i.l2 * without_intercept(np.sign(i.theta)) / len(i.y), "other", _L1),
    ],
}
_RIGHT_LOSS = {"cost": "the mean of −y·log(h) − (1 − y)·log(1 − h)", "gradient": "Xᵀ(h − y)/m"}
_RIGHT_PENALTY = {"cost": "λ/(2m)·Σθ²", "gradient": "λθ/m"}
_FLIPPED = {
    "cost": "Each log is negative, so the cost needs a minus in front.",
    "gradient": "It points downhill, so θ − α·gradient climbs. The error is h − y, not y − h.",
}
_STABLE = {  # the remedy for each of EXTREME_SCORES
    "cost": (
        "There h rounds to 1, and log(0) is infinite. Write −log(h) as np.logaddexp(0, -z) and "
        "−log(1 − h) as np.logaddexp(0, z), or clip h.",
        "There exp overflows. Write log(1 + exp(z)) as np.logaddexp(0, z), or clip z.",
    ),
    "gradient": (
        "There h rounds to 1. Simplify it to Xᵀ(h − y)/m, which does not divide by 1 − h.",
        "There exp overflows. Write the sigmoid as 1 / (1 + np.exp(-z)), or clip z.",
    ),
}
# The factor by which each wrong divisor changes a result, from the shape (m, n) of X.
_DIVISORS: dict[str, Callable[[Vector, Vector], Any]] = {
    "": lambda m, n: 1,
    "is m times too large: the 1/m is missing": lambda m, n: m,
    "is twice too large: it has 2/m in place of 1/m": lambda m, n: 2,
    "is half the size: it has 1/(2m) in place of 1/m": lambda m, n: 1 / 2,
    "divides by m twice, as a mean followed by 1/m does": lambda m, n: 1 / m,
    "divides by m − 1 in place of m": lambda m, n: m / (m - 1),
    "divides by the number of weights in place of m": lambda m, n: m / n,
    "divides by the number of features in place of m": lambda m, n: m / np.maximum(n - 1, 1),
    "divides by the size of X in place of m": lambda m, n: 1 / n,
    "multiplies by m in place of dividing by it": lambda m, n: m**2,
    "multiplies by m/2, as 1/2*m does, in place of dividing by m": lambda m, n: m**2 / 2,
}
_SHAPE_ERROR = re.compile(r"broadcast|shape|dimension|axis|aligned|out of bounds|too many indices")


class _Match(NamedTuple):
    """A formula that gives a function's results when it is multiplied by `factors`."""

    formula: _Formula
    factors: Vector  # one for each input


def check_code(
    path: Path,
    rows: Rows | None = None,
    time_limit: float = TIME_LIMIT,
    check: CancelCheck = lambda: None,
) -> CodeReport:
    """Check a file on random inputs and any `rows`. Raises `InputError` if it cannot be loaded."""
    ordinary, extreme = ordinary_inputs(rows), extreme_inputs()
    penalised = [each._replace(l2=_LAMBDA * len(each.y) ** 0.5) for each in ordinary]
    inputs, k = [*ordinary, *penalised, *extreme], len(ordinary)
    arrays = {
        f"{name}{n}": getattr(each, name)
        for n, each in enumerate(inputs)
        for name in ("theta", "X", "y")
    }
    request = {"task": "evaluate", "lambdas": [each.l2 for each in inputs]}
    result = run_in_child(path, request, arrays, time_limit, check)
    found = {}
    for name in _LOSSES:
        checked, outcomes = _Function(name, ordinary), result[name]
        with np.errstate(all="ignore"):
            mistakes = list(checked.in_loss(outcomes[:k]))
            if checked.values and name in result["takes_lambda"]:
                mistakes += checked.in_penalty(penalised, outcomes[k : 2 * k])
            if checked.values:
                mistakes += checked.at_extremes(extreme, outcomes[2 * k :], not mistakes)
        if changed := result["changed"].get(name):
            advice = f"A training loop would go on from that. Work on {changed[0]}.copy()."
            mistakes.append(
                Mistake("other", f"{name} changes {listed(changed)} in place. {advice}")
            )
        found[name] = mistakes
    has_gradient = all(map(checked.has_right_shape, ordinary, result["gradient"]))
    return CodeReport(found, tuple(result["takes_lambda"]), k + len(extreme), has_gradient)


class _Function:
    """Finds the mistakes in `cost` or `gradient`. `in_loss` must be called first."""

    def __init__(self, name: str, inputs: Sequence[Input]) -> None:
        self.name, self._inputs = name, inputs
        self.values: list[Vector] = []  # without a penalty; empty if any is unusable
        self._m, self._n = np.array([each.X.shape for each in inputs], float).T
        self._factors: Vector | float = 1.0  # by which the loss is off

    def has_right_shape(self, given: Input, outcome: Json) -> bool:
        size = 1 if self.name == "cost" else len(given.theta)
        shape = outcome.get("shape")
        return shape is not None and math.prod(shape) == size == max(shape, default=1)

    def in_loss(self, outcomes: Sequence[Json]) -> Iterator[Mistake]:
        """The mistakes that show without a penalty."""
        if unusable := self._why_unusable(self._inputs, outcomes):
            yield unusable
            yield from self._behind_a_wrong_shape(outcomes)
            return
        values = [np.array(each["values"]) for each in outcomes]
        if all(np.isfinite(each).all() for each in values):
            self.values = values
        if difference := self._difference(values):
            match = self._match(_LOSSES[self.name], self._inputs, values)
            yield from (match and list(self._in_match(match))) or [difference]

    def in_penalty(self, inputs: Sequence[Input], outcomes: Sequence[Json]) -> Iterator[Mistake]:
        """The mistakes in what λ adds to the results."""
        if unusable := self._why_unusable(inputs, outcomes):
            yield Mistake(unusable.kind, f"With λ > 0, {unusable.message}")
            return
        added = [each["values"] - old for each, old in zip(outcomes, self.values, strict=True)]
        advice = f"The penalty should add {_RIGHT_PENALTY[self.name]}, leaving out theta[0]."
        if not any(each.any() for each in added):
            yield self._mistake("other", f"takes λ but does not use it. {advice}")
        elif (match := self._match(_PENALTIES[self.name], inputs, added)) is None:
            yield self._mistake(
                "other", f"differs from ours when its fourth argument, λ, is above 0. {advice}"
            )
        else:
            formula, factors = match
            if formula.kind:
                yield self._mistake(formula.kind, formula.message)
            # A factor that the loss shares has been named already.
            if factors[0] < 0 < np.min(self._factors):
                yield self._mistake("sign", f"subtracts the penalty. {advice}")
            sizes, expected = np.abs(factors), (1, np.abs(self._factors))
            is_expected = any(np.allclose(sizes, each, _TOLERANCE, 0) for each in expected)
            if not is_expected and formula.kind != "other":
                yield self._mistake("scale", f"has a penalty that {self._unnamed(sizes)}. {advice}")

    def at_extremes(
        self, inputs: Sequence[Input], outcomes: Sequence[Json], is_right: bool
    ) -> Iterator[Mistake]:
        """An overflow, if very large scores break the function."""
        for score, given, outcome in zip(EXTREME_SCORES, inputs, outcomes, strict=True):
            values = np.array(outcome.get("values", [np.nan]))
            if "error" in outcome:
                if not is_right and not re.search("Overflow|Zero|Floating|Value", outcome["error"]):
                    continue
                what = describe_error("it", outcome)
            elif not np.isfinite(values).all():
                what = f"it returns {values[~np.isfinite(values)][0]}."
            elif is_right and self.name == "gradient" and not _is_close(values, gradient(*given)):
                what = f"it returns {_text(values)} in place of {_text(gradient(*given))}."
            else:
                continue  # a clipped cost is too low here, but it does no harm
            opening = "is right on ordinary inputs, but overflows" if is_right else "also overflows"
            cause = f"{opening}: when a score z = θ·x reaches ±{score}, {what}"
            advice = _STABLE[self.name][EXTREME_SCORES.index(score)]
            yield self._mistake("overflow", f"{cause} {advice}")
            return

    def _mistake(self, kind: Kind, predicate: str) -> Mistake:
        return Mistake(kind, f"{self.name} {predicate}")

    def _in_match(self, match: _Match) -> Iterator[Mistake]:
        self._factors, sizes = match.factors, np.abs(match.factors)
        if match.formula.kind:
            yield self._mistake(match.formula.kind, match.formula.message)
        if match.formula.kind == "shape" and not _is_constant(sizes):
            sizes = sizes / self._m  # the sum of an m×m matrix has m times as many terms
        yield from self._in_factors(match, sizes, match.formula.kind != "other")

    def _in_factors(self, match: _Match, sizes: Vector, has_divisor: bool) -> Iterator[Mistake]:
        """A flipped sign, a wrong divisor and a wrong base of logarithms."""
        if match.factors[0] < 0 and match.formula.message != _ONE_TERM:
            yield self._mistake("sign", f"has a flipped sign. {_FLIPPED[self.name]}")
        divisor, base = self._named(sizes) or (self._unnamed(sizes), math.e)
        if divisor and has_divisor:
            advice = f"It should be {_RIGHT_LOSS[self.name]}, where m = len(y)."
            yield self._mistake("scale", f"{divisor}. {advice}")
        if base != math.e:
            yield self._mistake("scale", f"takes logarithms in base {base}. Use np.log, in base e.")

    def _behind_a_wrong_shape(self, outcomes: Sequence[Json]) -> Iterator[Mistake]:
        """The mistakes that show once results with too many numbers are averaged."""
        is_cost, means = self.name == "cost", []
        for given, outcome in zip(self._inputs, outcomes, strict=True):
            values, size = outcome.get("values", ()), 1 if is_cost else len(given.theta)
            if not values or len(values) % size or len(values) != math.prod(outcome["shape"]):
                return
            means.append(np.reshape(values, (size, -1)).mean(axis=1))
        if match := self._match(_LOSSES[self.name], self._inputs, means):
            yield from self._in_factors(match, np.abs(match.factors), has_divisor=not is_cost)

    def _why_unusable(self, inputs: Sequence[Input], outcomes: Sequence[Json]) -> Mistake | None:
        """The first error, or result that is no array of the right shape."""
        for given, outcome in zip(inputs, outcomes, strict=True):
            (m, n), is_cost = given.X.shape, self.name == "cost"
            wanted = "one number" if is_cost else "one number for each weight"
            if "error" in outcome:
                message = describe_error(self.name, outcome)
                is_array_error = outcome["error"] in (
                    "ValueError",
                    "IndexError",
                    "AxisError",
                    "TypeError",
                )
                if is_array_error and _SHAPE_ERROR.search(outcome["text"]):
                    shapes = f"theta has shape ({n},), X ({m}, {n}) and y ({m},)"
                    return Mistake("shape", f"{message} Here {shapes}; X has its column of ones.")
                return Mistake("other", message, all("error" in each for each in outcomes))
            if "type" in outcome:
                return self._mistake(
                    "other", f"returns {outcome['type']}. It must return {wanted}."
                )
            if not self.has_right_shape(given, outcome):
                shape = tuple(outcome["shape"])
                got = f"an array of shape {shape}" if shape else "a single number"
                text = f"returns {got} when X is {m}×{n}. It must return {wanted}."
                if len(shape) == 2 and min(shape) > 1 and shape != (m, n):
                    text += (
                        " A column of shape (m, 1) and an array of shape (m,) broadcast to m×m, "
                        "so keep theta, h and y one-dimensional, with ravel()."
                    )
                return self._mistake("shape", text)
        return None

    def _match(
        self, formulas: Sequence[_Formula], inputs: Sequence[Input], values: Sequence[Vector]
    ) -> _Match | None:
        """The first formula to which all the results are proportional."""
        for formula in formulas:
            pairs = [(got, np.ravel(formula.of(i))) for i, got in zip(inputs, values, strict=True)]
            factors = np.array([got @ due / (due @ due) for got, due in pairs])
            if not (factors * factors[0] > 0).all():
                continue
            if self.name == "cost":  # any two numbers are proportional, so the factors must agree
                sizes = np.abs(factors)
                if self._named(sizes) or any(_is_constant(sizes / self._m**p) for p in (0, 1, 2)):
                    return _Match(formula, factors)
            elif all(_is_close(got, f * due) for f, (got, due) in zip(factors, pairs, strict=True)):
                return _Match(formula, factors)
        return None

    def _named(self, sizes: Vector) -> tuple[str, float] | None:
        """The entry of `_DIVISORS` and the base of logarithms that give these factors."""
        bases = (math.e, 10, 2) if self.name == "cost" else (math.e,)
        for base, (words, factor) in product(bases, _DIVISORS.items()):
            if np.allclose(sizes, factor(self._m, self._n) / math.log(base), _TOLERANCE, 0):
                return words, base
        return None

    def _unnamed(self, sizes: Vector) -> str:
        """Words for factors, such as "is 2·m times ours"."""
        for power, symbol in enumerate(("", "·m", "·m²")):
            if _is_constant(constants := sizes / self._m**power):
                return f"is {f'{constants[0]:.3g}{symbol}'.removeprefix('1·')} times ours"
        return f"is {sizes[0]:.3g} times ours when m = {self._m[0]:.0f}"

    def _difference(self, values: Sequence[Vector]) -> Mistake | None:
        """A mistake with no name, shown on the first input where the result is wrong, if any is."""
        right, pairs = _LOSSES[self.name][0].of, zip(self._inputs, values, strict=True)
        if not (wrong := [(i, got) for i, got in pairs if not _is_close(got, right(i))]):
            return None
        given, got = wrong[0]
        (m, n), due = given.X.shape, np.ravel(right(given))
        return self._mistake(
            "other",
            f"differs from ours. With a {m}×{n} X and theta = {_text(given.theta)}, it returns "
            f"{_text(got)} in place of {_text(due)}. It should be {_RIGHT_LOSS[self.name]}.",
        )


def _is_close(got: Vector, due: Any) -> bool:
    return bool(np.abs(got - due).max() <= _TOLERANCE * np.abs(due).max())


def _is_constant(values: Vector) -> bool:
    return _is_close(values, values[0])


def _text(values: Vector) -> str:
    numbers = ", ".join([f"{each:.4g}" for each in values[:4]] + ["…"] * (len(values) > 4))
    return numbers if len(values) == 1 else f"[{numbers}]"
