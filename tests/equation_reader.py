"""Evaluates an equation or a table of coefficients from its text alone, as a reader would."""

import re

import numpy as np

POWERS = {"²": "**2", "³": "**3", "⁴": "**4", "·": "*", "−": "-", "\u00a0": " "}


def value_of(text, columns):
    """`columns` maps each name in the text, such as "year" or "std(year)", to its values."""
    names = sorted(columns, key=len, reverse=True)
    pattern = "|".join(rf"\[{re.escape(name)}\]|{re.escape(name)}" for name in names)
    formula = re.sub(pattern, lambda found: f"c[{names.index(found[0].strip('[]'))}]", text)
    return eval(formula.translate(str.maketrans(POWERS)), {"c": [columns[n] for n in names]})


def scores_from_lines(lines, columns):
    """Of each "z = …", after any "where std(…) = …"."""
    columns = dict(columns)
    for line in lines:
        if line.startswith("where "):
            name, formula = line.removeprefix("where ").split(") = (")
            columns[f"{name})"] = value_of(f"({formula}", columns)
    return np.array([value_of(line.split("z = ")[1], columns) for line in lines if "z = " in line])


def scores_from_table(rows, columns):
    """Each row is a term and then a coefficient for each score."""
    columns = {**columns, "intercept": np.ones(len(next(iter(columns.values()))))}
    return sum(
        np.outer(
            [0 if cell == "collinear" else float(cell) for cell in cells], value_of(term, columns)
        )
        for term, *cells in rows
    )


def check_predictions(scores, fitted, columns):
    """The scores give every row the fit's class, and its probabilities to within 0.01."""
    if len(scores) == 1:
        scores = np.vstack((0 * scores, scores))
    is_one_vs_rest = len(scores) > 2 and not fitted.problem.family.is_joint
    logs = -np.logaddexp(0, -scores) if is_one_vs_rest else scores
    probabilities = np.exp(logs - np.logaddexp.reduce(logs)).T
    np.testing.assert_allclose(probabilities, fitted.probabilities(columns), atol=0.01)
    assert fitted.labels[scores.argmax(0)].tolist() == fitted.predict(columns).tolist()
