"""A NumPy script that repeats a run, made from the source of `gradient_descent.py` and `textbook`.

Only numbers are written into it. All of the user's names are in its data file.
"""

import ast
import inspect
from collections.abc import Sequence
from types import ModuleType
from typing import Any, BinaryIO

import numpy as np

from logreg_core import gradient_descent
from logreg_core.data.blocks import rows_of
from logreg_core.model.fit import Fit
from logreg_core.textbook import optimizers, script
from logreg_core.training.defaults import step_rule
from logreg_core.training.run import Run
from logreg_core.training.snapshot import Recording, SettingsChange


def write_script(fit: Fit, recording: Recording, file: BinaryIO, data_file: BinaryIO) -> None:
    """Write the script, and the .npz file of the arrays that it reads."""
    problem, optimizer = fit.problem, fit.settings.optimizer_traits
    options = optimizer.numpy_arguments(Run(problem, fit.settings).stepper)
    name = optimizer.numpy_form.__name__
    modules = [gradient_descent, optimizers, problem.family.numpy_form, script]
    imports, definitions = _source_of([name, script.repeat_run.__name__], modules)
    arguments = "".join(f', {option}=data["{option}"]' for option in options)
    # The script divides by the number of rows, and J by the number of cases.
    l2, l1 = (each * _rows_per_case(fit) for each in (problem.l2, problem.l1))
    lines = [
        '"""Repeats a run of LogReg Lab with NumPy. Its rows are in the .data.npz beside it."""\n',
        *sorted({*imports, "from functools import partial", "from pathlib import Path"})[::-1],
        *(f"\n\n{each}" for each in definitions),
        "\n\n# For each model, each learning rate with the number of steps taken at it.",
        "SCHEDULES = [",
        *(f"    {_schedule(fit, recording, model)}" for model in range(problem.n_models)),
        "]",
        'data = dict(np.load(Path(__file__).with_suffix(".data.npz")))',
        f"optimizer = partial({name}{arguments})",
        f"weights = repeat_run(data, optimizer, SCHEDULES, l2={l2!r}, l1={l1!r})\n",
    ]
    file.write("\n".join(lines).encode())
    np.savez(data_file, **_arrays(fit, recording), **options)


def _source_of(roots: list[str], modules: Sequence[ModuleType]) -> tuple[set[str], list[str]]:
    """The external imports of `modules`, and the definitions that the `roots` depend on.

    A later module's definition takes the place of an earlier one of the same name.
    """
    imports, nodes, texts = set(), {}, {}
    for source in map(inspect.getsource, modules):
        for node in ast.parse(source).body:
            text = ast.get_source_segment(source, node) or ""
            if isinstance(node, ast.Import | ast.ImportFrom) and "logreg_core" not in text:
                imports.add(text)
            elif isinstance(node, ast.FunctionDef | ast.Assign):
                name = node.name if isinstance(node, ast.FunctionDef) else text.split()[0]
                nodes[name], texts[name] = node, text
    needed = list(roots)
    for name in needed:
        used = {each.id for each in ast.walk(nodes[name]) if isinstance(each, ast.Name)}
        needed += used & nodes.keys() - {*needed}
    return imports, [text for name, text in texts.items() if name in needed]


def _rows_per_case(fit: Fit) -> float:
    return fit.problem.train.n_rows / fit.problem.train.n_cases


def _arrays(fit: Fit, recording: Recording) -> dict[str, Any]:
    """The arrays of the data file: the preprocessed training rows, labels and initial weights."""
    problem, run = fit.problem, fit.snapshot
    labels = problem.labels[: problem.train.n_rows]
    y = (labels[:, None] == np.array(problem.classes.positives)).astype(float)
    cases = problem.train.sample_weights.ravel()[: len(labels)]
    has_jumped = np.array(run.stopped) == "optimum"
    start = np.where(has_jumped[:, None], run.theta, recording.start)
    return {
        "X": rows_of(problem.train, np.arange(len(labels))),
        "y": y[None] if problem.family.is_joint else y.T,
        "start": start.T[None] if problem.family.is_joint else start,
        "sample_weight": problem.class_weights[:, labels] * cases * _rows_per_case(fit),
        "has_optimum": fit.optimum.attained,
        "terms": np.array(fit.terms),
        "models": np.array(problem.model_names),
    }


def _schedule(fit: Fit, recording: Recording, model: int) -> str:
    """One model's line of the script's SCHEDULES: its (learning rate, steps) pairs."""
    run = fit.snapshot
    if run.stopped[model] == "optimum":
        return "[],  # this model was put at its optimum, so that is its start here"
    initial = recording.settings
    for event in recording.events:
        if isinstance(event, SettingsChange) and event.tick == 0:
            initial = event.settings
    changes = [each for each in run.changes if each.setting == "alpha"]
    alphas = [step_rule(run.problem, initial).alpha, *(each.value for each in changes)]
    steps = np.diff([0, *(each.steps[model] for each in changes), run.steps[model]]).tolist()
    pieces = [(alpha, count) for alpha, count in zip(alphas, steps, strict=True) if count]
    if run.stopped[model] == "epsilon":
        return f"{pieces},  # the mean change then fell below epsilon, {run.rule.epsilon!r}"
    return f"{pieces},  # as far as the run went"
