"""Charts of a model: odds ratios, effects, one prediction, influence and the penalty path."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.problem import Problem
from logreg_core.formatting import p_text, percent_text, ratio_texts, short_number
from logreg_core.gradient_descent import sigmoid
from logreg_core.model.analysis import OddsRatio
from logreg_core.model.effects import MAX_LEVELS, Effect, EffectCurve, RowPrediction
from logreg_core.model.influence import Influence
from logreg_core.model.validation import PathValidation
from logreg_core.plotting.canvas import (
    ACCENT,
    BORDER,
    CARD,
    DANGER,
    MUTED,
    TEXT,
    Box,
    Canvas,
    Chart,
    Colour,
    LegendItems,
)
from logreg_core.plotting.chart import Label, Line, Mark, Points, Rug, Rule, Scale, XYChart
from logreg_core.plotting.row_charts import ChartRow, Estimate, RowChart

_LONGEST_WHISKER = math.log(100)  # beyond the estimates; a longer interval ends in an arrow
_LIKELIEST, _WATERFALL_ROWS, _NAMED_PATHS, _MAX_PATHS = 4, 9, 7, 200
MAX_BANDS = 4  # with more classes, their bands would hide the curves
_DRAWN_ROWS, _INFLUENTIAL_ROWS, _NAMED_ROWS = 1500, 200, 3


def class_colour(problem: Problem, label: int) -> Colour:
    """The colour that a class has in every plot."""
    return Colour("class", problem.classes.levels[label])


def class_legend(problem: Problem, labels: Sequence[int]) -> LegendItems:
    """A legend of some classes, or none if they are too many to tell apart."""
    return [
        (problem.classes.titles[n], class_colour(problem, n)) for n in labels if len(labels) <= 12
    ]


def odds_ratio_cells(ratio: OddsRatio) -> list[str]:
    """An odds ratio, its 95% interval and its p-value, as far as it has them."""
    if ratio.remark:
        return ["–", ratio.remark]
    estimate, low, high = ratio_texts(ratio.log_odds, *ratio.interval)
    return (
        [estimate]
        if math.isnan(ratio.standard_error)
        else [estimate, f"{low} to {high}", p_text(ratio.p)]
    )


def _odds_scale(ratios: Sequence[OddsRatio]) -> Scale:
    known = [each for each in ratios if not each.remark]
    # A rare level with an enormous interval must not squash all the others.
    firm = [each for each in known if not each.standard_error > _LONGEST_WHISKER] or known
    points = [0.0, *(each.log_odds for each in firm)]
    ends = np.clip(
        [each.interval for each in firm],
        min(points) - _LONGEST_WHISKER,
        max(points) + _LONGEST_WHISKER,
    )
    shown = np.round([*points, *ends.ravel()], 12)  # rounding error must not fill the axis
    return replace(Scale.around(shown, "odds ratio"), kind="log")


def forest_plot(title: str, ratios: Sequence[OddsRatio], is_brief: bool = False) -> RowChart:
    """A forest plot with its table. A brief one has no p-values, and only the rows that fit."""
    rows = []
    for ratio in ratios:
        low, high = ratio.interval
        colour = MUTED if low <= 0 <= high or ratio.log_odds == 0 else ACCENT
        cells = odds_ratio_cells(ratio)[: 2 if is_brief else 3]
        rows.append(
            ChartRow(
                ratio.name,
                [Estimate(ratio.log_odds, low, high, colour)],
                cells,
                short_names=ratio.short_names,
            )
        )
    if is_brief:
        return RowChart(title, rows, _odds_scale(ratios), overflow="and {:,} more, in Coefficients")
    has_intervals = any(len(row.cells) == 3 for row in rows)
    headings = ("odds ratio", "95% interval", "p") if has_intervals else ("odds ratio",)
    note = "Grey intervals include 1." if has_intervals else ""
    return RowChart(title, rows, _odds_scale(ratios), headings, note=note)


def compared_forest_plot(
    title: str, models: Mapping[str, Sequence[OddsRatio]], is_brief: bool = False
) -> RowChart:
    """A forest plot with an estimate from each model that has a term.

    A brief one has only the rows that fit: those that differ most, in standard errors.
    """
    by_name = [{each.name: each for each in ratios} for ratios in models.values()]
    rows = []
    for name in dict.fromkeys(name for each in by_name for name in each):
        found = [
            each.get(name, OddsRatio(name, (), math.nan, math.nan, "absent")) for each in by_name
        ]
        estimates = [
            Estimate(each.log_odds, *each.interval, Colour("series", n))
            for n, each in enumerate(found)
        ]
        cells, shorter = (
            [odds_ratio_cells(each)[0] for each in found],
            max(each.short_names for each in found),
        )
        change = np.ptp([each.log_odds for each in found]) / found[0].standard_error
        priority = -float(np.nan_to_num(change, nan=np.inf))
        rows.append(ChartRow(name, estimates, cells, short_names=shorter, priority=priority))
    colours = [Colour("series", n) for n in range(len(models))]
    scale = _odds_scale([each for ratios in models.values() for each in ratios])
    return RowChart(
        title,
        rows,
        scale,
        legend=list(zip(models, colours, strict=True)),
        cell_colours=colours,
        overflow="and {:,} that change less" if is_brief else "",
    )


def effect_chart(
    effect: Effect, problem: Problem, labels: tuple[int, ...], top: float, is_whole: bool
) -> Chart:
    """The mean probability against one feature, on a scale from 0 to `top`.

    Levels with long names get a row each. Unless it `is_whole`, the chart has only those that fit.
    """
    column, values, curves = effect.column, effect.values, effect.curves
    names = [effect.text_of(n) for n in range(len(values))]
    if effect.moderator:
        colours = [Colour("series", n) for n in range(len(curves))]
    else:
        colours = (
            [class_colour(problem, each.label) for each in curves] if len(curves) > 1 else [ACCENT]
        )

    def describe(curve: EffectCurve, n: int) -> str:
        low, high = curve.interval[:, n]
        interval = "" if math.isnan(low) else f" ({percent_text(low)} to {percent_text(high)})"
        lines = (
            curve.name,
            f"{column.name} = {names[n]}",
            percent_text(curve.probabilities[n]) + interval,
        )
        return "\n".join(filter(None, lines))

    marks: list[Mark] = []
    if effect.is_discrete:
        x = Scale(-0.5, len(values) - 0.5, column.title, "levels", names)
        shifts = (np.arange(len(curves)) - (len(curves) - 1) / 2) * min(0.14, 0.7 / len(curves))
        for curve, colour, shift in zip(curves, colours, shifts, strict=True):
            at = np.arange(len(values)) + shift
            marks += (
                [Line(at, curve.probabilities, colour.faded(0.5), 1.2)] if effect.moderator else []
            )
            marks.append(
                Points(
                    at,
                    curve.probabilities,
                    colour,
                    4.5,
                    curve.interval,
                    describe=partial(describe, curve),
                )
            )
    else:
        x = Scale.around(values, column.title, 0)
        # Whole numbers are spread a little, so that the rug shows how common each one is.
        spread = 0.4 * min(1, np.ptp(values) / 12) if column.is_whole else 0
        rug = effect.rug + np.random.default_rng(0).uniform(-spread, spread, len(effect.rug))
        is_positive = (effect.rug_labels == labels[-1]) & (len(labels) == 2)
        marks += [Rug(rug[is_positive], on_top=True), Rug(rug[~is_positive], on_top=False)]
        for curve, colour in zip(curves, colours, strict=True):
            marks.append(
                Line(
                    values,
                    curve.probabilities,
                    colour,
                    band=curve.interval if len(labels) <= MAX_BANDS else None,
                    describe=partial(describe, curve),
                )
            )
    legend = (
        [(each.name, colour) for each, colour in zip(curves, colours, strict=True)]
        if effect.moderator
        else []
    )
    chart = XYChart("", x, Scale(0, top, kind="percent"), marks, legend)
    if not effect.is_discrete:
        return chart

    def row(n: int) -> ChartRow:
        pairs = zip(curves, colours, strict=True)
        return ChartRow(
            names[n],
            [
                Estimate(c.probabilities[n], c.interval[0, n], c.interval[1, n], colour)
                for c, colour in pairs
            ],
        )

    rows = [row(n) for n in range(len(names))]
    if not is_whole:  # the levels at both extremes come first, since the last may be left out
        distances = np.abs(curves[0].probabilities - np.median(curves[0].probabilities))
        rows = [
            each._replace(priority=-float(size)) for each, size in zip(rows, distances, strict=True)
        ]
    title = column.title + (
        f", its {MAX_LEVELS} commonest levels" if len(names) == MAX_LEVELS else ""
    )
    overflow = "" if is_whole else "and {:,} more"
    return _Levels(
        chart,
        RowChart(
            "",
            rows,
            Scale(0, top, title, "percent"),
            legend=legend,
            reference=None,
            overflow=overflow,
        ),
    )


@dataclass(frozen=True)
class _Levels:
    """A category's effect: upright if its levels' names fit side by side, and otherwise in rows."""

    upright: XYChart
    in_rows: RowChart
    title = ""

    def _chosen(self, canvas: Canvas, width: float) -> Chart:
        names = self.upright.x.levels
        needed = (
            len(names) * (max(map(canvas.text_width, names)) + 5) + canvas.text_width("100%") + 20
        )
        return self.upright if needed <= width else self.in_rows

    def height_for(self, canvas: Canvas, width: float) -> float:
        return self._chosen(canvas, width).height_for(canvas, width)

    def draw(self, canvas: Canvas, box: Box) -> None:
        self._chosen(canvas, box.width).draw(canvas, box)


def probabilities_chart(prediction: RowPrediction, problem: Problem, threshold: float) -> RowChart:
    """One row's probability of each class, or of its likeliest classes, with their intervals."""
    rows = []
    for label in sorted(np.argsort(-prediction.probabilities, kind="stable")[:_LIKELIEST].tolist()):
        p, (low, high) = prediction.probabilities[label], prediction.intervals[:, label]
        cells = [
            percent_text(p, 1),
            "" if math.isnan(low) else f"{percent_text(low, 1)} to {percent_text(high, 1)}",
        ]
        estimate = Estimate(p, low, high, class_colour(problem, label))
        rows.append(
            ChartRow(problem.classes.titles[label], [estimate], cells, label == prediction.label)
        )
    title = f"Predicted: {problem.classes.titles[prediction.label]}"
    if len(rows) < len(prediction.probabilities):
        title += f" (the {len(rows)} likeliest of {len(prediction.probabilities)} classes)"
    if threshold != 0.5 and len(prediction.probabilities) == 2:
        title += f", at a threshold of {short_number(threshold)}"
    return RowChart(title, rows, Scale(0, 1, "probability", "percent"), reference=None)


