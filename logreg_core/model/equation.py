"""A model's coefficients as text that is precise enough to reproduce its predictions.

A feature far from 0, such as a year, makes huge terms that nearly cancel, so it is centred, as in
(year − 2017)². Rounding changes the scores, so the number of digits is chosen by trial on the rows.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.preprocessing import Factor, Term, product_name
from logreg_core.errors import CancelCheck
from logreg_core.formatting import counted, shortened
from logreg_core.model.prediction import Model

WINDOW_DIGITS, TABLE_DIGITS, ALL_DIGITS = 4, 6, 17
# Rounding may move a score z by 0.02 + 0.002·|z|, and so a probability by about 0.005.
_ABSOLUTE_TOLERANCE, _RELATIVE_TOLERANCE = 0.02, 0.002
_TIE = 1e-9  # a row this near the boundary is on it, and no number of digits settles its class


@dataclass(frozen=True, eq=False)
class Equation:
    """The formulas of a model's scores, in original units or with θ as trained."""

    model: Model
    as_trained: bool = False

    @cached_property
    def weights(self) -> Matrix:
        """The coefficients in the formulas, as (scores, 1 + terms)."""
        theta = self.model.theta
        if self.model.problem.scaled:  # so that the weights compare, and rounding error shows as 0
            theta = theta * (np.abs(theta) >= 1e-15 * np.abs(theta).max(axis=1, keepdims=True))
        return theta if self.as_trained else theta @ self.model.centring.from_trained.T

    def digits(self, fewest: int, check: CancelCheck = lambda: None) -> int:
        """Return the significant digits that the weights need."""
        from_trained = None if self.as_trained else self.model.centring.from_trained
        return digits_needed(self.model, self.weights, from_trained, fewest, check)

    def lines(self, digits: int, most_terms: int | None = None, longest: int = 0) -> list[str]:
        """z = b₀ + b₁·term₁ + … for each score. Names are cut to `longest`, unless that is 0."""
        terms = list(self.model.problem.terms)[:most_terms]
        texts = [self._term_text(term, longest) for term in terms]
        return [_line(weights, texts, digits) for weights in self.weights]

    def definitions(self) -> list[str]:
        """What each std(…) in the lines stands for, with all digits."""
        problem, lines = self.model.problem, []
        for term in problem.terms if self.as_trained and problem.scaled else ():
            if term.is_linear:
                factor = term.powers[0][0]
                inner, centre, spread = _operand(factor.name), factor.centre, factor.spread
            else:
                inner, centre, spread = _standardised_product(term, 0), term.centre, term.spread
            minus_centre = f"{'+' if centre < 0 else '−'} {abs(centre)!r}"
            lines.append(f"{self._term_text(term, 0)} = ({inner} {minus_centre}) / {spread!r}")
        return lines

    def _term_text(self, term: Term, longest: int) -> str:
        if self.as_trained and self.model.problem.scaled:
            product = _standardised_product(term, longest)
            return product if term.is_linear else f"std({product})"

        def factor_text(factor: Factor) -> str:
            name = _operand(_truncated(factor.name, longest))
            return name if self.as_trained else self.model.centring.centred_name(factor, name)

        return product_name(term.powers, factor_text)


def digits_needed(
    model: Model,
    weights: Matrix,
    from_trained: Matrix | None,
    fewest: int,
    check: CancelCheck = lambda: None,
) -> int:
    """The fewest significant digits of `weights` that change no row's class, and no score by much.

    `from_trained` turns θ into the units of `weights`, and is None where those are θ's own.
    """
    if not np.isfinite(weights).all():
        return fewest
    with np.errstate(all="ignore"):
        for digits in range(fewest, ALL_DIGITS):
            check()
            rounded = [float(f"{each:.{digits}g}") for each in weights.flat]
            errors = np.reshape(rounded, weights.shape) - weights
            if from_trained is not None:
                errors = _back_substituted(from_trained, errors)
            if _predicts_alike(model, errors):
                return digits
    return ALL_DIGITS


def _back_substituted(upper: Matrix, products: Matrix) -> Matrix:
    """Solve θ·upperᵀ = products, in n² steps where LAPACK's general solver would take n³."""
    theta = np.zeros_like(products)
    for n in reversed(range(len(upper))):
        theta[:, n] = (products[:, n] - theta @ upper[n]) / upper[n, n]
    return theta


def _predicts_alike(model: Model, errors: Matrix) -> bool:
    """Whether adding `errors` to θ leaves every row its class, and nearly its scores."""
    for part in Model(model.problem, np.vstack((model.theta, errors))).all_scores():
        scores, shifts = np.split(part, 2)
        if not (np.abs(shifts) <= _ABSOLUTE_TOLERANCE + _RELATIVE_TOLERANCE * np.abs(scores)).all():
            return False
        changed = scores[:, model.predict(scores) != model.predict(scores + shifts)]
        if len(scores) == 1:
            margins = np.abs(changed[0] - model.cutoff)
        else:
            margins = np.diff(np.sort(changed, axis=0)[-2:], axis=0)
        if (margins > _TIE).any():
            return False
    return True


def _line(weights: Vector, texts: Sequence[str], digits: int) -> str:
    parts = [f"z = {weights[0] + 0.0:.{digits}g}".replace("= -", "= −")]
    for weight, text in zip(weights[1:], texts, strict=False):
        parts.append(f"{'−' if weight < 0 else '+'}\u00a0{abs(weight):.{digits}g}·{text}")
    if hidden := len(weights) - 1 - len(texts):
        parts.append(f"+ {counted(hidden, 'more term')}")
    return " ".join(parts)


def _standardised_product(term: Term, longest: int) -> str:
    return product_name(term.powers, lambda factor: f"std({_truncated(factor.name, longest)})")


def _operand(name: str) -> str:
    """A name in square brackets if it holds an operator, as "a / b" and "sex = male" do."""
    return f"[{name}]" if re.search(r" [-+*/=] ", name) else name


def _truncated(name: str, longest: int) -> str:
    return shortened(name, longest) if longest else name
