"""A run in words, shared by the window and the command line."""

import re

from logreg_core.analysis.metrics import ConfusionMatrix
from logreg_core.data.problem import Problem
from logreg_core.messages import counted, listed
from logreg_core.training.snapshot import Snapshot

FORMULA_START = r"^\s*[-=+@]"
PLAIN_FIGURE = r"^[-+][0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?$"
_WHY = {
    "epsilon": "stopped by ε after {}",
    "step_limit": "reached the limit of {}",
    "overflow": "overflowed after {}",
    "optimum": "is at the optimum, by a jump, after {}",
    "user": "was stopped by you after {}",
}


def score_names(problem: Problem) -> list[str]:
    return [problem.classes.names[label] for label in problem.classes.positives]


def model_names(problem: Problem) -> list[str]:
    return ["softmax"] if problem.softmax else score_names(problem)


def score_titles(problem: Problem) -> list[str]:
    """The class of each score, as plots and sentences name it."""
    return [problem.classes.titles[label] for label in problem.classes.positives]


def model_titles(problem: Problem) -> list[str]:
    """Each model, as plots and sentences name it."""
    return ["softmax"] if problem.softmax else score_titles(problem)


def subscript(number: int) -> str:
    return "".join("₀₁₂₃₄₅₆₇₈₉"[int(digit)] for digit in str(number))


def why_stopped(reason: str, steps: int) -> str:
    return _WHY[reason].format(counted(steps, "step"))


def model_subjects(problem: Problem) -> list[str]:
    """The models, as a sentence would name them."""
    return model_titles(problem) if problem.n_models > 1 else ["the model"]


def escape_formula(text: str) -> str:
    """A user's text that a spreadsheet will not take for a formula."""
    is_formula = re.match(FORMULA_START, text) and not re.match(PLAIN_FIGURE, text)
    return f"'{text}" if is_formula or text.startswith('"') else text


def stops_described(snapshot: Snapshot) -> str:
    """Why each stopped model stopped, and when. Models that stopped alike share a phrase."""
    names = model_subjects(snapshot.problem)
    alike: dict[str, list[str]] = {}
    for name, reason, steps in zip(names, snapshot.stopped, snapshot.steps, strict=True):
        if reason:
            alike.setdefault(why_stopped(reason, steps), []).append(name)
    phrases = [f"{listed(group)} {why}" for why, group in alike.items()]
    return "; ".join(phrases) + "." if phrases else ""


def percent(confusion: ConfusionMatrix) -> str:
    """To one decimal, and never 100% while a row is wrong."""
    if confusion.accuracy is None:
        return "–"
    return "100%" if confusion.accuracy == 1 else f"{min(confusion.accuracy, 0.999):.1%}"
