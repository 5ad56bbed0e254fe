"""How many digits a panel needs for the weights that it shows."""

from collections.abc import Callable

from logreg_core.analysis.equation import WINDOW_DIGITS, Equation
from logreg_core.analysis.model import Model

from ..background import LatestResult, ProgressCallback
from ..state.lab import Session

_QUICK_CELLS, _QUICK_WEIGHTS = 250_000, 100


class Digits:
    """Finds the digits on the spot for a small table, and in the background for a large one."""

    def __init__(self, session: Session, ready: Callable[[], None]) -> None:
        self._session = session
        self._latest = {
            units: LatestResult(session.jobs, _digits, ready) for units in (False, True)
        }
        self._known = {False: WINDOW_DIGITS, True: WINDOW_DIGITS}

    def of(self, equation: Equation) -> int:
        """On a large table it stays as it was during training, which a search would slow."""
        model, as_trained = equation.model, equation.as_trained
        weights = model.theta.size
        quick = (
            weights <= _QUICK_WEIGHTS and weights * len(model.problem.table_rows) <= _QUICK_CELLS
        )
        if quick or self._session.activity != "training":
            found = self._latest[as_trained].result(model.problem, (model, as_trained), quick)
            self._known[as_trained] = found or WINDOW_DIGITS
        return self._known[as_trained]


def _digits(request: tuple[Model, bool], on_progress: ProgressCallback) -> int:
    return Equation(*request).digits(WINDOW_DIGITS, lambda: on_progress(0))
