"""Logistic regression by gradient descent, with no Qt.

result = logreg_core.fit("iris", features=["petal length", "petal width"])
result.predict([[4.5, 1.4]])
"""

from typing import TYPE_CHECKING, Any

from logreg_core.api import FitOptions, fit, penalty_path, reopen, save, summary
from logreg_core.data.loading import load
from logreg_core.data.table import Table
from logreg_core.errors import InputError
from logreg_core.model.fit import FittedModel
from logreg_core.reports.notebook import NotebookFit as Fit
from logreg_core.settings import Settings

if TYPE_CHECKING:
    from logreg_core.classifier import LogRegClassifier as LogRegClassifier
else:

    def __getattr__(name: str) -> Any:
        """Import `LogRegClassifier` at its first use, since it needs scikit-learn."""
        if name != "LogRegClassifier":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from logreg_core.classifier import LogRegClassifier

        return LogRegClassifier


__version__ = "0.1.0"
__all__ = [
    "Fit",
    "FitOptions",
    "FittedModel",
    "InputError",
    "Settings",
    "Table",
    "fit",
    "load",
    "penalty_path",
    "reopen",
    "save",
    "summary",
]
