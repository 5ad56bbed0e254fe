"""Predictions, coefficients and costs as CSV, in which no text can be taken for a formula."""

import codecs
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.labels import is_number, label_key
from logreg_core.data.preprocessing import filled
from logreg_core.data.problem import Problem
from logreg_core.data.readers.declared import as_texts
from logreg_core.data.readers.new_file import NewFile, read_for_model
from logreg_core.data.source import MAX_CASES, Pasted, ReadOptions
from logreg_core.data.table import Column, Table, find_column
from logreg_core.data.task import REST
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import (
    FORMULA_START,
    SIGNED_NUMBER,
    counted,
    escape_formula,
    listed,
    numbered,
    quoted,
)
from logreg_core.model.equation import Equation
from logreg_core.model.fit import Fit
from logreg_core.model.metrics import ScoredRows
from logreg_core.model.prediction import Model, encode_like_training
from logreg_core.training.snapshot import Snapshot

_ROWS_AT_ONCE = 20_000


def write_csv(sheet: pl.DataFrame, file: BinaryIO, bom: bool = True) -> None:
    """Write a frame as CSV, escaping any text that a spreadsheet would take for a formula.

    With `bom`, non-ASCII text gets a byte order mark, without which Excel does not read UTF-8.
    """
    texts = pl.col(pl.String)
    is_formula = texts.str.contains(FORMULA_START) & ~texts.str.contains(SIGNED_NUMBER)
    safe = sheet.with_columns(pl.when(is_formula).then("'" + texts).otherwise(texts).name.keep())
    names = distinct([escape_formula(name) for name in sheet.columns])
    safe = safe.fill_nan(None).rename(dict(zip(sheet.columns, names, strict=True)))
    beyond_ascii = safe.select(texts.str.contains(r"[^\x00-\x7f]").any())
    if bom and (not "".join(names).isascii() or any(each.item() for each in beyond_ascii)):
        file.write(codecs.BOM_UTF8)
    # Left to write by itself, Polars would not say which kind of OSError it met.
    for n, part in enumerate(safe.iter_slices(_ROWS_AT_ONCE)):
        file.write(part.write_csv(include_header=n == 0).encode())


def distinct(names: list[str]) -> list[str]:
    """The names, with " (2)" added to each that repeats an earlier one."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += " (2)"
        taken[name] = None
    return list(taken)


def history_sheet(run: Snapshot) -> pl.DataFrame:
    """The cost curve of each model, with one row for each recorded step."""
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
        for name, curve in zip(run.problem.model_names, run.curves, strict=True)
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


@dataclass(frozen=True, eq=False)
class Predictions:
    """A table of predicted classes and probabilities, and notes on it."""

    sheet: pl.DataFrame
    notes: list[str]  # on the rows that have no prediction, or a value filled in
    extras: list[pl.Series]  # columns that are written only on request
    submission: list[str]  # the names of the likeliest identifier, and of the prediction
    n_missing: int  # rows with no prediction for want of a value
    scored: ScoredRows | None = None  # the rows that have both a prediction and a known class

    @property
    def column_names(self) -> list[str]:
        """The names that `chosen` takes."""
        return list(self._columns)

    @property
    def _columns(self) -> dict[str, pl.Series]:
        return {each.name: each for each in (*self.sheet, *self.extras)}

    def chosen(self, wanted: Sequence[str]) -> pl.DataFrame:
        """The sheet with only these columns. "NEW=OLD" gives one a new name."""
        names, columns = self.column_names, list(self._columns.values())
        folded, found = [each.casefold() for each in names], []
        for text in wanted:
            new, _, old = ("", "", text) if text.casefold() in folded else text.partition("=")
            column = columns[find_column(names, old or text)]
            found.append(column.alias(new.strip() if old and new else column.name))
        if not found or len({each.name for each in found}) < len(found):
            raise InputError("Choose at least one column, and each name only once.")
        return pl.DataFrame(found)


def predict_loaded_rows(model: Model) -> Predictions:
    """Predictions for every row of the model's own table."""
    problem = model.problem
    table, places = problem.table, problem.positions
    part = np.where(places < 0, 2, places >= problem.train.n_rows)
    tested = problem.table_rows[problem.train.n_rows :]
    part[tested[part[tested] == 0]] = 3  # with counts, a row's cases can be divided
    names = [c for n, c in enumerate(table.columns) if c.left_out and n != problem.task.target]
    beside = [
        *map(_as_texts, (*names, problem.classes.column)),
        pl.Series("used for", ["training", "test", "nothing", "training and test"]).gather(part),
    ]
    values = {feature: table.columns[feature].values for feature in problem.inputs}
    unseen = {}
    for feature, levels in problem.training_levels.items():
        is_known = np.isin(values[feature], levels) | np.isnan(values[feature])
        unseen[_unseen_in(table.columns[feature])] = ~is_known & (places < 0)
    found = _predicted(model, values, unseen, beside, [])
    in_file = (pl.col("row") - 1) // (1 if table.is_edited else table.rows_per_group) + 1
    return replace(found, sheet=found.sheet.with_columns(in_file))