def waterfall(
    title: str, prediction: RowPrediction, names: Mapping[tuple[int, ...], str], is_pairwise: bool
) -> RowChart:
    """The log-odds of one row, built up from the average row's by each feature in turn."""
    ordered = sorted(prediction.contributions.items(), key=lambda item: -abs(item[1]))
    steps = [(names[members], amount) for members, amount in ordered]
    if len(rest := steps[_WATERFALL_ROWS:]) > 1:
        steps[_WATERFALL_ROWS:] = [
            (f"{len(rest):,} other features", sum(amount for _, amount in rest))
        ]
    totals = prediction.baseline + np.cumsum([0, *(amount for _, amount in steps)])

    def row(name: str, change: str, estimate: Estimate, total: float) -> ChartRow:
        cells = change.replace("-", "−"), percent_text(float(sigmoid(np.array(total))))
        return ChartRow(name, [estimate], cells, is_total=not math.isnan(estimate.value))

    def total_row(name: str, total: float) -> ChartRow:
        return row(name, f"{total:z.2f}", Estimate(total, math.nan, math.nan, TEXT), total)

    rows = [
        row(
            name,
            f"{amount:+z.2f}",
            Estimate(math.nan, before, after, ACCENT if amount > 0 else DANGER),
            after,
        )
        for (name, amount), before, after in zip(steps, totals, totals[1:], strict=False)
    ]
    rows = [total_row("Average row", totals[0]), *rows, total_row("This row", totals[-1])]
    return RowChart(
        title,
        rows,
        Scale.around([0, *totals], "log-odds"),
        ("log-odds", "within the pair" if is_pairwise else "probability"),
    )


