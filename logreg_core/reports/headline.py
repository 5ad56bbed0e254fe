"""The first sentence of the Overview, which names the strongest predictors."""

import numpy as np

from logreg_core.formatting import counted, listed, p_text, percent_text, shortened
from logreg_core.model.effects import Effect
from logreg_core.plotting.model_charts import odds_ratio_cells
from logreg_core.reports.explanation import LONGEST_NAME, Explanation

_SIGNIFICANCE = 0.05


def describe_predictors(explanation: Explanation) -> str:
    """A sentence on the strongest predictors, which claims no more than the figures show."""
    analysis, problem = explanation.analysis, explanation.problem
    if analysis.is_separable:
        return (
            f"These features separate the classes completely: a model can classify all "
            f"{counted(problem.train.n_cases, problem.noun)} correctly, so no odds ratio has "
            "a finite estimate."
        )
    has_tests = analysis.statistics.covariance is not None
    if has_tests and (test := analysis.model_test).p >= _SIGNIFICANCE:
        subject = (
            "these features predict"
            if len(problem.inputs) > 1
            else f"{explanation.name_of(problem.inputs[0])} predicts"
        )
        return (
            f"There is no clear evidence that {subject} {explanation.outcome}: the model fits no "
            f"better than chance could explain (p = {p_text(test.p)})."
        )
    strongest = _strongest(explanation)
    if not strongest:
        if any(each.remark == "unbounded" for each in explanation.odds_ratios):
            return (
                f"Some {problem.noun}s are perfectly separated, so the odds of "
                f"{explanation.outcome} cannot be fully estimated."
            )
        if has_tests:
            return (
                f"No single feature clearly predicts {explanation.outcome} once the others are "
                "known."
            )
        return f"No feature has any weight for {explanation.outcome} in this model."
    names = listed(map(explanation.name_of, strongest))
    if len(problem.inputs) == 1:
        return f"{names} predicts {explanation.outcome}: {_size_of(explanation, strongest[0])}."
    role = "is the strongest predictor" if len(strongest) == 1 else "are the strongest predictors"
    return f"{names} {role} of {explanation.outcome}: {_size_of(explanation, strongest[0])}."


def _strongest(explanation: Explanation) -> list[int]:
    """The first one or two inputs of the ranking whose effects are clear."""
    analysis, table = explanation.analysis, explanation.problem.table
    if analysis.is_ranked_by_tests:
        evidence = [(test.members, test.p) for test in analysis.tests]
    elif analysis.statistics.covariance:
        evidence = [(each.members, each.p) for each in explanation.odds_ratios]
    else:
        evidence = [
            (each.members, float(not abs(each.log_odds) > 0)) for each in explanation.odds_ratios
        ]
    clear = {
        n
        for members, p in evidence
        if p < _SIGNIFICANCE
        for each in members
        for n in table.sources_of(each)
    }
    found = [n for n in explanation.ranking if n in clear][:2]
    return [n for n in found if explanation.ranking[n] >= explanation.ranking[found[0]] / 10]


def _size_of(explanation: Explanation, feature: int) -> str:
    """A clause on the size of a feature's effect: an odds ratio, if one alone describes it."""
    problem, column = explanation.problem, explanation.problem.table.columns[feature]
    pairs = zip(problem.terms, explanation.odds_ratios, strict=True)
    own = [
        (term, ratio)
        for term, ratio in pairs
        if any(feature in problem.table.sources_of(n) for n in term.features)
    ]
    if not all(
        term.is_linear and term.features == {feature} and not ratio.remark for term, ratio in own
    ):
        return _range_of(
            explanation, explanation.analysis.effect(feature, explanation.comparison[::-1])
        )
    term, ratio = max(
        own, key=lambda each: abs(each[1].log_odds) / np.nan_to_num(each[1].standard_error, nan=1)
    )
    name, level = explanation.name_of(feature), term.powers[0][0].level
    if level is not None:
        this, other = (
            shortened(column.levels[n], LONGEST_NAME) for n in (level, problem.references[feature])
        )
        change = f"for {name} = {this} as for {other}"
    elif ratio.name == column.name:
        change = f"for {name} = 1 as for 0"
    else:
        step = ratio.name.rpartition(", per ")[2]
        change = f"for each extra {'unit' if step == '1' else step.removeprefix('1 ')} of {name}"
    equal = "with the other features equal, " if len(problem.inputs) > 1 else ""
    # A likelihood-ratio test can be significant where the Wald interval on show is not.
    doubt = ", though the 95% interval includes 1" if ratio.p >= _SIGNIFICANCE else ""
    return f"{equal}the odds are {odds_ratio_cells(ratio)[0]} times as high {change}{doubt}"


def _range_of(explanation: Explanation, effect: Effect) -> str:
    p, column = effect.curves[0].probabilities, effect.column
    low, high = (
        f"{percent_text(p[n])} at {shortened(column.name, LONGEST_NAME)} = "
        f"{shortened(effect.text_of(n), LONGEST_NAME)}"
        for n in (int(np.nanargmin(p)), int(np.nanargmax(p)))
    )
    return (
        f"averaged over the {explanation.problem.noun}s, the predicted probability ranges from "
        f"{low} "
        f"to {high}"
    )
