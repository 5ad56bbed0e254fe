"""The optimizers. To add one, see "Adding an optimizer" in docs/architecture.md."""

from logreg_core.optimizers import adam, batch, minibatch, momentum, newton
from logreg_core.optimizers.base import Optimizer

_LISTED = [
    batch.OPTIMIZER,
    minibatch.OPTIMIZER,
    momentum.OPTIMIZER,
    adam.OPTIMIZER,
    newton.OPTIMIZER,
]
OPTIMIZERS: dict[str, Optimizer] = {each.name: each for each in _LISTED}
