"""The tables and setups of a saved file."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logreg_core.data.building import build_problem
from logreg_core.data.coding import Preprocessing
from logreg_core.data.factors import Factor
from logreg_core.data.formulas import OPERATIONS, Formula
from logreg_core.data.limits import MAX_TERMS
from logreg_core.data.problem import Problem
from logreg_core.data.table import Column, SplitKey, Table
from logreg_core.data.task import Task, class_column
from logreg_core.data.terms import Term, Terms
from logreg_core.live.setup import Setup
from logreg_core.saved.checking import count, item_at, number, of_type, require, text
from logreg_core.settings import Settings

Json = dict[str, Any]
Arrays = Callable[[Any, type, int | None], NDArray[Any]]  # by its number, type and dimensions


class DataReader:
    def __init__(self, index: Json, array: Arrays) -> None:
        self._array = array
        self.settings = [Settings(**each) for each in index["settings"]]
        self._columns: list[Column] = []
        for each in index["columns"]:
            self._columns.append(self._column(each))
        self._tables = [self._table(each) for each in index["tables"]]

    def setup(self, saved: Json) -> Setup:
        table, axes, start = item_at(self._tables, saved["table"]), saved["axes"], saved["start"]
        task = _task(saved["task"], table)
        if axes is not None:
            x, y = (n if n is None else count(n, len(table.columns)) for n in axes)
            require(x is not None and x != y and task.target not in (x, y))
            axes = x, y
        settings, on_pair = (
            item_at(self.settings, saved["settings"]),
            of_type(bool, saved["on_pair"]),
        )
        start = None if start is None else self._array(start, float, 2)
        return Setup(table, task, settings, axes, on_pair, start)

    def _column(self, saved: Json) -> Column:
        values, levels = self._array(saved["values"], float, 1), tuple(map(text, saved["levels"]))
        kind, formula, extent, written = (
            saved[n] for n in ("kind", "formula", "extent", "as_written")
        )
        require(kind in ("number", "category", "text") and not np.isinf(values).any())
        if kind != "number":
            require(np.isin(values[~np.isnan(values)], np.arange(len(levels))).all())
        if formula is not None:
            operation, sources, constant = (
                formula[n] for n in ("operation", "sources", "constant")
            )
            constant = constant and (count(constant[0], 2), number(constant[1]))
            formula = Formula(operation, tuple(map(count, sources)), constant or None)
            operands = len(formula.sources) + bool(constant)
            require(sources and OPERATIONS[operation][0].count("{}") == operands)
        as_written = None if written is None else item_at(self._columns, written)
        require(as_written is None or len(as_written.values) == len(values))
        name, unit, left_out = (text(saved[each]) for each in ("name", "unit", "left_out"))
        extent = extent and (number(extent[0]), number(extent[1]))
        require(as_written is None or as_written.kind != "number")
        return Column(
            *(name, kind, values, levels, unit, left_out, formula, as_written, extent),
            missing_codes={number(code): count(rows) for code, rows in saved["missing_codes"]},
            replacements={text(old): number(new) for old, new in saved["replacements"].items()},
            is_confirmed=of_type(bool, saved["is_confirmed"]),
        )

    def _table(self, saved: Json) -> Table:
        columns = tuple(item_at(self._columns, n) for n in saved["columns"])
        splits = {}
        for each in saved["splits"]:
            key = SplitKey(
                target=each["target"],
                classes=each["classes"] and tuple(each["classes"]),
                positive=each["positive"],
                cut=each["cut"],
                seed=each["seed"],
                test_share=each["test_share"],
                split=each["split"],
            )
            splits[key] = self._array(each["is_test"], bool, 1)
        require(len({len(each) for each in (*splits.values(), *(c.values for c in columns))}) == 1)
        target, pair, width = saved["target"], saved["first_pair"], len(columns)
        for column in columns:
            require(column.formula is None or column.kind == "number")
            for source in column.formula.sources if column.formula else ():
                require(item_at(columns, source).kind == "number" and not columns[source].formula)
        return Table(
            name=text(saved["name"]),
            columns=columns,
            target=None if target is None else count(target, width),
            first_pair=pair and (count(pair[0], width), count(pair[1], width)),
            fixed_splits=splits,
            is_edited=of_type(bool, saved["is_edited"]),
            is_canvas=of_type(bool, saved["is_canvas"]),
            file_name=text(saved["file_name"]),
            file_width=count(saved["file_width"]),
        )


def problem_from(saved: Json, setup: Setup) -> Problem:
    """With the scaling that it was trained with, which after an edit is not the rows' own."""
    features = setup.trained_task.features
    factors = [
        Factor(
            text(each["name"]),
            features[features.index(each["feature"])],
            None if each["level"] is None else count(each["level"]),
            *(number(each[name]) for name in ("mean", "centre", "spread")),
        )
        for each in saved["factors"]
    ]
    columns = setup.table.columns
    for factor in factors:
        column = columns[factor.feature]
        require(factor.level in ([None] if column.kind == "number" else range(len(column.levels))))
    terms = [Term(((factor, 1),)) for factor in factors]
    for each in saved["products"]:
        powers = tuple((item_at(factors, n), count(power, 7)) for n, power in each["powers"])
        require(1 < sum(power for _, power in powers) <= setup.settings.degree)
        terms.append(Term(powers, number(each["centre"]), number(each["spread"])))
    require(
        len(terms) < MAX_TERMS
        and all(each.spread > 0 for group in (factors, terms) for each in group)
    )
    preprocessing = Preprocessing(
        Terms(terms), {count(n): number(value) for n, value in saved["fills"]}
    )
    for feature, fill in preprocessing.fills.items():
        require(columns[feature].kind == "number" or fill in range(len(columns[feature].levels)))
    keep_unseen = of_type(bool, saved["keep_unseen"])
    problem = build_problem(
        setup.table,
        setup.trained_task,
        setup.settings,
        preprocessing=preprocessing,
        keep_unseen=keep_unseen,
    )
    require(problem.can_train and len(problem.terms.to_own_units))
    return problem


def _task(saved: Json, table: Table) -> Task:
    width, kept, positive, cut = (
        len(table.columns),
        saved["classes"],
        saved["positive"],
        saved["cut"],
    )
    target, cut = count(saved["target"], width), None if cut is None else number(cut)
    levels = len(class_column(table, target, cut).levels)
    return Task(
        target=target,
        features=tuple(count(n, width) for n in saved["features"]),
        classes=None if kept is None else tuple(count(n, levels) for n in kept),
        positive=None if positive is None else count(positive, levels),
        cut=cut,
        references=tuple(
            (count(n, width), count(level, len(table.columns[n].levels)))
            for n, level in saved["references"]
        ),
        drop_repeats=of_type(bool, saved["drop_repeats"]),
    )
