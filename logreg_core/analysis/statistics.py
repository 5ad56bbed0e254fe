"""Standard errors, tests and fit at the optimum, in the data's own units."""

import math
from dataclasses import dataclass

import numpy as np

from logreg_core.analysis.equation import TABLE_DIGITS
from logreg_core.arrays import Matrix, Vector

_Z_95 = 1.959963984540054


@dataclass(frozen=True, eq=False)
class Contrast:
    """One class against another, or the rest. Each array is (1 + terms,), NaN where withheld."""

    positive: str
    against: str
    coefficients: Vector
    standard_errors: Vector

    @property
    def z(self) -> Vector:
        return self.coefficients / self.standard_errors

    @property
    def p(self) -> Vector:
        """Two-sided, from the normal distribution."""
        return np.array([math.erfc(abs(z) / math.sqrt(2)) for z in self.z])

    @property
    def odds_ratios(self) -> Matrix:
        """(3, 1 + terms): the ratio, then the ends of its 95% Wald interval."""
        reach = np.outer([0, -_Z_95, _Z_95], self.standard_errors)
        with np.errstate(over="ignore"):
            ratios: Matrix = np.exp(self.coefficients + reach)
        return ratios


@dataclass(frozen=True, eq=False)
class Statistics:
    """Of one model. With a reason in `withheld`, only the lists of terms are filled in."""

    withheld: str = ""
    collinear_terms: tuple[str, ...] = ()  # each is a mix of earlier terms, and is left out
    unbounded_terms: tuple[str, ...] | None = ()  # None when that could not be decided in time
    separated_classes: tuple[str, ...] = ()  # for softmax, those with unbounded terms
    contrasts: tuple[Contrast, ...] = ()
    centred_contrasts: tuple[Contrast, ...] = ()  # the same, for the terms as they are shown
    digits: int = TABLE_DIGITS  # that their coefficients need to give the optimum's predictions
    deviance: float = math.nan
    null_deviance: float = math.nan
    parameters: int = 0

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.parameters

    @property
    def mcfadden_r2(self) -> float:
        return max(0.0, 1 - self.deviance / self.null_deviance)
