import numpy as np
import pytest

from logreg_core import fit


def against_the_rest(user, name):
    user.choose("Classes", "One against the rest")
    user.choose("Positive class", name)


def saved_run(user, remedy):
    user.click(remedy)
    user.wait(lambda: user.session.activity == "finished")
    user.settle()


@pytest.mark.parametrize(
    ("positive", "typed", "verdict", "remedy"),
    [
        (
            "versicolor",
            {"Learning rate α": "300", "Step limit": "5000"},
            "Unstable",
            "Lower α to 1",
        ),
        ("virginica", {"Learning rate α": "1e-5"}, "Not converged", "Raise α to 1"),
        ("virginica", {"Tolerance ε": "0.01"}, "Not converged", "Lower ε to 1e-5"),
        ("virginica", {"Step limit": "2000"}, "Not converged", "Continue to 20,000 steps"),
        ("virginica", {"Step limit": "20"}, "Not converged", "Jump to the optimum"),
        ("setosa", {}, "Separable", "Add a penalty"),
    ],
)
def test_one_click_on_a_remedy_ends_at_the_optimum(user, positive, typed, verdict, remedy):
    against_the_rest(user, positive)
    user.click("Optimizer and step limit")
    for name, text in typed.items():
        user.type(name, text)
    user.train_to_the_end()
    assert verdict in user.status
    saved_run(user, remedy)
    assert "Converged" in user.status


def test_polynomial_terms_are_offered_for_versicolor_and_their_boundary_is_smooth_and_true(user):
    against_the_rest(user, "versicolor")
    user.train_to_the_end()
    saved_run(user, "Try polynomial terms")
    assert user.session.frame.main.evaluation.train.accuracy > 0.95
    segments = user.window.views.boundary.plot.boundary_lines.boundary
    assert np.abs(segments[:, 1] - segments[:, 0]).max() < 0.08
    same = fit("iris", features=[3, 4], positive="versicolor", degree=2)
    np.testing.assert_allclose(same.probabilities(segments.reshape(-1, 2)), 0.5, atol=0.02)


def test_no_remedy_is_offered_while_training(user):
    against_the_rest(user, "versicolor")
    user.type("Learning rate α", "300")
    user.train_past(3)
    user.wait(lambda: "Unstable" in user.status)
    assert not user.has("Lower α to 1")
    user.click("Pause")
    user.settle()
    assert user.has("Lower α to 1")


def test_the_optimum_is_drawn_can_be_hidden_and_can_be_jumped_to(user):
    against_the_rest(user, "virginica")
    user.click("Step")
    user.settle()
    best, plot = (
        fit("iris", features=[3, 4], positive="virginica", exact=True),
        user.window.views.boundary.plot,
    )
    assert len(plot.boundary_lines.best) > 0
    np.testing.assert_allclose(
        best.probabilities(plot.boundary_lines.best.reshape(-1, 2)), 0.5, atol=1e-9
    )
    assert user.window.views.cost.plot.optimal_costs == pytest.approx([best.models[0].cost])
    user.click("Show the optimum")
    assert (len(plot.boundary_lines.best), user.window.views.cost.plot.optimal_costs) == (0, ())
    user.menu("Jump to the optimum")
    user.settle()
    np.testing.assert_allclose(user.snapshot.theta, best.snapshot.theta)


def test_separable_classes_have_no_optimum_to_draw_or_jump_to(user):
    against_the_rest(user, "setosa")
    user.click("Step")
    user.settle()
    user.menu("Jump to the optimum")
    assert "no optimum" in user.message
    assert (len(user.window.views.boundary.plot.boundary_lines.best), user.snapshot.step) == (0, 1)