def influence_chart(influence: Influence, problem: Problem, selected: int | None) -> XYChart:
    """Each row's residual against its leverage, with an area that grows with Cook's distance."""
    distance, table_rows = influence.cooks_distance, problem.table_rows
    largest = influence.most_influential(_INFLUENTIAL_ROWS)
    chosen = np.flatnonzero(table_rows[: len(distance)] == selected)
    extremes = [
        influence.leverage.argmax(),
        influence.residual.argmax(),
        influence.residual.argmin(),
    ]
    drawn = np.union1d(
        np.arange(0, len(distance), 1 + len(distance) // _DRAWN_ROWS),
        [*largest, *chosen, *extremes],
    )
    radii = 2.2 + 11 * np.sqrt(distance / max(distance.max(), 1e-300))

    def describe(rows: Vector, n: int) -> str:
        row = int(rows[n])
        return (
            f"Row {problem.row_name(row)}: {problem.classes.titles[problem.labels[row]]}\n"
            f"residual {influence.residual[row]:.2f}, leverage {influence.leverage[row]:.3g}\n"
            f"Cook's distance {distance[row]:.3g}"
        )

    x = Scale.around([0, influence.leverage.max()], "leverage")
    marks: list[Mark] = [Line(np.array([x.low, x.high]), np.zeros(2), BORDER, 1.5)]
    for label in (0, 1):
        rows = drawn[problem.labels[drawn] == label]
        place = influence.leverage[rows], influence.residual[rows]
        colour = class_colour(problem, label).faded(0.55)
        marks.append(
            Points(
                *place,
                colour,
                radii[rows],
                describe=partial(describe, rows),
                keys=table_rows[rows].tolist(),
            )
        )
    marks.append(
        Points(
            influence.leverage[chosen],
            influence.residual[chosen],
            TEXT,
            radii[chosen] + 3,
            inside=CARD.faded(0),
        )
    )
    for row in dict.fromkeys([*chosen, *largest[:_NAMED_ROWS]]):
        place = influence.leverage[row], influence.residual[row]
        marks.append(Label(*place, f"row {problem.row_name(row)}", TEXT, lines=(-1.1, 1.1)))
    y = Scale.around(influence.residual[drawn], "deviance residual", 0.1)
    note = "Larger circles have a larger Cook's distance."
    return XYChart("Residual against leverage", x, y, marks, class_legend(problem, (0, 1)), note)


def _lambda_scale(lambdas: Vector) -> Scale:
    return replace(Scale.around(np.log(lambdas), "penalty λ", 0), kind="log")


def _lambda_marks(x: Scale, current: float, validation: PathValidation | None) -> list[Mark]:
    chosen = (validation.best, validation.one_standard_error) if validation else ()
    marks: list[Mark] = [Rule(math.log(validation.lambdas[n])) for n in chosen if validation]
    return [
        *marks,
        Rule(min(max(math.log(current or 1e-300), x.low), x.high), colour=ACCENT, handle=True),
    ]


def path_chart(
    title: str,
    lambdas: Vector,
    slopes: Matrix,
    names: Sequence[str],
    current: float,
    validation: PathValidation | None,
) -> XYChart:
    """Each of `slopes`, (lambdas, terms), against λ. The largest are coloured and named."""
    x, at = _lambda_scale(lambdas), np.log(lambdas)
    order = np.argsort(-np.abs(slopes).mean(axis=0), kind="stable")[:_MAX_PATHS].tolist()
    colours = {term: Colour("series", n) for n, term in enumerate(order[:_NAMED_PATHS])}

    def describe(term: int, n: int) -> str:
        return f"{names[term]}\n{slopes[n, term]:.3g} at λ = {lambdas[n]:.3g}"

    marks: list[Mark] = [
        Line(
            at,
            slopes[:, term],
            colours.get(term, MUTED.faded(0.45)),
            2 if term in colours else 1,
            describe=partial(describe, term),
        )
        for term in reversed(order)
    ]
    y = Scale.around([0, *slopes.ravel()], "log-odds per SD")
    legend = [(names[term], colour) for term, colour in colours.items()]
    legend += (
        [(f"{len(names) - len(colours):,} more", MUTED.faded(0.45))]
        if len(names) > len(colours)
        else []
    )
    return XYChart(
        title, x, y, [*marks, *_lambda_marks(x, current, validation)], legend, y_labels="−0.000"
    )


def path_validation_chart(validation: PathValidation, current: float) -> XYChart:
    """The cross-validated log loss against λ, with the best and the one-standard-error λ marked."""
    lambdas, loss, error = validation
    x, band = _lambda_scale(lambdas), loss + np.outer([-1, 1], error)
    # An overfitted end can be so high that the minimum would not show.
    y = Scale.around(np.minimum(band, 1.5 * loss[0]), "log loss", 0.08)

    def describe(n: int) -> str:
        return f"λ = {lambdas[n]:.3g}\nlog loss {loss[n]:.4f} ± {error[n]:.4f}"

    marks: list[Mark] = [
        Line(
            np.log(lambdas),
            np.where(loss <= y.high, loss, np.nan),
            ACCENT,
            band=np.where(loss <= y.high, band, np.nan),
            describe=describe,
        ),
        *_lambda_marks(x, current, validation),
    ]
    for name, n, sides in (
        ("best", validation.best, (-1, 1)),
        ("one standard error", validation.one_standard_error, (1, -1)),
    ):
        at = np.log(lambdas[[n]])
        marks.append(Points(at, loss[[n]], ACCENT, 4.5))
        marks.append(
            Label(
                at[0],
                y.high,
                f"{name}: λ = {short_number(float(f'{lambdas[n]:.3g}'))}",
                TEXT,
                sides,
                (0.3, 1.4, 2.5),
            )
        )
    title = "Cross-validated log loss, ± 1 standard error"
    note = "" if (loss <= y.high).all() else "Higher losses are not drawn."
    return XYChart(title, x, y, marks, note=note, y_labels="−0.000")
