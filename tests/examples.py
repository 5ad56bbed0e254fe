"""Small ways to make the data that tests need."""

import os
from pathlib import Path

import numpy as np
import pytest

from logreg_core import Settings, load, summary
from logreg_core.data.problem import build_problem
from logreg_core.data.task import task_from_names
from logreg_core.model.analysis import Analysis


def columns_of(features, labels):
    return {**{f"x{n + 1}": column for n, column in enumerate(np.asarray(features).T)}, "y": labels}


def noisy_classes(rows, features=3, classes=2, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    centres = random.normal(size=(classes, features))
    return centres[labels] + random.normal(size=(rows, features)), labels


def patients(rows=400, classes=2, seed=0):
    """Two numbers, two categories and a class that depends on them all, with an interaction."""
    random = np.random.default_rng(seed)
    age, dose = random.integers(20, 80, rows).astype(float), random.gamma(4, 1, rows).round(2)
    ward, sex = random.choice(["a", "b", "c"], rows), random.choice(["f", "m"], rows)
    z = (age - 50) / 20 * (1 + (sex == "m")) - 0.3 * (dose - 4) + 0.7 * (ward == "b")
    scores = np.array([0 * z, z, 0.4 * (dose - 4) - z / 2])[:classes]
    y = (scores + random.gumbel(size=scores.shape)).argmax(axis=0)
    return {"age": age, "dose": dose, "ward": ward, "sex": sex, "y": y}


def analysis_of(data, **options):
    return Analysis.of(summary(data, **options))


def problem_of(data, task=None, **settings):
    table = load(data)
    return build_problem(table, task_from_names(table, **task or {}), Settings(**settings))


def write_csv(path, columns):
    rows = [columns.keys(), *zip(*columns.values(), strict=True)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


def samples_folder():
    """The public sample files, which are not part of the project."""
    if "LOGREG_SAMPLES" not in os.environ:
        pytest.skip("LOGREG_SAMPLES is not set")
    # A relative path is from the project, as some tests change the working directory.
    folder = Path(__file__).parents[1] / os.environ["LOGREG_SAMPLES"]
    assert folder.is_dir(), f"LOGREG_SAMPLES is {folder}, which is not a folder"
    return folder


def cells_of(table):
    """Name → values, with labels as text and None for what is missing."""

    def cell(column, value):
        if np.isnan(value):
            return None
        return value if column.kind == "number" else column.levels[int(value)]

    return {c.name: [cell(c, value) for value in c.values.tolist()] for c in table.columns}
