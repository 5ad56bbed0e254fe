"""Charts of how well predictions do: ROC, precision-recall, calibration and the scores by class."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.formatting import listed, percent_text, short_number
from logreg_core.model.learning_curve import LearningCurve
from logreg_core.model.metrics import ConfusionMatrix, ScoredRows
from logreg_core.model.performance import Calibration, brier_score, calibration
from logreg_core.plotting.canvas import ACCENT, BORDER, CARD, MUTED, TEXT, Colour
from logreg_core.plotting.chart import Bars, Label, Line, Mark, Points, Rule, Scale, XYChart

_DIAGONAL = Line(np.array([0.0, 1.0]), np.array([0.0, 1.0]), BORDER, 1.5)
_ROC_AXES = Scale(0, 1, "false positive rate"), Scale(0, 1, "true positive rate")
_MAX_LEGEND = 4


def _curve(name: str, points: Matrix, colour: Colour, x: Scale, y: Scale) -> Line:
    def describe(n: int) -> str:
        return f"{name}\n{x.title} {points[n, 0]:.3f}\n{y.title} {points[n, 1]:.3f}"

    return Line(points[:, 0], points[:, 1], colour, describe=describe)


def _curves_chart(
    title: str,
    scored: ScoredRows,
    label: int,
    curves: list[Matrix],
    x: Scale,
    y: Scale,
    marks: list[Mark],
) -> XYChart:
    """A curve for each class, under the first of `marks`. Among many, only `label`'s stands out."""
    classes, lines, legend = scored.classes, [], []
    for own, points in zip(classes.positives, curves, strict=True):
        colour = Colour("class", classes.levels[own]) if len(curves) > 1 else ACCENT
        line = _curve(classes.titles[own], points, colour, x, y)
        if own == label or len(curves) <= _MAX_LEGEND:
            lines.append(line)
            legend.append((classes.titles[own], colour))
        else:
            lines.insert(0, replace(line, colour=MUTED.faded(0.4), width=1))
    legend += [("others", MUTED.faded(0.4))] if len(legend) < len(curves) else []
    return XYChart(title, x, y, [marks[0], *lines, *marks[1:]], legend if len(curves) > 1 else ())


def _threshold_marks(x: Vector, y: Vector, threshold: float, sides: tuple[int, int]) -> list[Mark]:
    """The point of a threshold, given each class's rates. With three or more there is none."""
    text = f"threshold {short_number(threshold)}"
    marks: list[Mark] = [
        Points(x[1:], y[1:], ACCENT, 5.5, inside=CARD),
        Label(x[1], y[1], text, sides=sides, lines=(1, 2, -1)),
    ]
    return marks if len(x) == 2 else []


def roc_chart(
    scored: ScoredRows, label: int, confusion: ConfusionMatrix, threshold: float
) -> XYChart:
    """The ROC curve of each class, and with two classes the point of the threshold."""
    title = (
        f"ROC curve, AUC {scored.auc:.2f}"
        if len(scored.curves) == 1
        else f"ROC, mean AUC {scored.auc:.2f}"
    )
    rates = confusion.false_positive_rates(), confusion.precision_recall_f1()[1]
    marks = [_DIAGONAL, *_threshold_marks(*rates, threshold, (1, -1))]
    return _curves_chart(
        title.replace("nan", "–"),
        scored,
        label,
        [each.roc for each in scored.curves],
        *_ROC_AXES,
        marks,
    )


def precision_recall_chart(
    scored: ScoredRows, label: int, confusion: ConfusionMatrix, threshold: float
) -> XYChart:
    """The precision-recall curve of each class, over the precision of guessing one of them."""
    title, average = "Precision-recall", scored.curves[0].average_precision
    title += f", AP {average:.2f}" if len(scored.curves) == 1 and not np.isnan(average) else ""
    share = confusion.counts[label].sum() / confusion.n_rows
    chance = Line(np.array([0.0, 1.0]), np.full(2, share), MUTED.faded(0.5), 1.2)
    precision, recall, _ = confusion.precision_recall_f1()
    marks = [chance, *_threshold_marks(recall, precision, threshold, (-1, 1))]
    curves = [each.precision_recall for each in scored.curves]
    return _curves_chart(
        title, scored, label, curves, Scale(0, 1, "recall"), Scale(0, 1, "precision"), marks
    )


def compared_roc_chart(models: Mapping[str, tuple[ScoredRows, int]], names: list[str]) -> XYChart:
    """An ROC curve of each model, from its predictions and an index. `names` orders the colours."""
    marks: list[Mark] = [_DIAGONAL]
    for name, (scored, curve) in models.items():
        marks.append(
            _curve(name, scored.curves[curve].roc, Colour("series", names.index(name)), *_ROC_AXES)
        )
    multiclass = {
        each.classes.titles[curve] for each, curve in models.values() if len(each.curves) > 1
    }
    title = (
        f"ROC of {listed(sorted(multiclass))} against the rest"
        if multiclass
        else "Cross-validated ROC curves"
    )
    return XYChart(title, *_ROC_AXES, marks)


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
    diagonal = Line(np.array([0.0, top]), np.array([0.0, top]), MUTED.faded(0.6), 1.5)
    x, y = Scale(0, top, "predicted probability"), Scale(0, top, "observed rate")
    legend = [] if is_binary else [(scored.classes.titles[label], colour)]
    return XYChart(
        f"Calibration, Brier {brier_score(scored):.2g}{'' if is_binary else ' over all classes'}",
        x,
        y,
        [diagonal, points],
        legend,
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


def learning_curve_chart(curve: LearningCurve, noun: str) -> XYChart:
    """Training and validation accuracy against the number of training rows, on a log scale."""
    is_higher = curve.validation[:, -1].mean() > curve.training[:, -1].mean()
    x, marks, legend, lowest = np.log(curve.sizes), list[Mark](), [], 0.9
    for n, (name, values) in enumerate(
        (("training", curve.training), ("validation", curve.validation))
    ):
        mean, spread, colour = values.mean(axis=0), values.std(axis=0), Colour("series", n)
        band = np.clip([mean - spread, mean + spread], 0, 1)
        texts = [
            f"{name} accuracy with {size:,} {noun}s: {each:.1%}"
            for size, each in zip(curve.sizes, mean, strict=True)
        ]
        marks += [
            Line(x, mean, colour, band=band),
            Points(x, mean, colour, describe=texts.__getitem__),
        ]
        marks.append(
            Label(
                x[-1],
                mean[-1],
                f"{mean[-1]:.0%}",
                colour,
                (-1,),
                (-1 if is_higher == n else 1, 2, -2),
            )
        )
        legend.append((f"{name} accuracy", colour))
        lowest = min(lowest, band.min())
    across = Scale(x[0], x[-1], f"number of training {noun}s", "log")
    return XYChart("", across, Scale(min(0.5, lowest), 1.03, "accuracy", "percent"), marks, legend)
