import numpy as np
import pytest

from logreg_core import fit
from tests.app.user import MAIN_VIEWS, Key

PETALS = {"features": [3, 4]}


def open_everything(user):
    for fold in ("Optimizer and step limit", "Polynomial terms and L1", "Scaling and test split"):
        user.click(fold)


@pytest.mark.parametrize(
    ("choices", "typed", "options"),
    [
        (
            {"Classes": "All, softmax"},
            {"L2 penalty λ": "2", "Degree": "3"},
            {"multiclass": "softmax", "degree": 3, "l2": 2},
        ),
        (
            {"Optimizer": "Mini-batch"},
            {"Batch size": "1"},
            {"optimizer": "minibatch", "batch_size": 1},
        ),
        ({"Optimizer": "Adam"}, {"L1 penalty λ": "5"}, {"optimizer": "adam", "l1": 5}),
        (
            {"Optimizer": "Newton", "Class weights": "Balanced"},
            {},
            {"optimizer": "newton", "class_weight": "balanced"},
        ),
    ],
)
def test_each_kind_of_model_trains_as_in_python_and_shows_in_every_view(
    user, choices, typed, options
):
    open_everything(user)
    for name, text in choices.items():
        user.choose(name, text)
    for name, text in (typed | {"Step limit": "30"}).items():
        user.type(name, text)
    user.train_to_the_end()
    np.testing.assert_array_equal(
        user.snapshot.theta, fit("iris", max_steps=30, **PETALS, **options).snapshot.theta
    )
    for view in MAIN_VIEWS:
        user.menu(view)
        user.settle()
        user.window.grab()


def test_newton_with_l1_is_refused_with_the_reason(user):
    open_everything(user)
    user.type("L1 penalty λ", "1")
    user.choose("Optimizer", "Newton")
    assert "not differentiable" in user.message
    assert user.control("Optimizer").currentText() == "Gradient descent"


@pytest.mark.parametrize(
    ("operation", "formula"),
    [("Ratio: a / b", "petal length/petal width"), ("Logarithm: log(a)", "log(petal length)")],
)
def test_an_added_feature_bends_the_boundary_on_the_same_pair(user, operation, formula):
    user.choose("Classes", "One against another")
    user.click("Polynomial terms and L1")
    user.click("Add a feature")
    user.choose("Operation", operation)
    user.click("Add")
    user.set_step_limit("300")
    user.train_to_the_end()
    same = fit("iris", **PETALS, add=[formula], classes=["versicolor", "virginica"], max_steps=300)
    assert user.snapshot.problem.term_names == same.terms
    assert "slice" not in user.window.views.boundary.caption.text()
    ends = user.window.views.boundary.plot.boundary_lines.boundary.reshape(-1, 2)
    assert len(ends) > 50
    np.testing.assert_allclose(same.probabilities(ends), 0.5, atol=1e-3)
    user.click("Remove")
    assert len(user.session.problem.terms) == 2


@pytest.fixture
def two_classes(user):
    user.choose("Classes", "One against another")
    user.set_step_limit("300")
    user.train_to_the_end()
    return lambda **options: fit(
        "iris", **PETALS, classes=["versicolor", "virginica"], max_steps=300, **options
    )


def test_the_threshold_moves_the_boundary_the_confusion_and_the_roc_point_together(
    user, two_classes
):
    user.menu("ROC")
    user.choose("Rows of the curves", "Training rows")
    user.type("Threshold", "0.9")
    user.settle()
    strict, roc = two_classes(threshold=0.9), user.view("roc")
    assert (user.snapshot.step, user.session.activity) == (300, "finished")
    ends = user.window.views.boundary.plot.boundary_lines.boundary.reshape(-1, 2)
    np.testing.assert_allclose(strict.probabilities(ends)[:, 1], 0.9)
    (right, false_alarms), (missed, hits) = counts = strict.evaluation.train.counts
    assert missed > two_classes().evaluation.train.counts[1, 0]
    user.choose("Rows of Results", "Training rows")
    assert user.window.views.results.confusion.chart.counts.tolist() == counts.tolist()
    assert roc.plot.points.tolist() == [
        [false_alarms / (right + false_alarms), hits / (hits + missed)]
    ]
    assert roc.figures["AUC"].text() == f"{strict.metrics(test=False).auc:.3f}"
    user.choose("Kind of curve", "Precision and recall")
    assert roc.plot.points.tolist() == [[hits / (hits + missed), hits / (hits + false_alarms)]]


def test_three_classes_have_no_threshold_and_can_be_cross_validated(user):
    user.menu("ROC")
    assert not user.has("Threshold")
    user.click("Cross-validate")
    user.settle()
    accuracy = np.mean([card.accuracy for card in fit("iris", **PETALS).cross_validate(5)])
    assert f"Accuracy\t{accuracy:.3f}" in user.view("roc").folds.result.text()


def test_weights_are_the_runs_and_statistics_are_the_optimums(user, two_classes):
    user.menu("Equation")
    model = two_classes().models[0]
    row = ("petal width", f"{model.coefficients[2]:.4g}", f"{model.theta[2]:.4g}")
    assert user.view("weights").table.texts.rows[2][:3] == row
    user.click("Odds ratios")
    user.settle()
    (best,) = (
        fit("iris", classes=["versicolor", "virginica"], exact=True, test_share=0)
        .statistics[0]
        .contrasts
    )
    assert user.control("Coefficients").texts.rows[4][1:3] == [
        f"{best.coefficients[4]:.6g}",
        f"{best.standard_errors[4]:.6g}",
    ]


def test_predict_gives_the_probabilities_and_puts_the_row_on_the_plot(user, qtbot, two_classes):
    user.menu("Predict")
    user.type("Value of petal length", "5,2")
    qtbot.keyClick(user.control("Value slider for petal width"), Key.Key_End)
    assert user.control("Value of petal width").text() == "2.5"
    shown = [probability for _, _, probability in user.view("predict").probabilities.bars]
    np.testing.assert_allclose(shown, two_classes().probabilities([[5.2, 2.5]])[0])
    assert user.view("predict").answer.text() == "Predicted: virginica"
    plot = user.window.views.boundary.plot
    np.testing.assert_allclose(
        plot.new_row_pixel()[0], plot.to_pixels(np.array(5.2), np.array(2.5))
    )
    user.click("Close second view")
    assert plot.new_row_pixel() is None
