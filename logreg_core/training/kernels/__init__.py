"""All the code that Numba compiles. Numba is slow to import, so it loads at the first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logreg_core.training.kernels.descent import accept, descend, loss_on, propose
    from logreg_core.training.kernels.linalg import (
        add_gram,
        cholesky,
        cholesky_solve,
        coordinate_descent,
        set_curvatures,
    )
    from logreg_core.training.kernels.loss import accumulate, cost_at_each, total_cost
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(name)
        load()
        return globals()[name]


def load() -> None:
    """Import Numba and the kernels, if that has not been done yet."""
    for module in ("loss", "linalg", "descent"):
        found = vars(import_module(f"{__name__}.{module}"))
        globals().update({name: found[name] for name in __all__ if name in found})


__all__ = [
    "accept",
    "accumulate",
    "add_gram",
    "cholesky",
    "cholesky_solve",
    "coordinate_descent",
    "cost_at_each",
    "descend",
    "loss_on",
    "propose",
    "set_curvatures",
    "total_cost",
]
