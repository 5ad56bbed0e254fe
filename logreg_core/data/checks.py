"""The checks that run on every table and task, for the window, the commands and Python alike.

A check has one of three outcomes. Where the data has several readings that give different answers,
it is a question, and nothing is fitted until that is answered. Where the data looks suspect, it is
a warning. Where there is one sensible reading, that is taken, and a note offers the way back.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, get_args

import numpy as np

from logreg_core.arrays import Indices
from logreg_core.data.cases import roles_of, stacked, with_counts
from logreg_core.data.counts import FoundCounts, find_counts
from logreg_core.data.labels import is_number
from logreg_core.data.leakage import count_heavy_repeats, find_leaks
from logreg_core.data.missing_codes import suspected_code
from logreg_core.data.pixels import pixel_columns
from logreg_core.data.readers.spellings import CENSORED, LEADING_ZERO
from logreg_core.data.roles import IDENTIFIER
from logreg_core.data.source import MAX_CLASSES
from logreg_core.data.table import Column, Counts, Table, usable_columns
from logreg_core.data.target import (
    class_candidates,
    describe_class_counts,
    guess_target,
    level_counts,
    stray_classes,
)
from logreg_core.data.task import Classes, Task, classes_and_labels, task_from_names
from logreg_core.errors import InputError
from logreg_core.formatting import counted, listed, quoted, shell_quoted, short_number

Outcome = Literal["question", "warning", "note"]

_MAX_CATEGORY_VALUES = 6
_MAX_REMEDIES = 4
_MAX_OF_A_KIND = 5
_MAX_CANDIDATES, _MAX_NAMED = 6, 40


@dataclass(frozen=True)
class DataRemedy:
    """A change that answers a check: to how the table is read, to the task, or to both."""

    label: str
    option: str  # as typed on the command line; empty for the default
    read_options: Mapping[str, Any] = field(default_factory=dict)  # fields of `ReadOptions`
    task: Mapping[str, Any] = field(default_factory=dict)  # fields of `Task`


@dataclass(frozen=True)
class Check:
    """One finding about the data: its kind, its columns, a sentence and its remedies."""

    kind: str
    outcome: Outcome
    columns: tuple[str, ...]
    sentence: str
    remedies: tuple[DataRemedy, ...] = ()

    @property
    def message(self) -> str:
        """The sentence, followed by each remedy with its command-line option."""
        ways = [
            f"{r.option} to {r.label[0].lower()}{r.label[1:]}" for r in self.remedies if r.option
        ]
        return f"{self.sentence} Use {listed(ways, last='or')}." if ways else self.sentence


class Question(InputError):
    """The table cannot be fitted until the user has answered a check."""

    def __init__(self, check: Check, table: Table) -> None:
        super().__init__(check.message)
        self.check, self.table = check, table

    def __reduce__(self) -> tuple[type[InputError], tuple[str]]:
        return InputError, (str(self),)  # another process gets the message without the table


def run_checks(table: Table, task: Task | None) -> tuple[Check, ...]:
    """Every finding, most pressing first. With no task, those that need no class column."""
    target = table.target if task is None else task.target
    features = (
        table.usable_features(-1 if target is None else target) if task is None else task.features
    )
    pixels = pixel_columns(table)  # which are never codes, categories or leaks
    in_use = dict.fromkeys(n for f in features for n in table.sources_of(f) if n not in pixels)
    columns = [table.columns[n] for n in (*in_use, *([] if target is None else [target]))]
    found = list(_questions(table, target))[:1]
    found += _counts_in_use(table)
    # These checks count rows, which with counts are not cases.
    if task is not None and not (table.is_canvas or table.is_generated or table.counts):
        classes, labels = classes_and_labels(table, task)
        found += _leaks(table, task, classes, labels)
        found += _repeated_rows(table, task, labels)
        found += _stray_classes(classes)
        found += list(_rare_references(table, task))[:_MAX_OF_A_KIND]
    codes = {code for column in table.columns for code in column.missing_codes}
    suspected = partial(_suspected_code, sorted(codes))
    for check in (_censored_values, suspected, _missing_codes, _leading_zeros):
        found += [each for column in columns for each in check(column)][:_MAX_OF_A_KIND]
    found += _na_labels(table, columns)
    found += _few_whole_values([table.columns[n] for n in in_use if n in features])
    return tuple(sorted(found, key=lambda check: get_args(Outcome).index(check.outcome)))


def table_checks(table: Table) -> tuple[Check, ...]:
    """The findings for a table with its default class column and features."""
    table = stacked(with_unmistakable_counts(table))
    can_be_fitted = table.target is not None and (table.columns[table.target].n_distinct or 0) > 1
    return run_checks(table, task_from_names(table) if can_be_fitted else None)


def ask_first(table: Table, features: Iterable[int] = (), is_cut: bool = False) -> Table:
    """Return the table ready to fit, with its class column and counts, or raise its `Question`.

    `features` were chosen by name, so they are not counts. With `is_cut`, nor is the class column.
    """
    named = {*features}
    if table.target is None and named:
        table = replace(table, target=guess_target(table, named))
    ready = stacked(with_unmistakable_counts(table, {*named, table.target} if is_cut else named))
    for check in _questions(ready, ready.target):
        if check.kind != "counts" or ready.find(check.columns[-1]) not in named:
            raise Question(check, ready)
    return ready


def with_unmistakable_counts(table: Table, others: Collection[int | None] = ()) -> Table:
    """The table with its counts marked, if they can be nothing else. `others` are not counts."""
    found = _possible_counts(table, table.target)
    is_clear = found and found.is_unmistakable and set(found.columns).isdisjoint(others)
    if found and is_clear and (found.kind == "cases" or table.target in (None, found.columns[0])):
        table = with_counts(table, Counts(found.kind, found.columns))
    if table.target is None and table.count_column is not None:
        # Grouping leaves a number, such as a dose, with as few values as a class has.
        columns = {n: table.columns[n] for n in usable_columns(table.columns) if n not in others}
        numbers = {n for n, c in columns.items() if c.kind == "number" and c.n_distinct != 2}
        if [c.n_distinct for n, c in columns.items() if n not in numbers] == [2]:
            features = {n for n in (*numbers, *others) if n is not None}
            return replace(table, target=guess_target(table, features))
    return table


def cut_question(column: Column) -> Check:
    """The question that a number column poses when it is chosen as the class."""
    sentence = f"{quoted(column.name)} is continuous, so it needs a cut to make two classes."
    return Check(
        "cut", "question", (column.name,), sentence, (DataRemedy("Cut it", "--cut VALUE"),)
    )


def _option(flag: str, value: str) -> str:
    return f"--{flag} {shell_quoted(value)}"


def _columns_option(flag: str, names: Iterable[str]) -> str:
    cells = ('"' + name.replace('"', '""') + '"' if "," in name else name for name in names)
    return _option(flag, ",".join(cells))


def _questions(table: Table, target: int | None) -> Iterator[Check]:
    yield from _counts(table, target)
    if target is None:
        yield _class_column(table)


def _class_column(table: Table) -> Check:
    candidates = [table.columns[n] for n in class_candidates(table)]
    if not candidates:
        sentence = (
            f"No column of {quoted(table.name)} looks like a class, with 2 to {MAX_CLASSES} values."
        )
        cut = DataRemedy("Cut a number column in two", "--target COLUMN --cut VALUE")
        return Check("class_column", "question", (), sentence, (cut,))
    remedies = tuple(
        DataRemedy(
            f"Predict {quoted(column.name, 40)} ({describe_class_counts(column, 3)})",
            _option("target", column.name),
            {"roles": {column.name: "target"}},
        )
        for column in candidates[:_MAX_CANDIDATES]
    )
    sentence = f"Which column of {quoted(table.name)} is the class to predict?"
    if len(candidates) > _MAX_CANDIDATES:
        names = listed((quoted(column.name, 40) for column in candidates), _MAX_NAMED)
        sentence += f" The candidates, likeliest first, are {names}."
    return Check("class_column", "question", tuple(c.name for c in candidates), sentence, remedies)


def _possible_counts(table: Table, target: int | None) -> FoundCounts | None:
    found = None if table.counts else find_counts(table.columns)
    if not found or not (found.is_crossed or target in (None, *found.columns)):
        return None
    return None if found.columns == (target,) else found  # the user takes it for the class


def _one_case_each(positions: Sequence[int], names: Sequence[str]) -> DataRemedy:
    roles = dict.fromkeys((n + 1 for n in positions), "feature")
    return DataRemedy(
        "Treat each row as one case", _columns_option("keep", names), {"roles": roles}
    )


def _counts(table: Table, target: int | None) -> Iterator[Check]:
    if not (found := _possible_counts(table, target)):
        return
    names = tuple(table.columns[n].name for n in found.columns)
    if found.kind == "cases":
        total = np.nansum(table.columns[found.columns[0]].values)
        cases = f"{total:,.0f} cases in {counted(table.n_rows, 'row')}"
        what, label = f"{quoted(names[0])} may be a count of cases ({cases})", "Use it as counts"
    else:
        what = f"{listed(map(quoted, names))} may be counts of successes and {found.kind}"
        label = f"Use them as successes and {found.kind}"
    sentence = f"{what}. If so, fitting each row as one case would give wrong odds ratios."
    roles = roles_of(Counts(found.kind, found.columns))
    options = " ".join(_option(role, table.columns[n].name) for n, role in roles.items())
    use = DataRemedy(label, options, {"roles": {n + 1: role for n, role in roles.items()}})
    yield Check("counts", "question", names, sentence, (use, _one_case_each(found.columns, names)))


def _counts_in_use(table: Table) -> Iterator[Check]:
    if table.counts is None or table.cases is None:
        return
    kind, positions, is_stacked = table.counts
    names = tuple(table.columns[n].name for n in positions)
    size = f"{table.cases.sum():,} cases in {counted(table.n_rows // table.rows_per_group, 'row')}"
    sentence = f"{quoted(names[0])} gives the number of cases in each row: {size}."
    if is_stacked:
        names = names[0], table.columns[positions[1]].original_name
        sentence = f"{listed(map(quoted, names))} count the successes and {kind}: {size}."
    yield Check("counts", "note", names, sentence, (_one_case_each(positions, names),))


def _leaks(table: Table, task: Task, classes: Classes, labels: Indices) -> Iterator[Check]:
    pixels = pixel_columns(table)
    if not (leaks := find_leaks(table, [n for n in task.features if n not in pixels], labels)):
        return
    # A column that recodes the class is the leak, whatever else separates one of the classes.
    n_classes = len(classes.names)
    recodings = [each for each in leaks if table.columns[each.feature].n_distinct == n_classes > 2]
    leaks = recodings or leaks
    best, names = leaks[0], tuple(table.columns[leak.feature].name for leak in leaks)
    rest = classes.titles[0] if len(classes.names) == 2 else "the other classes"
    rows = f"{best.rows - best.errors:,} of {best.rows:,}" if best.errors else f"all {best.rows:,}"
    positive = classes.titles[best.label]
    sentence = f"{quoted(names[0])} alone separates {positive} from {rest} in {rows} rows"
    if len(names) > 1:
        sentence += f", and much the same holds for {listed(map(quoted, names[1:]), 3)}"
    sentence += (
        ". That is fine for something measured beforehand, but a leak if it is derived from the "
        "class or recorded after it."
    )
    leave_out = DataRemedy(
        f"Leave out {listed((quoted(name, 24) for name in names), 2)}",
        _columns_option("ignore", names),
        {"roles": dict.fromkeys(names, "ignored")},
    )
    has_others = len(leaks) < len(task.features)
    yield Check("leak", "warning", names, sentence, (leave_out,) if has_others else ())


def _repeated_rows(table: Table, task: Task, labels: Indices) -> Iterator[Check]:
    if task.drop_repeats:
        keep = DataRemedy("Keep every row", "", task={"drop_repeats": False})
        yield Check("repeated_rows", "note", (), "Only the first of equal rows is used.", (keep,))
        return
    columns = task.row_columns(table)
    # Rows with different names or dates are different cases, but a copy may have its own ID.
    names = [c for c in table.columns if c.kind == "text" and c.left_out != IDENTIFIER]
    repeats = count_heavy_repeats(columns, labels)
    if repeats and (not names or count_heavy_repeats(columns + names, labels)):
        sentence = (
            f"{repeats:,} of {table.n_rows:,} rows are repeats of an earlier row. Copies on both "
            "sides of the split inflate the test accuracy, and all copies shrink the p-values."
        )
        drop = DataRemedy("Keep one of each", "--drop-repeats", task={"drop_repeats": True})
        yield Check("repeated_rows", "warning", (), sentence, (drop,))


def _stray_classes(classes: Classes) -> Iterator[Check]:
    column = classes.column
    strays = stray_classes(column, classes.counts)
    strays = [level for level in strays if classes.counts[level] and level not in classes.kept]
    if strays:
        rows = counted(sum(classes.counts[level] for level in strays), "row")
        labels = listed((quoted(column.levels[level], 30) for level in strays), 3, "or")
        sentence = f"Left out {rows} where {quoted(column.name)} is {labels}, as a stray label."
        keep = DataRemedy(
            "Keep it as a class", _columns_option("classes", column.levels), task={"classes": None}
        )
        yield Check("stray_label", "note", (column.name,), sentence, (keep,))


def _rare_references(table: Table, task: Task) -> Iterator[Check]:
    references = dict(task.references)
    for n in task.features:
        column = table.columns[n]
        if column.kind != "category" or n in references or (column.n_distinct or 0) < 3:
            continue
        counts = level_counts(column)
        if 0 < counts[0] <= 2 and max(counts) >= 20:
            commonest = counts.index(max(counts))
            sentence = (
                f"The reference level of {quoted(column.name)} is {quoted(column.levels[0], 30)}, "
                f"which has only {counted(counts[0], 'row')}, so its odds ratios say little."
            )
            change = DataRemedy(
                f"Compare with {quoted(column.levels[commonest], 24)}",
                _option("reference", f"{column.name}={column.levels[commonest]}"),
                task={"references": (*task.references, (n, commonest))},
            )
            yield Check("rare_reference", "warning", (column.name,), sentence, (change,))


def _missing_codes(column: Column) -> Iterator[Check]:
    if found := {code: count for code, count in column.missing_codes.items() if count}:
        codes = listed((f"{short_number(c)} in {counted(n, 'row')}" for c, n in found.items()))
        sentence = f"In {quoted(column.name)}, {codes} is read as a code for a missing value."
        keep = DataRemedy("Keep it as a value", "--missing-codes none", {"missing_codes": ()})
        yield Check("missing_code", "note", (column.name,), sentence, (keep,))


def _suspected_code(known: Iterable[float], column: Column) -> Iterator[Check]:
    if not column.is_confirmed and (code := suspected_code(column)) is not None:
        text, rows = short_number(code), counted(int(np.sum(column.values == code)), "row")
        sentence = (
            f"In {quoted(column.name)}, {text} in {rows} stands apart from the other values. "
            "It is used as a number, but may be a code."
        )
        drop = DataRemedy(
            f"Read {text} as missing in every column",
            _option("missing-codes", ",".join(map(short_number, (code, *known)))),
            {"missing_codes": (code, *known)},
        )
        yield Check("extreme_value", "warning", (column.name,), sentence, (drop,))


def _censored_values(column: Column) -> Iterator[Check]:
    for text, count in column.missing_texts.items():
        if match := CENSORED.fullmatch(text):
            limit, is_low = float(match[2].replace(",", ".")), match[1][0] in "<≤"
            value = limit / 2 if is_low and limit > 0 else limit
            sentence = (
                f"{quoted(column.name)} is {quoted(text)} in {counted(count, 'row')}. These are "
                f"its {'lowest' if is_low else 'highest'} values, and they count as missing until "
                "a number takes their place."
            )
            use = DataRemedy(
                f"Read it as {short_number(value)}"
                + (", half the limit" if value != limit else ""),
                _option("replace", f"{text}={short_number(value)}"),
                {"replace": {text: value}},
            )
            yield Check("censored_values", "warning", (column.name,), sentence, (use,))


def _leading_zeros(column: Column) -> Iterator[Check]:
    if column.kind != "category" or column.is_confirmed or not column.n_distinct:
        return
    codes = [level for level in column.levels if LEADING_ZERO.fullmatch(level)]
    if codes and all(map(is_number, column.levels)):
        sentence = (
            f"{quoted(column.name)} has leading zeros, as in {quoted(codes[0])}, so it is read as "
            "a category of codes."
        )
        numbers = DataRemedy(
            "Read it as numbers",
            _columns_option("numeric", [column.name]),
            {"kinds": {column.name: "number"}},
        )
        yield Check("codes", "note", (column.name,), sentence, (numbers,))


def _na_labels(table: Table, columns: list[Column]) -> Iterator[Check]:
    # A file that writes NA among its numbers means "missing" by it, except among such as EU.
    is_usual = any(c.kind == "number" and "NA" in c.missing_texts for c in table.columns)
    for column in columns:
        count = column.missing_texts.get("NA", 0) if column.kind == "category" else 0
        if count and (not is_usual or all(level.isupper() for level in column.levels)):
            sentence = (
                f'{quoted(column.name)} holds "NA" in {counted(count, "row")}, which is read as '
                "missing but could be a label."
            )
            keep = DataRemedy(
                "Keep NA as a label",
                _columns_option("keep-na", [column.name]),
                {"keep_na": (column.name,)},
            )
            yield Check("na_label", "warning", (column.name,), sentence, (keep,))


def _few_whole_values(features: list[Column]) -> Iterator[Check]:
    names = tuple(
        column.name
        for column in features
        if column.kind == "number"
        and not column.is_confirmed
        and column.is_whole
        and 3 <= (column.n_distinct or 0) <= min(_MAX_CATEGORY_VALUES, len(column.values) / 5)
    )
    if names:
        verb, they = ("has", "it") if len(names) == 1 else ("have", "each")
        sentence = (
            f"{listed(map(quoted, names), _MAX_REMEDIES)} {verb} only a few whole values, and "
            f"{they} gets one slope. Numbers that are codes should be a category."
        )
        remedies = tuple(
            DataRemedy(
                f"Make {quoted(name, 24)} a category",
                _columns_option("categorical", [name]),
                {"kinds": {name: "category"}},
            )
            for name in names[:_MAX_REMEDIES]
        )
        yield Check("few_values", "note", names, sentence, remedies)