def predict_file(
    model: Model,
    source: Path | Pasted,
    read_options: ReadOptions,
    on_progress: ProgressCallback = lambda _: None,
) -> Predictions:
    """Predictions for every row of another file."""
    problem = model.problem
    found = read_for_model(
        source, read_options, problem.table, problem.inputs, problem.task.target, on_progress
    )
    return _of_new_rows(model, found)


def predict_table(model: Model, table: Table) -> Predictions:
    """Predictions for every row of another table, whose columns are matched by name."""
    inputs = [table.columns[table.find(name)] for name in model.problem.input_names]
    others = [_as_texts(column) for column in table.columns if column not in inputs]
    return _of_new_rows(model, NewFile(inputs, others, []))


def _of_new_rows(model: Model, found: NewFile) -> Predictions:
    problem, values, faults, far = model.problem, {}, dict(found.faults), {}
    is_data = ~_any_of(faults.values(), len(found.inputs[0].values))
    for feature, new in zip(problem.inputs, found.inputs, strict=True):
        old = problem.table.columns[feature]
        values[feature], is_unseen = encode_like_training(problem, feature, new)
        if old.kind == "number":
            far[f"far outside the training range of {old.name}"] = _is_far(problem, feature, new)
        elif (is_unseen := is_unseen & is_data).any():
            _check_coding(old, new, is_unseen, is_data)
            example = quoted(new.text_of(new.values[is_unseen.argmax()]), 30)
            found.notes.append(
                f"{quoted(old.name)} has a category not seen in training: {example}."
            )
            faults[_unseen_in(old)] = is_unseen
    predictions = _predicted(model, values, faults, found.others, found.notes, far)
    inputs = [_as_texts(each) for each in found.inputs if each.name not in predictions.column_names]
    return replace(predictions, extras=[*inputs, *predictions.extras])


def _series_like(column: Column, others: list[pl.Series]) -> pl.Series | None:
    """The column of a new file that has the name of one in the training file."""
    names = {column.name.casefold(), column.original_name.casefold() or None}
    return next((each for each in others if each.name.casefold() in names), None)


def _looked_up(texts: pl.Series, value_of: Callable[[str], float | None]) -> Vector:
    texts = texts.cast(pl.String)
    values = {text: value_of(text) for text in texts.drop_nulls().unique()}
    return texts.replace_strict(values, default=None, return_dtype=pl.Float64).to_numpy()


def _numbers_like(column: Column, others: list[pl.Series]) -> Vector | None:
    """A new file's values for a number column of the training file, or None if it lacks it."""
    if (texts := _series_like(column, others)) is None:
        return None
    values = _looked_up(texts, lambda text: float(label_key(text)) if is_number(text) else None)
    return np.where(np.isin(values, list(column.missing_codes)), np.nan, values)


