"""Tables as CSV, in which no text of the user's can be taken for a formula."""

from typing import BinaryIO

import numpy as np
import polars as pl

from logreg_core.analysis.equation import Equation
from logreg_core.analysis.wording import FORMULA_START, PLAIN_FIGURE, escape_formula, model_names
from logreg_core.fitted import Fit
from logreg_core.training.snapshot import Snapshot

_ROWS_AT_ONCE = 20_000


def write_csv(sheet: pl.DataFrame, file: BinaryIO) -> None:
    texts = pl.col(pl.String)
    is_formula = texts.str.contains(FORMULA_START) & ~texts.str.contains(PLAIN_FIGURE)
    safe = sheet.with_columns(pl.when(is_formula).then("'" + texts).otherwise(texts).name.keep())
    names = distinct([escape_formula(name) for name in sheet.columns])
    safe = safe.fill_nan(None).rename(dict(zip(sheet.columns, names, strict=True)))
    # Left to write by itself, Polars would not say which kind of OSError it met.
    for n, part in enumerate(safe.iter_slices(_ROWS_AT_ONCE)):
        file.write(part.write_csv(include_header=n == 0).encode())


def distinct(names: list[str]) -> list[str]:
    """A later column gives way to an earlier one of the same name."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += " (2)"
        taken[name] = None
    return list(taken)


def history_sheet(run: Snapshot) -> pl.DataFrame:
    return pl.concat(
        pl.DataFrame(
            {
                "model": [name] * len(curve.steps),
                "step": curve.steps.astype(int),
                "cost": curve.cost,
                "test cost": curve.test_cost,
                "lowest cost since the row above": curve.lowest,
                "highest cost since the row above": curve.highest,
            }
        )
        for name, curve in zip(model_names(run.problem), run.curves, strict=True)
    )


def coefficients_sheet(fit: Fit) -> pl.DataFrame:
    """The run's own weights, and beside them the optimum's statistics where it has some."""
    sheets, unknown = [], np.full(len(fit.terms), np.nan)
    shown = fit.comparable_model
    centred = Equation(shown).weights
    for score, model in enumerate(fit.models):
        own = [each for each in model.statistics.contrasts if each.positive == model.positive]
        best = own[0] if own else None
        odds = best.odds_ratios if best else [unknown] * 3
        columns = {
            "class": [model.positive] * len(fit.terms),
            "term": fit.terms,
            "coefficient": shown.coefficients[score],
            "theta as trained": model.theta,
            "optimum against": [best.against if best else None] * len(fit.terms),
            "optimum coefficient": best.coefficients if best else unknown,
            "standard error": best.standard_errors if best else unknown,
            "z": best.z if best else unknown,
            "p": best.p if best else unknown,
            **dict(zip(("odds ratio", "95% low", "95% high"), odds, strict=True)),
        }
        if shown.centring.origins:  # a spreadsheet's 15 digits may be too few for the raw ones
            columns["centred term"] = shown.centring.term_names
            columns["centred coefficient"] = centred[score]
        sheets.append(pl.DataFrame(columns, schema_overrides={"optimum against": pl.String}))
    return pl.concat(sheets)
