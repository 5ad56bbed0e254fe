"""Weight sliders, refitting, races of λ, the projection and single updates, by their controls."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from logreg_core import fit
from logreg_core.gradient_descent import add_intercept, cost
from tests.app.test_inside import cells
from tests.app.user import CTRL, Key
from tests.examples import columns_of, noisy_classes, samples_folder, write_csv


def training_rows(problem):
    rows = slice(problem.train.n_rows)
    x = np.column_stack([problem.values(feature, rows) for feature in problem.task.features])
    return (x - x.mean(axis=0)) / x.std(axis=0), problem.labels[rows]


@pytest.fixture
def two_classes(user):
    user.click("setosa")
    user.settle()
    return user


def test_a_weight_slider_moves_the_model_and_a_drag_is_undone_at_once(two_classes):
    user = two_classes
    user.slide(user.control("θ₁ slider"), 0.6, 0.7, 0.8)
    user.type("θ₀", "-0.5")
    user.settle()
    theta, (x, y) = user.snapshot.theta[0], training_rows(user.session.problem)
    assert theta == pytest.approx([-0.5, 3, 0], abs=0.4)
    assert user.snapshot.costs[0] == pytest.approx(cost(theta, add_intercept(x), y))
    assert user.window.views.results.accuracy.isVisible()
    assert user.window.views.weights.formula.plain == "P(virginica) = σ(θ₀ + θ₁x₁ + θ₂x₂)"
    for _ in range(2):
        user.menu("Undo")
        user.settle()
    assert not user.snapshot.theta.any()


def test_the_contours_are_where_the_probability_says_and_the_vector_is_the_weights(two_classes):
    user = two_classes
    user.train_for(50)
    lines = user.window.views.boundary.plot.boundary_lines
    intercept, *slopes = user.session.evaluation.model.coefficients[0]
    assert lines.slopes == pytest.approx(slopes)
    assert list(lines.contours) == [0.1, 0.9]
    for probability, segments in lines.contours.items():
        z = intercept + segments.reshape(-1, 2) @ slopes
        assert len(z) > 1
        assert 1 / (1 + np.exp(-z)) == pytest.approx(probability)


def test_dragging_the_penalty_or_the_degree_refits_a_finished_run_only(two_classes):
    user = two_classes
    user.slide(user.control("L2 penalty λ slider"), 0.3)
    assert (user.session.activity, user.snapshot.step) == ("paused", 0)
    user.train_to_the_end()
    user.qtbot.keyClick(user.control("Speed"), Key.Key_Home)  # a refit ignores the speed
    user.slide(user.control("L2 penalty λ slider"), 0.4, 0.5, 0.6)
    user.wait(lambda: user.session.activity == "finished")
    peer = LogisticRegression(C=1 / user.session.settings.l2, tol=1e-10)
    peer.fit(*training_rows(user.session.problem))
    assert user.snapshot.theta[0, 1:] == pytest.approx(peer.coef_[0], abs=2e-3)

    user.click("Polynomial terms and L1")
    user.qtbot.keyClick(user.control("Degree slider"), Key.Key_Right)
    user.wait(lambda: user.session.activity == "finished" and user.snapshot.theta.size == 6)
    assert user.snapshot.step > 50
    user.click("Train again")
    user.qtbot.wait(200)
    assert user.snapshot.step == 0


def test_a_race_of_penalties_is_shown_in_order_and_is_saved(launch, tmp_path):
    user = launch()
    user.click("setosa")
    user.show("Runs")
    user.qtbot.keyClick(user.control("Speed"), Key.Key_End)
    user.click("Race λ")
    user.wait(lambda: user.session.activity == "finished")
    panels = user.view("small-multiples").panels
    user.wait(lambda: len(panels) == 6 and user.session.is_settled)
    names = [each.title.text().partition(":")[0] for each in panels]
    assert names == ["λ 0", "λ 0.01", "λ 0.1", "λ 1", "λ 10", "λ 100"]
    peer = LogisticRegression(C=0.1, tol=1e-10).fit(*training_rows(user.session.problem))
    assert panels[4].plot.layers.model.theta[0, 1:] == pytest.approx(peer.coef_[0], abs=2e-3)
    assert {pin.verdicts for pin in user.session.pins.others} == {("converged",)}

    user.press(Key.Key_S, CTRL)
    user.give_file(path := tmp_path / "race.logreg")
    other = launch()
    other.window.files.open(path)
    other.wait(lambda: other.has("Restore λ 10"))
    other.click("Restore λ 10")
    other.settle()
    assert other.session.settings.l2 == 10
    assert other.snapshot.theta[0, 1:] == pytest.approx(peer.coef_[0], abs=2e-3)


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_a_users_table_starts_on_all_features_with_each_row_on_its_true_side(
    user, tmp_path, classes
):
    write_csv(path := tmp_path / "own.csv", columns_of(*noisy_classes(300, 5, classes)))
    user.open(path)
    assert user.window.views.shown_keys == ("projection", "")
    user.train_for(200)
    np.testing.assert_array_equal(user.snapshot.theta, fit(path, max_steps=200).snapshot.theta)
    drawn = user.view("projection").plot.projection
    predicted, labels = user.session.evaluation.predicted, user.session.problem.labels
    assert 0 < np.count_nonzero(predicted != labels) == len(drawn.misclassified)
    if classes == 5:
        np.testing.assert_array_equal(drawn.x > 0, predicted == labels)
    else:
        sides = np.argmax([0 * drawn.x, drawn.x, drawn.y][:classes], axis=0)
        np.testing.assert_array_equal(sides, predicted)
    user.choose("Feature on the x axis", user.control("Feature on the y axis").currentText())
    assert user.window.views.shown_keys == ("boundary", "")


def test_single_updates_add_up_to_the_step_of_the_run(two_classes):
    user = two_classes
    user.show("Stochastic updates")
    user.click("Use mini-batch descent")
    user.settle()
    plot, seen = user.view("updates").plot, []
    for _ in range(3):  # 80 rows, in batches of at most 32
        user.click("Next update")
        seen += plot.batch.tolist()
    assert (sorted(seen), user.snapshot.step) == (list(range(80)), 0)
    after_epoch = plot.layers.model.theta
    user.click("Next update")
    user.settle()
    np.testing.assert_allclose(user.snapshot.theta, after_epoch, atol=1e-12)
    assert user.view("updates").counter.text() == "epoch 2, update 1 of 3"


def test_textbook_gives_the_numbers_of_andrew_ngs_exercises(user):
    samples = samples_folder()

    def shown_weights():
        return [user.control(f"θ{n}").text() for n in "₀₁₂"]

    user.open(samples / "real" / "ex2data1.txt")
    user.click("Textbook")
    user.show("This step")
    assert cells(user.view("this-step").tables[1])["gradient"] == ["−0.1", "−12.01", "−11.26"]
    user.train_to_the_end()
    assert (user.has("Standardise"), "from 0.6" in user.summary or "to 0.203" in user.summary) == (
        False,
        True,
    )
    user.click("Jump to the optimum")
    user.wait(lambda: user.summary == "Finished: 89 of 100 training rows correct.")
    assert shown_weights() == ["−25.16", "0.2062", "0.2015"]

    user.open(samples / "real" / "ex2data2.txt")
    user.click("Textbook")
    user.click("Polynomial terms and L1")
    user.type("Degree", "6")
    user.type("L2 penalty λ", "10")
    user.wait(lambda: user.session.settings.l2 == 10 and user.session.optimum)
    user.menu("Jump to the optimum")
    user.wait(lambda: user.session.activity == "finished")
    user.type("L2 penalty λ", "1")  # a run that ended in a jump is refitted by one
    user.wait(
        lambda: (
            user.session.settings.l2 == 1
            and user.session.frame
            and user.snapshot.stopped == ("optimum",)
        )
    )
    assert user.snapshot.costs[0] == pytest.approx(0.529003, abs=1e-6)
    user.wait(lambda: user.summary == "Finished: 98 of 118 training rows correct.")