def _known_levels(problem: Problem, others: list[pl.Series]) -> Vector | None:
    """Each new row's level of the class column, or None if its file lacks that column."""
    own, column = problem.table.columns[problem.task.target], problem.classes.column
    if problem.task.cut is not None:
        values = _numbers_like(own, others)
        return values if values is None else np.heaviside(values - problem.task.cut, 1)
    if (texts := _series_like(own, others)) is None:
        return None
    exact = {
        name: n for names in (column.levels, column.original_levels) for n, name in enumerate(names)
    }
    alike = {label_key(name): level for name, level in exact.items()}
    return _looked_up(texts, lambda text: exact.get(text, alike.get(label_key(text))))


def _known_classes(
    model: Model, others: list[pl.Series], scores: Matrix, is_scored: Mask
) -> ScoredRows | None:
    """The scored rows of a file that has the class column or its counts, with their true labels."""
    problem, classes, table = model.problem, model.problem.classes, model.problem.table
    count_column = table.count_column
    cases = None if count_column is None else _numbers_like(table.columns[count_column], others)
    if table.counts and table.counts.is_stacked:
        successes = _numbers_like(table.columns[table.counts.columns[0]], others)
        if successes is None or cases is None:
            return None
        failures = cases - successes if table.counts.kind == "trials" else cases
        is_scored = np.tile(is_scored & (successes >= 0) & (failures >= 0), 2)
        levels, cases = np.repeat([1.0, 0.0], len(cases)), np.concatenate((successes, failures))
        scores = np.tile(scores, 2)
    elif (found := _known_levels(problem, others)) is None:
        return None
    else:
        levels = found
    is_known = is_scored & np.isin(levels, classes.kept)
    if cases is not None:
        is_known &= (cases >= 1) & (cases <= MAX_CASES) & (cases == cases.round())
    if not is_known.any():
        return None
    labels = np.select([levels == level for level in classes.levels], range(len(classes.levels)), 0)
    scored = ScoredRows.of_problem(problem, scores[:, is_known], labels[is_known].astype(np.int8))
    return replace(scored, counts=None if cases is None else cases[is_known].astype(np.int64))


def _check_coding(old: Column, new: Column, is_unseen: Mask, is_data: Mask) -> None:
    """Refuse a category in another coding than the training file's, as TRUE and FALSE for yes."""
    unseen, known_rows = np.unique(new.values[is_unseen]), is_data & ~is_unseen
    if len(unseen) > 1 and np.count_nonzero(new.values[known_rows] >= 0) < is_unseen.sum() / 20:
        here = listed((quoted(new.text_of(each), 30) for each in unseen[:100]), 3)
        known = listed((quoted(level, 30) for level in old.levels[:100]), 3)
        raise InputError(
            f"{quoted(old.name)} holds {here}, but the model was trained on {known}. "
            "Write it as the training file does."
        )


def _unseen_in(column: Column) -> str:
    return f"unseen category in {column.name}"


def _is_far(problem: Problem, feature: int, new: Column) -> Mask:
    """True for values further outside the training range than that range is wide."""
    training = problem.table.columns[feature].values[problem.table_rows[: problem.train.n_rows]]
    low, high = np.fmin.reduce(training), np.fmax.reduce(training)
    is_far: Mask = (new.values < 2 * low - high) | (new.values > 2 * high - low)
    return is_far


def _any_of(masks: Iterable[Mask], rows: int) -> Mask:
    found: Mask = np.logical_or.reduce([np.zeros(rows, bool), *masks])
    return found


