"""Runs and statistics in sentences, shared by the window, the terminal and the report."""

import math

from logreg_core.data.datasets import SUBJECTS
from logreg_core.data.problem import Problem
from logreg_core.formatting import counted, listed, quoted, shortened
from logreg_core.model.inference import Contrast, Statistics
from logreg_core.model.metrics import ConfusionMatrix, ScoredRows
from logreg_core.training.snapshot import Snapshot

_STOP_PHRASES = {
    "epsilon": "stopped by ε after {}",
    "step_limit": "reached the limit of {}",
    "overflow": "overflowed after {}",
    "optimum": "is at the optimum, by a jump, after {}",
    "user": "was stopped by you after {}",
}


def model_subjects(problem: Problem) -> list[str]:
    """The name of each model for use in a sentence, or "the model" if there is only one."""
    return problem.model_titles if problem.n_models > 1 else ["the model"]


def why_stopped(reason: str, steps: int) -> str:
    """A phrase for why and when a model stopped, such as "stopped by ε after 12 steps"."""
    return _STOP_PHRASES[reason].format(counted(steps, "step"))


def describe_stops(snapshot: Snapshot) -> str:
    """Why each stopped model stopped, and when. Models that stopped alike share a phrase."""
    names = model_subjects(snapshot.problem)
    groups: dict[str, list[str]] = {}
    for name, reason, steps in zip(names, snapshot.stopped, snapshot.steps, strict=True):
        if reason:
            groups.setdefault(why_stopped(reason, steps), []).append(name)
    phrases = [f"{listed(group)} {why}" for why, group in groups.items()]
    return "; ".join(phrases) + "." if phrases else ""


def percent(confusion: ConfusionMatrix) -> str:
    """The accuracy as a percentage to one decimal, never rounded up to 100%."""
    if confusion.accuracy is None:
        return "–"
    return "100%" if confusion.accuracy == 1 else f"{min(confusion.accuracy, 0.999):.1%}"


def describe_rows(problem: Problem) -> str:
    """A phrase for the rows that a model is fitted on: "the 120 training rows", "all 150 rows"."""
    if problem.test.n_rows:
        return f"the {counted(problem.train.n_cases, f'training {problem.noun}')}"
    return f"all {counted(problem.train.n_cases, problem.noun)}"


def subject_of(problem: Problem) -> tuple[str, str]:
    """The word for one row of a problem, such as "flower", and a line that states its task."""
    table, target = problem.table, problem.task.target
    source = table.origin.source if table.origin and target == table.target else None
    if isinstance(source, str) and source in SUBJECTS:
        return SUBJECTS[source]
    names = problem.input_names
    features = (
        listed(shortened(name, 24) for name in names)
        if len(names) < 3
        else counted(len(names), "feature")
    )
    return problem.noun, f"Predict {shortened(table.columns[target].name, 30)} from {features}."


def describe_split(problem: Problem, joiner: str = ", ") -> str:
    """The sizes of the two parts: "120 training rows, 30 test rows"."""
    parts = {"training": problem.train, "test": problem.test}
    return joiner.join(
        counted(each.n_cases, f"{name} {problem.noun}") for name, each in parts.items()
    )


def describe_scored_file(scored: ScoredRows, threshold: float) -> str:
    """A sentence on how well a model predicts the rows of a file that has their classes."""
    confusion = scored.confusion(threshold)
    auc = "" if math.isnan(scored.auc) else f", AUC {scored.auc:.3f}"
    return (
        f"Against the file's own {quoted(scored.classes.column.name)}: accuracy "
        f"{percent(confusion)} ({confusion.correct:,} of {confusion.n_rows:,}){auc}."
    )


def describe_contrast(contrast: Contrast, problem: Problem) -> str:
    """The two classes that a contrast compares: "Survived = 1 against Survived = 0"."""
    title_of = problem.classes.title_of
    return f"{title_of(contrast.positive)} against {title_of(contrast.against)}"


def describe_fit(statistics: Statistics) -> str:
    """A sentence that gives the deviance, null deviance, AIC and McFadden's R²."""
    return (
        f"Deviance {statistics.deviance:,.2f} (null {statistics.null_deviance:,.2f}), "
        f"AIC {statistics.aic:,.2f}, McFadden's R² {statistics.mcfadden_r2:.4f}."
    )


def describe_separation(statistics: Statistics, problem: Problem) -> str:
    """A sentence on quasi-complete separation, if any. The verdict reports complete separation."""
    terms = statistics.unbounded_terms
    if statistics.separated_classes:
        names = listed(map(problem.classes.title_of, statistics.separated_classes), most=4)
        return f"Some rows of {names} are perfectly separated, so some weights are unbounded."
    if not terms or terms is problem.term_names:
        return ""
    names = listed(map(quoted, terms), most=4)
    return f"Some rows are perfectly separated, so there is no finite estimate for {names}."


def remarks_on(statistics: Statistics, problem: Problem) -> list[str]:
    """Sentences that explain missing statistics: withheld, separated or collinear."""
    remarks = [statistics.withheld, describe_separation(statistics, problem)]
    if statistics.collinear_terms:
        names = listed(map(quoted, statistics.collinear_terms), most=3)
        remarks.append(f"Left out as constant, or collinear with earlier terms: {names}.")
    return [remark for remark in remarks if remark]


def describe_collinearity(statistics: Statistics) -> str:
    """A sentence that names the collinear terms, or "" if there are none."""
    if not statistics.collinear_terms:
        return ""
    names = listed(map(quoted, statistics.collinear_terms), most=3)
    return f"Other weights give the same fit, because some terms are collinear: {names}."


def describe_references(problem: Problem) -> str:
    """A sentence that names each category's reference level. Empty without categories."""
    columns = problem.table.columns
    named = [
        f"{shortened(columns[feature].name, 30)} = {shortened(columns[feature].levels[level], 30)}"
        for feature, level in problem.references.items()
        if len(problem.training_levels[feature]) > 1
    ]
    return f"Reference levels: {listed(named, most=20)}." if named else ""
