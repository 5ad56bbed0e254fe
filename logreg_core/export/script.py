"""A NumPy script that repeats a run. Only numbers go into it: all names are in its data file."""

from typing import Any, BinaryIO

import numpy as np

from logreg_core.analysis.wording import model_names
from logreg_core.data.blocks import rows_of
from logreg_core.fitted import Fit
from logreg_core.training.defaults import rule_for
from logreg_core.training.recording import Recording, Retune

_OPENING = '''\
"""Repeats a run of LogReg Lab, with NumPy alone. Its rows are in the .data.npz beside it."""

import sys
from pathlib import Path

import numpy as np

with np.load(Path(__file__).with_suffix(".data.npz")) as file:
    data = dict(file)
X = data["X"]  # the training rows as prepared, with a column of ones first
m = len(X)
is_slope = np.arange(X.shape[1]) > 0  # the intercept is never penalised
L2, L1 = {l2!r}, {l1!r}

# For each model, each learning rate with the number of steps taken at it.
SCHEDULES = [
{schedules}
]
'''

_SIGMOID = """
def predict(X, theta):
    return np.exp(-np.logaddexp(0, -X @ theta.T))  # 1 / (1 + e^-z), without overflow


def loss(theta, Y):
    z = X @ theta.T
    return np.logaddexp(0, np.where(Y, -z, z))[:, 0]
"""

_SOFTMAX = """
def log_predict(X, theta):
    z = X @ theta.T
    return z - np.logaddexp.reduce(z, axis=1, keepdims=True)


def predict(X, theta):
    return np.exp(log_predict(X, theta))


def loss(theta, Y):
    return -(Y * log_predict(X, theta)).sum(axis=1)
"""

_COST = '''
def cost(theta, Y, w):
    slopes = theta * is_slope
    return (w @ loss(theta, Y) + L2 / 2 * (slopes**2).sum() + L1 * np.abs(slopes).sum()) / m


def gradient(theta, Y, w, rows=slice(None)):
    errors = w[rows, None] * (predict(X[rows], theta) - Y[rows])
    return errors.T @ X[rows] / len(errors) + L2 / m * theta * is_slope


def shrink(theta, rate):
    """The L1 penalty moves each slope towards 0, and no further."""
    return np.sign(theta) * np.maximum(np.abs(theta) - rate * L1 / m * is_slope, 0)
'''

_TRAINING = {
    "gd": """
def train(theta, Y, w, alphas):
    for alpha in alphas:
        theta = shrink(theta - alpha * gradient(theta, Y, w), alpha)
    return theta
""",
    "minibatch": """
def train(theta, Y, w, alphas):
    shuffles, batches = data["shuffles"], int(data["batches"])
    for epoch, alpha in enumerate(alphas):
        turn, which = divmod(epoch, len(shuffles))
        order = np.roll(shuffles[which], -turn * int(data["shift"]))
        for rows in np.split(order, m * np.arange(1, batches) // batches):
            theta = shrink(theta - alpha * gradient(theta, Y, w, rows), alpha)
    return theta
""",
    "momentum": """
def train(theta, Y, w, alphas):
    velocity = 0
    for alpha in alphas:
        moved = shrink(theta - alpha * gradient(theta, Y, w) + 0.9 * velocity, alpha)
        theta, velocity = moved, moved - theta
    return theta
""",
    "adam": """
def train(theta, Y, w, alphas):
    mean = square = 0
    for t, alpha in enumerate(alphas, start=1):
        slope = gradient(theta, Y, w)
        mean, square = 0.9 * mean + 0.1 * slope, 0.999 * square + 0.001 * slope**2
        rate = alpha / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
        theta = shrink(theta - rate * mean / (1 - 0.9**t), rate)
    return theta
""",
    "newton": '''
def hessian(theta, w):
    h, scores = predict(X, theta).T, range(len(theta))
    rest = complement(X, theta).T
    blocks = [
        [X.T * (w * h[a] * (rest[a] if a == b else -h[b])) @ X for b in scores] for a in scores
    ]
    return (np.block(blocks) + L2 * np.diag(np.tile(is_slope, len(theta)))) / m


def newton_step(theta, Y, w):
    """-H^-1 times the gradient, whatever the units of the terms."""
    errors = w[:, None] * np.where(Y, -complement(X, theta), predict(X, theta))  # h - y
    H, g = hessian(theta, w), (errors.T @ X + L2 * theta * is_slope).ravel() / m
    size = np.sqrt(np.maximum(H.diagonal(), 1e-20))
    ridge = 1e-13 * np.eye(len(H))  # H can be singular
    step = -np.linalg.solve(H / np.outer(size, size) + ridge, g / size) / size
    step = step.reshape(theta.shape)
    # The parts of the step that change no probability would otherwise be mostly rounding.
    if "projection" in data:  # some terms are collinear
        step = step @ data["projection"]
    if len(theta) > 1:  # softmax ignores what is added to every class
        step -= step.mean(axis=0) + theta.mean(axis=0) * (L2 * is_slope > 0)
    return step


def train(theta, Y, w, alphas):
    for alpha in alphas:
        move = alpha * newton_step(theta, Y, w)
        while cost(theta + move, Y, w) > cost(theta, Y, w) + 1e-13:
            move /= 2
        theta = theta + move
    return theta
''',
}

