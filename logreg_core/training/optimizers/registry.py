"""Every optimizer. Each is a NamedTuple with `start`, `memory` and `step`."""

from logreg_core.training.compiling import by_kind
from logreg_core.training.optimizers.adam import Adam
from logreg_core.training.optimizers.minibatch import MiniBatch
from logreg_core.training.optimizers.momentum import Momentum
from logreg_core.training.optimizers.newton import Newton
from logreg_core.training.optimizers.plain import GradientDescent

Optimizer = GradientDescent | MiniBatch | Momentum | Adam | Newton
OPTIMIZERS: dict[str, type[Optimizer]] = {
    "gd": GradientDescent,
    "minibatch": MiniBatch,
    "momentum": Momentum,
    "adam": Adam,
    "newton": Newton,
}
next_weights = by_kind({kind: kind.step for kind in OPTIMIZERS.values()})