def _predicted(
    model: Model,
    inputs: Mapping[int, Vector],
    known_faults: Mapping[str, Mask],
    beside: list[pl.Series],
    notes: list[str],
    warnings: Mapping[str, Mask] | None = None,
) -> Predictions:
    """Faults and warnings are a reason with its rows. A row with a fault gets no prediction."""
    problem, rows = model.problem, len(next(iter(inputs.values())))
    values, gaps = _completed(problem, inputs)
    scores = model.scores_of_new_rows(values)
    with np.errstate(all="ignore"):
        probabilities = model.probabilities(scores)
    faults, is_faulty = dict(known_faults), _any_of(known_faults.values(), rows)
    if not problem.fills:
        faults |= {f"no value for {name}": at & ~is_faulty for name, at in gaps.items()}
        is_faulty = _any_of(faults.values(), rows)
    faults["values too large to score"] = ~np.isfinite(scores).all(axis=0) & ~is_faulty
    is_faulty |= faults["values too large to score"]
    remarks = faults | {
        f"filled in {n}": at & ~is_faulty for n, at in gaps.items() if problem.fills
    }
    remarks |= {warning: at & ~is_faulty for warning, at in (warnings or {}).items()}
    remarks = {remark: at for remark, at in remarks.items() if at.any()}

    names, unscored = problem.classes.names, np.flatnonzero(is_faulty)
    probabilities[:, unscored] = np.nan
    said = [pl.when(pl.Series(at)).then(pl.lit(remark)) for remark, at in remarks.items()]
    note = (
        pl.select(
            pl.concat_str(said, separator="; ", ignore_nulls=True).replace("", None)
        ).to_series()
        if said
        else pl.repeat(None, rows, dtype=pl.String, eager=True)
    )
    ours = [
        pl.Series("row", np.arange(1, rows + 1)),
        pl.Series("predicted", names).gather(model.predict(scores)).scatter(unscored, None),
        *(pl.Series(f"P({name})", each) for name, each in zip(names, probabilities, strict=True)),
        note.alias("note"),
    ]
    titles = distinct([each.name for each in (*ours, *beside)])
    named = [each.alias(title) for each, title in zip((*ours, *beside), titles, strict=True)]
    notes = notes + [
        f"{remark[0].upper()}{remark[1:]}: {numbered('row', np.flatnonzero(at) + 1)}."
        for remark, at in remarks.items()
    ]
    if len(unscored):
        notes.insert(0, f"{counted(len(unscored), 'row')} of {rows:,} got no prediction.")
    sheet = pl.DataFrame([named[0], *named[len(ours) :], *named[1 : len(ours)]])
    own = _as_in_training_file(model, scores).scatter(unscored, None)
    # A template for a submission has the class column with nothing in it, to be filled in.
    taken = (each.name.casefold() for each in named if each.null_count() < rows)
    extras = [] if own.name.casefold() in taken else [own]
    n_missing = 0 if problem.fills else int(_any_of(gaps.values(), rows).sum())
    others = (
        each for each in named[len(ours) :][:3] if each.name.casefold() != own.name.casefold()
    )
    identifier = next((each.name for each in others if each.n_unique() == rows), "row")
    submission = [identifier, own.name if extras else "predicted"]
    scored = _known_classes(model, beside, scores, ~is_faulty)
    return Predictions(sheet, notes, extras, submission, n_missing, scored)


def _as_in_training_file(model: Model, scores: Matrix) -> pl.Series:
    """The predictions under the class column's own name and spelling, as a competition wants."""
    classes = model.problem.classes
    column = classes.column
    written = [
        name if level == REST else (column.original_levels or column.levels)[level]
        for name, level in zip(classes.names, classes.levels, strict=True)
    ]
    return pl.Series(column.original_name or column.name, written).gather(model.predict(scores))


def _completed(
    problem: Problem, inputs: Mapping[int, Vector]
) -> tuple[dict[int, Vector], dict[str, Mask]]:
    """The model's features, filled in where it fills, and where each had a gap."""
    values, gaps = dict(inputs), {}
    for feature in problem.task.features:
        column = problem.table.columns[feature]
        own = column.formula.evaluate(inputs) if column.formula else inputs[feature]
        gaps[column.name] = np.isnan(own)
        values[feature] = filled(own, problem.fills.get(feature))
    return values, gaps


def _as_texts(column: Column) -> pl.Series:
    values = pl.Series(column.name, column.values, nan_to_null=True)
    if column.kind == "number":
        return as_texts(values)
    return pl.Series(column.name, column.levels[:], pl.String).gather(values.cast(pl.UInt32))
