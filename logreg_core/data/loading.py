"""From any source to a Table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, Unpack, get_args

from logreg_core.data.datasets import BUILT_IN, CANVAS, SHAPES, empty_canvas, generate, stored_table
from logreg_core.data.features import without_added_features
from logreg_core.data.in_memory import read_in_memory
from logreg_core.data.missing_codes import parse_missing_codes, with_missing_codes
from logreg_core.data.readers import import_polars
from logreg_core.data.roles import with_overrides
from logreg_core.data.source import (
    ColumnName,
    CountRole,
    DetectedFormat,
    Kind,
    Origin,
    Pasted,
    ReadOptions,
    Role,
    Shape,
    Source,
)
from logreg_core.data.table import Table
from logreg_core.data.target import guess_target
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import quoted


class LoadOptions(TypedDict, total=False):
    """The keyword options of `load`, which are fields of `ReadOptions`."""

    encoding: str | None
    separator: str | None
    decimal: str | None
    header_row: int | None
    sheet: ColumnName | None
    skip_bad_lines: bool
    labels_as_typed: bool
    keep_na: Sequence[ColumnName]
    missing_codes: str | float | Iterable[float] | None
    replace: Mapping[str, float]
    kinds: Mapping[Any, Kind]
    roles: Mapping[Any, Role]


def load(source: object, y: object = None, **overrides: Unpack[LoadOptions]) -> Table:
    """Read a file, a built-in table or data in memory, whose labels may be given apart as `y`."""
    if unknown := sorted(overrides.keys() - {each.name for each in fields(ReadOptions)}):
        raise InputError(f"load has no option {quoted(unknown[0])}.")
    for name in ("kinds", "roles", "replace"):
        if not isinstance(overrides.get(name, {}), Mapping):
            raise InputError(f"{name} takes a dict.")
    codes = parse_missing_codes(overrides.get("missing_codes"))
    given: dict[str, Any] = {**overrides, "missing_codes": codes}
    options = ReadOptions(**given)
    if not isinstance(source, Source | PathLike):
        return read_in_memory(source, options, y)
    if y is not None:
        raise InputError("y goes with data in memory. For a file, name the class with target.")
    return read(Path(source) if isinstance(source, PathLike) else source, options)


def changed_read_options(table: Table, changes: Mapping[str, Any]) -> ReadOptions:
    """The options that a table was read with, and these on top. Columns are given by position."""
    read_options = table.origin.read_options if table.origin else ReadOptions()
    own = len(without_added_features(table).columns)

    def by_position(name: str) -> dict[Any, Any]:
        pairs = (*getattr(read_options, name).items(), *changes.get(name, {}).items())
        return {n + 1: value for column, value in pairs if (n := table.find(column)) < own}

    roles = by_position("roles")
    new = {table.find(name) + 1: role for name, role in changes.get("roles", {}).items()}
    replaced = {"target"} if {"target", "successes"} & {*new.values()} else set()
    count_columns = {n + 1 for n in table.counts.columns} if table.counts else set()
    if count_columns & new.keys() or {*new.values()} & {*get_args(CountRole)}:
        replaced |= {*get_args(CountRole)}
    roles = {n: role for n, role in roles.items() if n in new or role not in replaced}
    return replace(
        read_options,
        kinds=by_position("kinds"),
        roles=roles,
        keep_na=(*read_options.keep_na, *changes.get("keep_na", ())),
        missing_codes=changes.get("missing_codes", read_options.missing_codes),
        replace={**read_options.replace, **changes.get("replace", {})},
    )


def with_kinds_and_roles(table: Table, changes: Mapping[str, Any]) -> Table:
    """The table with other `kinds` or `roles`, without reading its file again."""
    origin = table.origin and replace(
        table.origin, read_options=changed_read_options(table, changes)
    )
    return replace(with_overrides(table, ReadOptions(**changes)), origin=origin)


def read(
    source: Source,
    read_options: ReadOptions,
    detected_format: DetectedFormat | None = None,
    on_progress: ProgressCallback = lambda progress: None,
) -> Table:
    """Read any source into a table, with default roles and then the user's overrides."""
    detected_format = detected_format or DetectedFormat()
    if source == CANVAS:
        return replace(empty_canvas(), origin=Origin(source, read_options, detected_format))
    if isinstance(source, str) and source in SHAPES:
        source = Shape(source)
    if isinstance(source, Shape):
        table = generate(source)
    elif isinstance(source, str) and source in BUILT_IN:
        table = stored_table(source)
    else:
        import_polars()
        from logreg_core.data.readers.reader import read_table

        source = source if isinstance(source, Pasted) else Path(source)
        table = read_table(source, read_options, detected_format, on_progress)
    # A built-in table, which comes with its class column, has no codes to detect.
    if read_options.missing_codes or table.target is None or table.is_users_own:
        table = with_missing_codes(table, read_options.missing_codes)
    if table.target is None:
        table = replace(table, target=guess_target(table))
    return replace(
        with_overrides(table, read_options), origin=Origin(source, read_options, detected_format)
    )
