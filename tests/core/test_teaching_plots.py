"""The arithmetic behind the projection, single updates and learning curves."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit, learning_curve

from logreg_core import fit
from logreg_core.data.split import sample_for_plot
from logreg_core.formatting import plain_number, plain_numbers, power_of_ten
from logreg_core.model import compute_learning_curve
from logreg_core.model.prediction import terms_of_rows
from logreg_core.plotting import Projector
from logreg_core.training import next_epoch
from tests.examples import columns_of, noisy_classes


def test_the_projections_second_axis_is_the_first_component_of_what_the_score_leaves():
    fitted = fit("breast-cancer", l2=1, exact=True)
    drawn = Projector(fitted.problem).project(fitted.evaluation.model, fitted.snapshot.gradient)
    x = terms_of_rows(fitted.problem, drawn.rows)[:, 1:]
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    score = np.column_stack((np.ones(len(x)), drawn.x))
    u, s, _ = np.linalg.svd(x - score @ np.linalg.lstsq(score, x)[0], full_matrices=False)
    np.testing.assert_allclose(np.abs(drawn.y), np.abs(u[:, 0] * s[0]), atol=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"l2": 3, "l1": 1},
        {"multiclass": "softmax", "l2": 1},
        {"class_weight": "balanced"},
        {"count": "n"},
    ],
)
def test_an_epochs_updates_end_where_the_compiled_step_does(options):
    data = columns_of(*noisy_classes(70, 3, 3))
    if "count" in options:
        data["n"] = 1 + np.arange(70) % 4
    before, after = (
        fit(
            data,
            optimizer="minibatch",
            batch_size=9,
            alpha=0.3,
            epsilon=0,
            max_steps=steps,
            **options,
        ).snapshot
        for steps in (300, 301)
    )
    for model in range(before.problem.n_models):
        epoch = next_epoch(before, model)
        ended = epoch.thetas[-1].reshape(before.problem.n_models, -1)[model]
        np.testing.assert_allclose(ended, after.weights_of(model), atol=1e-12)
        assert epoch.costs[[0, -1]] == pytest.approx([before.costs[model], after.costs[model]])


def test_the_learning_curve_agrees_with_scikit_learns():
    problem = fit(columns_of(*noisy_classes(500, 8)), l2=1, test_share=0, max_steps=0).problem
    curve = compute_learning_curve(problem, 0.5, 0)
    x = terms_of_rows(problem, np.arange(500))[:, 1:]
    splits = StratifiedShuffleSplit(30, test_size=0.2, random_state=0)
    _, *expected = learning_curve(
        LogisticRegression(),
        x,
        problem.labels,
        train_sizes=curve.sizes[3:],
        cv=splits,
        shuffle=True,
        random_state=0,
    )
    for ours, theirs in zip(curve[1:], expected, strict=True):
        np.testing.assert_allclose(ours.mean(axis=0)[3:], theirs.mean(axis=1), atol=0.04)


def test_a_sample_for_a_plot_keeps_a_rare_class():
    labels = (np.arange(100_000) % 5000 == 17).astype(np.int8)
    rows = sample_for_plot(labels, 1000)
    assert (labels[rows].sum(), len(rows) < 1100) == (20, True)


def test_small_numbers_are_written_for_beginners():
    values = 6.9479e-20, -5.37e-5, 0.0, -0.0, 12345.678, 0.25
    assert plain_number(values[0]) == "6.948 × 10⁻²⁰"
    assert plain_numbers(values[:4]) + plain_numbers(values[4:]) == [
        "≈ 0",
        "−0.0000537",
        "0",
        "0",
        "12350",
        "0.25",
    ]
    assert [power_of_ten(n * np.log10(0.5)) for n in (4, 100)] == ["0.0625", "7.9 × 10⁻³¹"]
