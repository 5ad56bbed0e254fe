"""A prediction for every row, in the rows' own order. One that has none says why."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from logreg_core.analysis.model import Model
from logreg_core.analysis.new_rows import recoded
from logreg_core.arrays import Mask, Vector
from logreg_core.data.coding import filled
from logreg_core.data.problem import Problem
from logreg_core.data.reading.new_file import NewFile, read_for_model
from logreg_core.data.source import Pasted, Reading
from logreg_core.data.table import Column, Table
from logreg_core.export.sheets import distinct
from logreg_core.messages import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class Predictions:
    sheet: pl.DataFrame
    notes: list[str]  # on the rows that have no prediction, or a value filled in


def of_loaded_rows(model: Model) -> Predictions:
    problem = model.problem
    table, places = problem.table, problem.places
    part = np.where(places < 0, 2, places >= problem.train.rows)
    names = [c for n, c in enumerate(table.columns) if c.left_out and n != problem.task.target]
    beside = [
        *map(_as_texts, (*names, problem.classes.column)),
        pl.Series("used for", ["training", "test", "nothing"]).gather(part),
    ]
    values = {feature: table.columns[feature].values for feature in problem.inputs}
    return _predicted(model, values, {}, beside, [])


def of_new_file(
    model: Model,
    source: Path | Pasted,
    reading: Reading,
    report: Callable[[float], None] = lambda _: None,
) -> Predictions:
    known = [model.problem.table.columns[feature] for feature in model.problem.inputs]
    return _of_new_rows(model, read_for_model(source, reading, known, report))


def of_table(model: Model, table: Table) -> Predictions:
    inputs = [table.columns[table.find(name)] for name in model.problem.input_names]
    others = [_as_texts(column) for column in table.columns if column not in inputs]
    return _of_new_rows(model, NewFile(inputs, others, []))


def _of_new_rows(model: Model, found: NewFile) -> Predictions:
    problem, values, unseen = model.problem, {}, {}
    for feature, new in zip(problem.inputs, found.inputs, strict=True):
        old = problem.table.columns[feature]
        values[feature], is_unseen = recoded(problem, feature, new)
        if is_unseen.any():
            example = quoted(new.text_of(new.values[is_unseen.argmax()]), 30)
            found.notes.append(
                f"{quoted(old.name)} has a category not seen in training: {example}."
            )
            unseen[f"unseen category in {old.name}"] = is_unseen
    return _predicted(model, values, unseen, found.others, found.notes)


def _predicted(
    model: Model,
    inputs: Mapping[int, Vector],
    unseen: Mapping[str, Mask],
    beside: list[pl.Series],
    notes: list[str],
) -> Predictions:
    problem, rows = model.problem, len(next(iter(inputs.values())))
    values, gaps = _completed(problem, inputs)
    scores = model.scores_of_new_rows(values)
    with np.errstate(all="ignore"):
        chances = model.probabilities(scores)
    faults = {
        **unseen,
        **({} if problem.fills else {f"no value for {n}": at for n, at in gaps.items()}),
    }
    is_faulty = np.logical_or.reduce([np.zeros(rows, bool), *faults.values()])
    faults["values too large to score"] = ~np.isfinite(scores).all(axis=0) & ~is_faulty
    is_faulty |= faults["values too large to score"]
    remarks = faults | {
        f"filled in {n}": at & ~is_faulty for n, at in gaps.items() if problem.fills
    }
    remarks = {remark: at for remark, at in remarks.items() if at.any()}

    names, unscored = problem.classes.names, np.flatnonzero(is_faulty)
    chances[:, unscored] = np.nan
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
        pl.Series("predicted", names).gather(model.labels(scores)).scatter(unscored, None),
        *(pl.Series(f"P({name})", each) for name, each in zip(names, chances, strict=True)),
        note.alias("note"),
    ]
    titles = distinct([each.name for each in (*ours, *beside)])
    named = [each.alias(title) for each, title in zip((*ours, *beside), titles, strict=True)]
    notes = notes + [
        f"{remark[0].upper()}{remark[1:]}: {_rows_named(at)}." for remark, at in remarks.items()
    ]
    if len(unscored):
        notes.insert(0, f"{counted(len(unscored), 'row')} of {rows:,} got no prediction.")
    return Predictions(pl.DataFrame([named[0], *named[len(ours) :], *named[1 : len(ours)]]), notes)


def _completed(
    problem: Problem, inputs: Mapping[int, Vector]
) -> tuple[dict[int, Vector], dict[str, Mask]]:
    """The model's features, filled in where it fills, and where each had a gap."""
    values, gaps = dict(inputs), {}
    for feature in problem.task.features:
        column = problem.table.columns[feature]
        own = column.formula.of(inputs) if column.formula else inputs[feature]
        gaps[column.name] = np.isnan(own)
        values[feature] = filled(own, problem.fills.get(feature))
    return values, gaps


def _rows_named(at: Mask) -> str:
    rows = np.flatnonzero(at) + 1
    named = [f"{row:,}" for row in rows[:5]] + [f"{len(rows) - 5:,} more"] * (len(rows) > 5)
    return f"row{'s' * (len(rows) > 1)} {listed(named)}"


def _as_texts(column: Column) -> pl.Series:
    values = pl.Series(column.name, column.values, nan_to_null=True)
    if column.kind == "number":
        return values.cast(pl.String).str.strip_suffix(".0")
    return pl.Series(column.name, column.levels[:], pl.String).gather(values.cast(pl.UInt32))
