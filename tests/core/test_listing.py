import re
from pathlib import Path

import numpy as np
import pytest

import logreg_core
from logreg_core import Settings, load
from logreg_core.data import build_problem
from logreg_core.data.task import task_from_names
from logreg_core.optimizers import OPTIMIZERS
from logreg_core.reports import StepValues, listing_of
from logreg_core.training import Timeline

IRIS = load("iris")
VARIANTS = [{}, {"l2": 3, "class_weight": "balanced"}, {"multiclass": "softmax", "l2": 3}]


def problem_for(settings):
    return build_problem(IRIS, task_from_names(IRIS, None, [3, 4]), settings)


def functions(**options):
    settings = Settings(**options)
    lines = listing_of(problem_for(settings), settings).lines
    return [found[1] for line in lines if (found := re.match(r"def (\w+)", line.text))]


def test_only_the_functions_in_use_are_listed():
    assert functions() == ["gradient_descent", "gradient", "predict_proba", "sigmoid", "cost"]
    assert functions(l2=1)[-1] == "without_intercept"
    assert "soft_threshold" not in functions(l2=1, optimizer="adam")
    assert "soft_threshold" in functions(l1=1)
    assert functions(multiclass="softmax")[3] == "predict_log_proba"


@pytest.mark.parametrize("options", VARIANTS)
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_lines_are_real_and_their_values_lead_to_the_next_step(optimizer, options):
    settings = Settings(optimizer=optimizer, batch_size=120, **options)
    timeline = Timeline(problem := problem_for(settings), settings)
    while not timeline.is_at(2):
        timeline.move_towards(2)
    steps, model = StepValues(problem, settings), problem.n_models - 1
    values = steps.at(timeline.run.snapshot(), timeline.recording(), model)

    for line in steps.listing.lines:
        text = (Path(logreg_core.__file__).parent / line.file).read_text(encoding="utf-8")
        start = line.text.partition("(")[0] if line.text.startswith("def") else line.text.strip()
        assert text.splitlines()[line.number - 1].strip().startswith(start)
    (shown,) = [
        each[0]
        for line, each in zip(steps.listing.lines, values, strict=True)
        if re.match(r" +theta(, \w+)? = ", line.text)
    ]
    numbers = np.array(re.search(r"\[(.*)\]", shown)[1].split(", "), float)
    after = timeline.next_weights()
    assert numbers == pytest.approx(after[:, 0] if problem.family.is_joint else after[-1], rel=5e-3)
