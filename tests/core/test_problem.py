import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import confusion_matrix
from sklearn.multiclass import OneVsRestClassifier

from logreg_core import InputError, fit, load
from logreg_core.data.task import task_from_names
from logreg_core.families import LOGISTIC
from logreg_core.plotting.pairs import informative_pairs
from logreg_core.settings import Settings, parse_setting
from tests.examples import columns_of, noisy_classes, problem_of
from tests.peers import scikit_learn


def test_iris_is_scikit_learns_copy():
    values = np.column_stack([column.values for column in load("iris").columns])
    np.testing.assert_array_equal(values, np.column_stack(load_iris(return_X_y=True)))


@pytest.mark.parametrize("classes", [2, 4])
def test_coefficients_probabilities_and_confusion_agree_with_scikit_learn(classes):
    features, labels = noisy_classes(600, classes=classes)
    features = features * [0.01, 1, 500] + [0, 40, -2000]
    ours = fit(columns_of(features, labels), epsilon=1e-13)
    train, test = np.split(ours.problem.table_rows, [ours.problem.train.n_rows])
    exact = scikit_learn(solver="newton-cholesky", tol=1e-12)
    theirs = OneVsRestClassifier(exact).fit(features[train], labels[train])
    for model, other in zip(ours.models, theirs.estimators_, strict=True):
        np.testing.assert_allclose(model.coefficients, [*other.intercept_, *other.coef_[0]], 1e-6)
    np.testing.assert_allclose(ours.probabilities(features), theirs.predict_proba(features), 1e-5)
    predicted = theirs.predict(features[test])
    np.testing.assert_array_equal(ours.predict(features[test]), predicted)
    np.testing.assert_array_equal(
        ours.evaluation.test.counts, confusion_matrix(labels[test], predicted)
    )


def test_probabilities_sum_to_one_even_where_every_sigmoid_underflows():
    probabilities = LOGISTIC.probabilities(np.array([[-2000.0], [-2001.0], [-9000.0]]))[:, 0]
    np.testing.assert_allclose(probabilities, [np.e / (1 + np.e), 1 / (1 + np.e), 0])


def test_swapping_the_positive_class_negates_every_coefficient():
    both = {"classes": ["versicolor", "virginica"], "max_steps": 500}
    default, swapped = fit("iris", **both), fit("iris", positive="versicolor", **both)
    assert default.models[0].positive == "virginica"
    np.testing.assert_allclose(swapped.models[0].coefficients, -default.models[0].coefficients)


def test_a_tie_is_positive():
    assert set(fit("iris", positive="setosa", max_steps=0).predict([[5, 3, 1, 1]])) == {"setosa"}


def test_the_stratified_split_takes_the_same_share_of_each_class_and_follows_the_seed():
    first, second = problem_of("iris"), problem_of("iris", seed=1)
    assert np.bincount(first.labels[120:]).tolist() == [10, 10, 10]
    assert sorted(first.table_rows) == list(range(150))
    assert set(first.table_rows[120:]) != set(second.table_rows[120:])


def test_scaling_is_learnt_from_training_rows_only():
    problem = problem_of("iris")
    training = load_iris().data[problem.table_rows[:120]]
    np.testing.assert_allclose(
        [term.powers[0][0].centre for term in problem.terms], training.mean(axis=0)
    )
    np.testing.assert_allclose(
        [term.powers[0][0].spread for term in problem.terms], training.std(axis=0)
    )


def test_a_constant_feature_gets_no_weight():
    features, labels = noisy_classes(90)
    features[:, 1] = 0.1
    result = fit(columns_of(features, labels))
    assert result.models[0].coefficients[2] == 0
    assert any("x2" in note for note in result.notes)


def test_the_most_informative_pair_is_found_among_many_features():
    random = np.random.default_rng(0)
    features = random.normal(size=(500, 40))
    table = load(columns_of(features, features[:, 7] + features[:, 31] > 0))
    assert informative_pairs(table, task_from_names(table), Settings())[0] == (7, 31)


def test_pairs_are_ranked_without_a_look_at_the_test_rows():
    features, labels = np.random.default_rng(0).normal(size=(40, 30)), np.arange(40) % 2
    test_rows = problem_of(columns_of(features, labels)).table_rows[32:]
    rankings = []
    for telltale in (0, 9):
        features[test_rows, 5] = telltale * labels[test_rows]
        table = load(columns_of(features, labels))
        rankings.append(informative_pairs(table, task_from_names(table), Settings()))
    assert rankings[0] == rankings[1]


def test_a_truth_table_is_too_small_to_hold_rows_back():
    result = fit([[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]], max_steps=100)
    assert (result.train_accuracy, result.test_accuracy) == (1, None)


def test_slips_in_python_get_a_message_or_are_understood():
    assert fit("iris", features="petal width", max_steps=0).terms == ("intercept", "petal width")
    with pytest.raises(InputError, match="go to load"):
        fit("iris", separator=";")
    with pytest.raises(InputError, match="list of equal rows"):
        fit([1, 2, 3])


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("alpha", "1e-3", 0.001),
        ("alpha", " 0,001 ", 0.001),
        ("alpha", "auto", None),
        ("max_steps", "100,000", 100_000),
        ("max_steps", "1.000.000", 10**6),
        ("max_steps", "1e6", 10**6),
        ("test_share", "25%", 0.25),
    ],
)
def test_numbers_are_read_as_people_type_them(name, text, value):
    assert getattr(Settings(**{name: parse_setting(name, text)}), name) == value


def test_a_typed_number_with_two_readings_is_not_guessed():
    with pytest.raises(InputError, match=r"1500 or 1\.500"):
        parse_setting("alpha", "1,500")


def test_new_rows_are_matched_by_name_and_checked():
    result = fit(
        {"size": [1, 2, 3, 4] * 5, "ward": ["a", "a", "b", "b"] * 5, "ill": [0, 0, 1, 1] * 5}
    )
    assert result.predict({"ward": ["B", "a"], "size": [4, 1]}).tolist() == [1, 0]
    for rows, cause in [
        ({"size": [1]}, 'no column "ward"'),
        ([[1, "c"]], 'no level "c"'),
        ([[1, "a"], [None, "a"]], 'Row 2 has no value for "size"'),
        ([[1]], "each with 2 values"),
    ]:
        with pytest.raises(InputError, match=cause):
            result.predict(rows)
