"""The state of a run in one plain sentence, which names a problem only if it affects the result."""

import math
from collections.abc import Sequence

from logreg_core.formatting import counted, listed, shortened
from logreg_core.model.diagnosis import Verdict, distinct_texts
from logreg_core.model.fit import RunState
from logreg_core.model.metrics import Evaluation
from logreg_core.reports.sentences import percent, subject_of
from logreg_core.training.solver import Optimum

_MIN_OVERFITTING_GAP = 0.1  # of training accuracy over test accuracy


def summarise_run(
    state: RunState, verdicts: Sequence[Verdict], optimum: Optimum | None, activity: str
) -> tuple[str, int | None]:
    """Return the sentence for a run that is "training", "paused" or "finished".

    The second value is the model whose problem the sentence names, if it names one.
    """
    run, score = state.snapshot, describe_score(state.evaluation)
    unstable, short = (
        [n for n, verdict in enumerate(verdicts) if verdict.name == name]
        for name in ("unstable", "short")
    )

    def whose(models: list[int]) -> str:
        names = (shortened(run.problem.model_titles[n], 24) for n in models)
        return f" for {listed(names, most=3)}" if len(verdicts) > 1 else ""

    if unstable:
        has_overflowed = run.stopped[unstable[0]] == "overflow"
        how = "the numbers overflowed" if has_overflowed else "the cost keeps jumping up"
        ending = "" if activity == "training" else f": {score}"
        return f"Training is unstable{whose(unstable)}, and {how}{ending}.", unstable[0]
    if activity == "training":
        return "Training…", None

    gap = ""
    if short and len(verdicts) == 1 and optimum and optimum.attained[0]:
        now, lowest = distinct_texts(run.costs[0], optimum.costs[0] or 0)
        gap = f", and the cost can still fall from {now} to {lowest}"
    elif short and len(verdicts) == 1 and verdicts[0].is_separable:
        gap = ", and the training rows are separable, so there is no optimum"
    if activity == "paused":
        return f"Paused at step {run.step:,}: {score}{gap}.", None
    if short:
        return f"Stopped without converging{whose(short)}: {score}{gap}.", short[0]
    caveat = _caveat(state.evaluation, verdicts)
    return f"Finished: {score}{caveat}.", 0 if caveat and len(verdicts) == 1 else None


def describe_score(evaluation: Evaluation) -> str:
    """A phrase such as "28 of 30 test flowers correct". With no test rows, it counts the rest."""
    noun, _ = subject_of(evaluation.model.problem)
    rows, which = (
        (evaluation.test, "test") if evaluation.test.n_rows else (evaluation.train, "training")
    )
    return f"{rows.correct:,} of {counted(rows.n_rows, f'{which} {noun}')} correct"


def _caveat(evaluation: Evaluation, verdicts: Sequence[Verdict]) -> str:
    """A clause on what is wrong with a finished model as a whole, or "" if nothing is."""
    train, test, model = evaluation.train, evaluation.test, evaluation.model
    if test.accuracy is not None and train.accuracy is not None:
        error = math.sqrt(test.accuracy * (1 - test.accuracy) / test.n_rows)
        if train.accuracy - test.accuracy > max(_MIN_OVERFITTING_GAP, 2 * error):
            return f", against {percent(train)} in training, which suggests overfitting"
    is_single = len(verdicts) == 1
    if is_single and verdicts[0].name == "separable":
        return ", but the training rows are separable, so the weights grow without bound"
    aims_at_accuracy = not (model.problem.balanced or model.cutoff)
    if aims_at_accuracy and train.correct <= evaluation.baseline(train).correct:
        return ", but in training it is no better than predicting the majority class"
    # A penalty leaves fewer degrees of freedom than the test assumes, so it would often be wrong.
    if is_single and verdicts[0].is_weak and not model.problem.penalised:
        return ", but it is not significantly better than a model with no features"
    return ""
