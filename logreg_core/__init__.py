"""Logistic regression by gradient descent, with no Qt.

result = logreg_core.fit("iris", features=["petal length", "petal width"])
result.predict([[4.5, 1.4]])
"""

from logreg_core.api import fit, penalty_path, reopen, save, summary
from logreg_core.data.loading import load
from logreg_core.data.table import Table
from logreg_core.errors import InputError
from logreg_core.model.fit import Fit, FittedModel
from logreg_core.settings import Settings

__version__ = "0.1.0"
__all__ = [
    "Fit",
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
