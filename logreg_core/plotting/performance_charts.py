"""Charts of how well predictions do: ROC, precision-recall, calibration and the scores by class."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from logreg_core.arrays import Matrix
from logreg_core.formatting import percent_text, short_number
from logreg_core.model.metrics import ConfusionMatrix, ScoredRows
from logreg_core.model.performance import Calibration, brier_score, calibration
from logreg_core.plotting.canvas import ACCENT, BORDER, CARD, MUTED, TEXT, Colour, LegendItems
from logreg_core.plotting.chart import Bars, Label, Line, Mark, Points, Rule, Scale, XYChart

_DIAGONAL = Line(np.array([0.0, 1.0]), np.array([0.0, 1.0]), BORDER, 1.5)
_ROC_AXES = Scale(0, 1, "false positive rate"), Scale(0, 1, "true positive rate")
_MAX_LEGEND = 4


def _colours(scored: ScoredRows) -> list[Colour]:
    classes = scored.classes
    return (
        [ACCENT]
        if len(classes.names) == 2
        else [Colour("class", level) for level in classes.levels]
    )


def _legend(scored: ScoredRows) -> LegendItems:
    titles = scored.classes.titles
    return (
        list(zip(titles, _colours(scored), strict=True)) if 2 < len(titles) <= _MAX_LEGEND else []
    )


def _curve(name: str, points: Matrix, colour: Colour, x: Scale, y: Scale) -> Line:
    def describe(n: int) -> str:
        return f"{name}\n{x.title} {points[n, 0]:.3f}\n{y.title} {points[n, 1]:.3f}"

    return Line(points[:, 0], points[:, 1], colour, describe=describe)


def _curves_chart(
    title: str,
    scored: ScoredRows,
    curves: list[Matrix],
    point: Matrix,
    threshold: float,
    x: Scale,
    y: Scale,
    chance: Line,
) -> XYChart:
    names = [scored.classes.titles[label] for label in scored.classes.positives]
    marks: list[Mark] = [chance]
    marks += [_curve(*each, x, y) for each in zip(names, curves, _colours(scored), strict=True)]
    if len(curves) == 1:
        across, up = point[:, 1]
        marks.append(Points(np.array([across]), np.array([up]), ACCENT, 5.5, inside=CARD))
        sides = (1, -1) if chance is _DIAGONAL else (-1, 1)
        marks.append(
            Label(across, up, f"threshold {short_number(threshold)}", sides=sides, lines=(1, 2, -1))
        )
    return XYChart(title, x, y, marks, _legend(scored))


def roc_chart(scored: ScoredRows, confusion: ConfusionMatrix, threshold: float) -> XYChart:
    """The ROC curve of each class, and with two classes the point of the threshold."""
    title = (
        f"ROC curve, AUC {scored.auc:.2f}"
        if len(scored.curves) == 1
        else f"ROC, mean AUC {scored.auc:.2f}"
    )
    point = np.array([confusion.false_positive_rates(), confusion.precision_recall_f1()[1]])
    return _curves_chart(
        title, scored, [each.roc for each in scored.curves], point, threshold, *_ROC_AXES, _DIAGONAL
    )


def precision_recall_chart(
    scored: ScoredRows, confusion: ConfusionMatrix, threshold: float
) -> XYChart:
    """The precision-recall curve of each class, over the precision of guessing."""
    is_binary = len(scored.curves) == 1
    title = (
        f"Precision-recall, AP {scored.curves[0].average_precision:.2f}"
        if is_binary
        else "Precision-recall"
    )
    share = confusion.counts[1].sum() / confusion.n_rows if is_binary else np.nan
    chance = Line(np.array([0.0, 1.0]), np.full(2, share), MUTED.faded(0.5), 1.2)
    curves, point = (
        [each.precision_recall for each in scored.curves],
        confusion.precision_recall_f1()[1::-1],
    )
    return _curves_chart(
        title,
        scored,
        curves,
        point,
        threshold,
        Scale(0, 1, "recall"),
        Scale(0, 1, "precision"),
        chance,
    )


def compared_roc_chart(models: Mapping[str, tuple[ScoredRows, int]], names: list[str]) -> XYChart:
    """An ROC curve of each model, from its predictions and an index. `names` orders the colours."""
    marks: list[Mark] = [_DIAGONAL]
    for name, (scored, curve) in models.items():
        marks.append(
            _curve(name, scored.curves[curve].roc, Colour("series", names.index(name)), *_ROC_AXES)
        )
    return XYChart("Cross-validated ROC curves", *_ROC_AXES, marks)


def calibration_chart(scored: ScoredRows, label: int) -> XYChart:
    """The observed rate of a class against its predicted probability, in groups of equal size."""

    def describe(groups: Calibration, n: int) -> str:
        predicted, observed = percent_text(groups.predicted[n]), percent_text(groups.observed[n])
        return f"{scored.classes.titles[label]}\npredicted {predicted}, observed {observed}"

    groups, is_binary = calibration(scored, label), len(scored.classes.names) == 2
    colour = ACCENT if is_binary else Colour("class", scored.classes.levels[label])
    points = Points(
        groups.predicted,
        groups.observed,
        colour,
        3.6,
        groups.interval,
        describe=partial(describe, groups),
    )
    top = next(
        each
        for each in (0.05, 0.1, 0.2, 0.5, 1)
        if each >= min(1, max(groups.predicted.max(), groups.interval.max()))
    )
    diagonal = Line(np.array([0.0, top]), np.array([0.0, top]), BORDER, 1.5)
    x, y = Scale(0, top, "predicted probability"), Scale(0, top, "observed rate")
    legend = [] if is_binary else [(scored.classes.titles[label], colour)]
    return XYChart(
        f"Calibration, Brier {brier_score(scored):.2g}", x, y, [diagonal, points], legend
    )


def scores_chart(
    scored: ScoredRows, label: int, counts: Matrix, confusion: ConfusionMatrix, threshold: float
) -> XYChart:
    """Histograms of a class's predicted probability: its own cases upwards, and the others down.

    `counts` is from `histogram`. Each half is scaled to its own tallest bar, so a rare class shows.
    """
    titles, levels, is_binary = (
        scored.classes.titles,
        scored.classes.levels,
        len(confusion.counts) == 2,
    )
    names = titles[0] if is_binary else "other classes", titles[label]
    colours = Colour("class", levels[0] if is_binary else -1), Colour("class", levels[label])
    edges = np.linspace(0, 1, counts.shape[1] + 1)

    def describe(side: int, n: int) -> str:
        return f"{names[side]}: {counts[side, n]:,.0f} from {edges[n]:.3g} to {edges[n + 1]:.3g}"

    marks: list[Mark] = [
        Bars(
            edges,
            sign * counts[side] / max(counts[side].max(), 1),
            colours[side].faded(0.8),
            partial(describe, side),
        )
        for side, sign in ((0, -1), (1, 1))
    ]
    y = Scale(-1.3, 1.3, kind="bare") if is_binary else Scale(-1, 1, kind="bare")
    if is_binary:
        marks.append(Rule(threshold, colour=TEXT, handle=True))
        for n, name in enumerate(("TN", "FP", "FN", "TP")):
            text, side, up = f"{name} {confusion.counts.flat[n]:,}", (-1, 1)[n % 2], (-1, 1)[n // 2]
            at = min(max(threshold, 0.14), 0.86)  # or there would be no room on one side
            marks.append(Label(at, 1.3 * up, text, TEXT, (side,), (0.2 * up,)))
    x = Scale(0, 1, f"predicted probability of {titles[label]}")
    legend = [(f"true {names[side]}", colours[side]) for side in (1, 0)]
    return XYChart("Scores of each class", x, y, marks, legend, "Each half has its own scale.")
