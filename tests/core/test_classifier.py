import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from logreg_core import LogRegClassifier


def peer(**options):
    return LogisticRegression(solver="newton-cholesky", tol=1e-12, **options)


def test_it_passes_the_checks_of_scikit_learn():
    check_estimator(LogRegClassifier(), on_skip=None)


@pytest.mark.parametrize("loader", [load_breast_cancer, load_iris])
@pytest.mark.parametrize("balanced", [False, True])
def test_it_gives_the_model_of_logistic_regression(loader, balanced):
    x, y = loader(return_X_y=True)
    x, y = np.insert(x, 1, 7.0, axis=1)[20:], np.array(["yes", "no", "maybe"])[y[20:]]
    ours = LogRegClassifier(l2=2, balanced=balanced).fit(x, y)
    theirs = peer(C=0.5, class_weight="balanced" if balanced else None).fit(x, y)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-5)
    assert ours.predict_proba(x) == pytest.approx(theirs.predict_proba(x), abs=1e-6)
    assert ours.predict(x).tolist() == theirs.predict(x).tolist()


def test_it_trains_by_descent_and_warns_at_the_step_limit():
    x, y = load_iris(return_X_y=True)
    ours = LogRegClassifier(exact=False, scale=True, multiclass="ovr", epsilon=1e-10).fit(x, y)
    theirs = make_pipeline(StandardScaler(), OneVsRestClassifier(peer())).fit(x, y)
    assert ours.predict_proba(x) == pytest.approx(theirs.predict_proba(x), abs=1e-5)
    with pytest.warns(ConvergenceWarning):
        LogRegClassifier(exact=False, max_steps=2).fit(x, y)


def test_a_grid_search_over_a_pipeline_scores_as_with_logistic_regression():
    def scores(model, grid):
        search = GridSearchCV(make_pipeline(StandardScaler(), model), grid, scoring="neg_log_loss")
        return search.fit(*load_iris(return_X_y=True)).cv_results_["mean_test_score"]

    theirs = scores(peer(), {"logisticregression__C": [10, 0.1]})
    ours = scores(LogRegClassifier(), {"logregclassifier__l2": [0.1, 10]})
    assert ours == pytest.approx(theirs, abs=1e-5)
