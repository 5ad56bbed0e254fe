"""The engine as a scikit-learn classifier. Only this module needs scikit-learn."""

import warnings
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logreg_core.arrays import Matrix
from logreg_core.data.problem import build_problem
from logreg_core.data.table import Column, Table
from logreg_core.data.task import Task
from logreg_core.errors import InputError
from logreg_core.model.fit import solve_exactly, train
from logreg_core.model.prediction import Model, predicted_labels
from logreg_core.settings import OPTIONS, Settings
from logreg_core.training.timeline import Timeline

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "LogRegClassifier needs scikit-learn 1.6 or later: pip install -U scikit-learn. "
        "logreg_core.fit(X, y) works without it."
    ) from error


class LogRegClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Logistic regression for pipelines and grid searches, fitted on every row and column of X.

    The parameters are the options of `logreg_core.fit`, with `balanced` for its class weights.
    The defaults give the model of `LogisticRegression()`, whose C is 1/`l2`. The parameters from
    `optimizer` on apply only with `exact=False`.

    After `fit` it has `classes_`, `n_iter_`, and in the units of X, `coef_` and `intercept_`.
    """

    def __init__(
        self,
        *,
        l2: float = 1.0,
        l1: float = 0.0,
        scale: bool = False,
        balanced: bool = False,
        multiclass: Literal["ovr", "softmax"] = "softmax",
        exact: bool = True,
        optimizer: str = Settings.optimizer,
        alpha: float | None = None,
        epsilon: float | None = None,
        max_steps: int = Settings.max_steps,
        batch_size: int = Settings.batch_size,
        init: str = Settings.init,
        seed: int = Settings.seed,
    ) -> None:
        self.l2, self.l1, self.scale, self.balanced = l2, l1, scale, balanced
        self.multiclass, self.exact, self.optimizer = multiclass, exact, optimizer
        self.alpha, self.epsilon, self.max_steps = alpha, epsilon, max_steps
        self.batch_size, self.init, self.seed = batch_size, init, seed

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the model to the numbers X, as (rows, features), and the labels y."""
        given = {name: value for name, value in self.get_params().items() if name in OPTIONS}
        class_weight = "balanced" if self.balanced else "none"
        settings = Settings(**given, class_weight=class_weight, test_share=0)
        x, y = validate_data(self, X, y, dtype=float, order="F")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class, and a boundary needs two.")

        width = x.shape[1]
        features = (Column(f"x{n}", "number", values) for n, values in enumerate(x.T))
        classes = Column("y", "category", labels.astype(float), tuple(map(str, self.classes_)))
        table = Table("X", (*features, classes), width)
        problem = build_problem(table, Task(width, tuple(range(width))), settings)
        if self.exact:
            fit = solve_exactly(problem, settings)
        else:
            fit = train(Timeline(problem, settings, follow_test=False))
        if {"step_limit", "overflow"} & {model.stopped for model in fit.models}:
            message = "Training did not converge. Set scale=True, or change alpha or max_steps."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

        coefficients = Model(problem, fit.snapshot.theta).coefficients
        used = [factor.feature for term in problem.terms for factor, _ in term.powers]
        self.coef_ = np.zeros((len(coefficients), width))  # a constant feature has no term
        self.coef_[:, used] = coefficients[:, 1:]
        self.intercept_ = coefficients[:, 0]
        self.n_iter_ = max(model.steps for model in fit.models)
        self._family = problem.family
        return self

    def decision_function(self, X: ArrayLike) -> Matrix:
        """Return the scores z, as (rows,) for two classes and otherwise (rows, classes)."""
        scores = self._scores(X)
        return scores[0] if len(scores) == 1 else scores.T

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return each row's most probable label."""
        labels = predicted_labels(self._scores(X), 0.5)
        return np.asarray(self.classes_[labels])

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return the probabilities, as (rows, classes) in the order of `classes_`."""
        scores = self._scores(X)
        return self._family.probabilities(scores).T

    def predict_log_proba(self, X: ArrayLike) -> Matrix:
        """Return the logarithms of the probabilities, which stay finite where those round to 0."""
        scores = self._scores(X)
        return -self._family.row_losses(scores).T

    def _scores(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        x = validate_data(self, X, dtype=float, reset=False)
        return np.asarray(self.coef_ @ x.T + self.intercept_[:, None])
