"""Statistics as a table and a few sentences, shared by the window and the command line."""

import math

from logreg_core.analysis.centring import centring_of
from logreg_core.analysis.statistics import Contrast, Statistics
from logreg_core.data.problem import Problem
from logreg_core.messages import counted, listed, quoted, shortened

STATISTICS_HEADINGS = ("Term", "Coefficient", "Std. error", "z", "p", "Odds ratio", "95% interval")


def rows_described(problem: Problem) -> str:
    m = problem.train.n_rows
    return (
        f"the {counted(m, 'training row')}" if problem.test.n_rows else f"all {counted(m, 'row')}"
    )


def contrast_described(contrast: Contrast, problem: Problem) -> str:
    """The two classes that a contrast compares: "Survived = 1 against Survived = 0"."""
    title_of = problem.classes.title_of
    return f"{title_of(contrast.positive)} against {title_of(contrast.against)}"


def statistics_table(
    contrast: Contrast, statistics: Statistics, problem: Problem
) -> list[list[str]]:
    """A row under `STATISTICS_HEADINGS` for each term of one of the centred contrasts."""
    columns = contrast.coefficients, contrast.standard_errors, contrast.z, contrast.p
    rows = []
    names = problem.term_names, centring_of(problem).term_names
    for term, name, b, error, z, p, odds, low, high in zip(
        *names, *columns, *contrast.odds_ratios, strict=True
    ):
        if math.isnan(error):
            why = "collinear" if term in statistics.collinear_terms else "unbounded"
            rows.append([name, why, "–", "–", "–", why, "–"])
        else:
            digits = min(
                10, max(4, 2 - math.floor(math.log10(error)))
            )  # an income's odds are near 1
            probability = f"{p:.3g}" if p >= 1e-300 else "< 1e-300"
            interval = f"{low:.{digits}g} to {high:.{digits}g}"
            rows.append(
                [
                    name,
                    f"{b:.{statistics.digits}g}",
                    f"{error:.6g}",
                    f"{z:.2f}",
                    probability,
                    f"{odds:.{digits}g}",
                    interval,
                ]
            )
    return rows


def fit_described(statistics: Statistics) -> str:
    return (
        f"Deviance {statistics.deviance:,.2f} (null {statistics.null_deviance:,.2f}), "
        f"AIC {statistics.aic:,.2f}, McFadden's R² {statistics.mcfadden_r2:.4f}."
    )


def separation_described(statistics: Statistics, problem: Problem) -> str:
    """Empty unless only some weights are unbounded. A verdict tells of complete separation."""
    terms = statistics.unbounded_terms
    if statistics.separated_classes:
        names = listed(map(problem.classes.title_of, statistics.separated_classes), most=4)
        return f"Some rows of {names} can be split off perfectly, so some weights are unbounded."
    if not terms or terms is problem.term_names:
        return ""
    names = listed(map(quoted, terms), most=4)
    return f"Some rows can be split off perfectly, so there is no finite best weight for {names}."


def remarks_on(statistics: Statistics, problem: Problem) -> list[str]:
    remarks = [statistics.withheld, separation_described(statistics, problem)]
    if statistics.collinear_terms:
        names = listed(map(quoted, statistics.collinear_terms), most=3)
        remarks.append(f"Left out as constant, or as exact mixes of earlier terms: {names}.")
    return [remark for remark in remarks if remark]


def collinearity_described(statistics: Statistics) -> str:
    """For a run's weights shown without statistics. Empty unless some terms are collinear."""
    if not statistics.collinear_terms:
        return ""
    names = listed(map(quoted, statistics.collinear_terms), most=3)
    return f"Other weights give the same fit, because some terms are collinear: {names}."


def references_described(problem: Problem) -> str:
    """A sentence that names each category's reference level. Empty without categories."""
    columns = problem.table.columns
    named = [
        f"{shortened(columns[feature].name, 30)} = {shortened(columns[feature].levels[level], 30)}"
        for feature, level in problem.references.items()
        if len(problem.training_levels[feature]) > 1
    ]
    return f"Levels are compared with {listed(named, most=20)}." if named else ""