# 1 − h by subtraction is 0 for a large score, which would leave that row out of Newton's step.
_SIGMOID_COMPLEMENT = '''
def complement(X, theta):
    """1 - h, without rounding to 0."""
    return predict(X, -theta)
'''

_SOFTMAX_COMPLEMENT = '''
def complement(X, theta):
    """1 - h, without rounding to 0."""
    return predict(X, theta) @ (1 - np.eye(len(theta)))
'''

_SCIKIT_LEARN = '''
def with_scikit_learn(Y, w):
    """The optimum of the same cost, which is where a run that converges ends up."""
    from sklearn.linear_model import LogisticRegression

    defaults = LogisticRegression().get_params()
    # 1.10 renamed 1/C to alpha.
    options = {{"alpha": L1 + L2}} if "alpha" in defaults else {{"C": {inverse}}}
    if L1:
        options.update(l1_ratio=L1 / (L1 + L2), solver="saga")
        if defaults.get("penalty") == "l2":  # before 1.8, l1_ratio is ignored without this
            options.update(penalty="elasticnet")
    solver = LogisticRegression(**options, tol=1e-10, max_iter=100_000)
    solver.fit(X[:, 1:], {labels}, sample_weight=w)
    return np.column_stack((solver.intercept_, solver.coef_))
'''

_CLOSING = """
weights = []
for model, schedule in enumerate(SCHEDULES):
    Y, w = data["Y"][model], data["row_weights"][model]
    alphas = (alpha for alpha, steps in schedule for _ in range(steps))
    theta = train(data["start"][model], Y, w, alphas)
    weights.append(theta)
    print(f"{data['models'][model]}: cost {cost(theta, Y, w):.10g}")
    for term, row in zip(data["terms"], theta.T):
        print(f"  {term}:", *row)
"""

_COMPARING = """\
    if "--scikit-learn" in sys.argv and data["has_optimum"][model]:
        print("  scikit-learn:", with_scikit_learn(Y, w))
"""


def script_for(fit: Fit, recording: Recording) -> str:
    problem = fit.problem
    schedules = "\n".join(f"    {_schedule(fit, recording, n)}" for n in range(problem.models))
    parts = [
        _OPENING.format(l2=problem.l2, l1=problem.l1, schedules=schedules),
        _SOFTMAX if problem.softmax else _SIGMOID,
        _COST,
    ]
    if fit.settings.optimizer == "newton":
        parts.append(_SOFTMAX_COMPLEMENT if problem.softmax else _SIGMOID_COMPLEMENT)
    parts.append(_TRAINING[fit.settings.optimizer])
    if not fit.optimum.attained.any():  # scikit-learn would merely stop somewhere else
        return "\n".join([*parts, _CLOSING]).replace("import sys\n", "")
    comparison = _SCIKIT_LEARN.format(
        inverse="1 / (L1 + L2)" if problem.penalised else "np.inf",
        labels="Y.argmax(axis=1)" if problem.softmax else "Y[:, 0]",
    )
    return "\n".join([*parts, comparison, _CLOSING + _COMPARING])


def write_script_data(fit: Fit, recording: Recording, file: BinaryIO) -> None:
    from logreg_core.training.collinearity import row_space_projection  # these load Numba
    from logreg_core.training.objective import objective_of
    from logreg_core.training.optimizers.minibatch import SHIFT, batches_in, shuffles

    problem, run, settings = fit.problem, fit.snapshot, fit.settings
    m, models = problem.train.rows, problem.models
    labels, is_jumped = problem.labels[:m], np.array(run.stopped) == "optimum"
    y = labels[:, None] == np.array(problem.classes.positives)
    start, end = (each.reshape(models, -1, len(fit.terms)) for each in (recording.start, run.theta))
    arrays: dict[str, Any] = {
        "X": rows_of(problem.train, np.arange(m)),
        "Y": y[None] if problem.softmax else y.T[..., None],
        "row_weights": problem.class_weights[:, labels],
        "start": np.where(is_jumped[:, None, None], end, start),
        "has_optimum": fit.optimum.attained,
        "terms": np.array(fit.terms),
        "models": np.array(model_names(problem)),
    }
    if settings.optimizer == "minibatch":
        batches = batches_in(m, settings.batch_size)
        arrays |= {"shuffles": shuffles(m, settings.seed), "batches": batches, "shift": SHIFT}
    if settings.optimizer == "newton":
        projection = row_space_projection(objective_of(problem), problem.train)
        arrays |= {} if projection is None else {"projection": projection}
    np.savez(file, **arrays)


def _schedule(fit: Fit, recording: Recording, model: int) -> str:
    run = fit.snapshot
    if run.stopped[model] == "optimum":
        return "[],  # this model was put at its optimum, so that is its start here"
    at_0 = [
        each.settings for each in recording.events if isinstance(each, Retune) and not each.tick
    ]
    changes = [each for each in run.changes if each.setting == "alpha"]
    alphas = [
        rule_for(run.problem, [recording.settings, *at_0][-1]).alpha,
        *(c.value for c in changes),
    ]
    steps = np.diff([0, *(each.steps[model] for each in changes), run.steps[model]]).tolist()
    pieces = [(alpha, count) for alpha, count in zip(alphas, steps, strict=True) if count]
    why = {"epsilon": f"the mean change then fell below epsilon, {run.rule.epsilon!r}"}
    return f"{pieces},  # {why.get(run.stopped[model] or '', 'as far as the run went')}"
