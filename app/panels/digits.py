"""How many digits a panel needs for the weights that it shows."""

from collections.abc import Callable

from logreg_core.analysis.equation import WINDOW_DIGITS, Equation
from logreg_core.analysis.model import Model

from ..background import Report, Trailing
from ..state.lab import Lab

_QUICK_CELLS, _QUICK_WEIGHTS = 250_000, 100


class Digits:
    """Finds the digits on the spot for a small table, and in the background for a large one."""

    def __init__(self, lab: Lab, ready: Callable[[], None]) -> None:
        self._lab = lab
        self._latest = {units: Trailing(lab.background, _digits, ready) for units in (False, True)}
        self._known = {False: WINDOW_DIGITS, True: WINDOW_DIGITS}

    def of(self, equation: Equation) -> int:
        """On a large table it stays as it was during training, which a search would slow."""
        model, as_trained = equation.model, equation.as_trained
        weights = model.theta.size
        quick = weights <= _QUICK_WEIGHTS and weights * len(model.problem.rows) <= _QUICK_CELLS
        if quick or self._lab.activity != "training":
            found = self._latest[as_trained].result(model.problem, (model, as_trained), quick)
            self._known[as_trained] = found or WINDOW_DIGITS
        return self._known[as_trained]


def _digits(request: tuple[Model, bool], report: Report) -> int:
    return Equation(*request).digits(WINDOW_DIGITS, lambda: report(0))
