"""How well a model does on its training and test rows."""

from dataclasses import dataclass

import numpy as np

from logreg_core.analysis.model import Model, labels_from
from logreg_core.arrays import Indices


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Indices  # (true class, predicted class)

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def right(self) -> int:
        return int(self.counts.trace())

    @property
    def accuracy(self) -> float | None:
        return self.right / self.rows if self.rows else None


@dataclass(frozen=True, eq=False)
class Evaluation:
    model: Model
    predicted: Indices  # a label for each row, in training order
    train: Confusion
    test: Confusion


def evaluate(model: Model) -> Evaluation:
    problem = model.problem
    predicted = np.concatenate([labels_from(part) for part in model.all_scores()])
    classes = len(problem.classes.names)
    cells = problem.labels.astype(np.int16) * classes + predicted
    train, test = (
        Confusion(np.bincount(part, minlength=classes**2).reshape(classes, classes))
        for part in np.split(cells, [problem.train.rows])
    )
    return Evaluation(model, predicted, train, test)
