"""What a file declares about a column: its kind, role, value labels and missing values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from logreg_core.arrays import Vector
from logreg_core.data.labels import event_last, label_key, merge_spellings, tidy
from logreg_core.data.readers.spellings import MISSING
from logreg_core.data.source import MAX_TERMS, Kind
from logreg_core.data.table import Column


@dataclass(frozen=True)
class Declared:
    """One column's declaration. The default declares nothing."""

    kind: Kind | None = None
    labels: Mapping[str, str] = field(default_factory=dict)  # for each code, in the levels' order
    missing: Sequence[
        str
    ] = ()  # the codes declared missing, whose cells are null, and their labels
    missing_ranges: tuple[tuple[float, float], ...] = ()
    is_class: bool = False
    left_out: str = ""

    @property
    def coding(self) -> dict[str, str]:
        """The value of `Column.coding`."""
        labels = {code: label for code, label in self.labels.items() if code != label}
        return labels | dict.fromkeys(self.missing, "")


def category_of(levels: Sequence[str]) -> Declared:
    """The declaration of a category whose cells hold these levels."""
    return Declared("category", {level.strip(): tidy(level) for level in levels if level.strip()})


def distinct_labels(labels: Mapping[str, str]) -> dict[str, str]:
    """The labels that are not blank, with the code added to any that two codes share."""
    tidied = {code: text for code, label in labels.items() if (text := tidy(label))}
    uses = Counter(tidied.values())
    return {code: text if uses[text] == 1 else f"{text} ({code})" for code, text in tidied.items()}


def as_texts(cells: pl.Series) -> pl.Series:
    """Cells as text, with whole numbers written without a decimal point."""
    texts = cells.cast(pl.String)
    return texts.str.strip_suffix(".0") if cells.dtype.is_float() else texts


def _label_of_each(texts: pl.Series, labels: Mapping[str, str]) -> dict[str, str]:
    """The label of each text that has one. The text 1.0 is the code 1."""
    alike = {label_key(code): label for code, label in labels.items()}
    spellings = texts.drop_nulls().unique() if labels else ()
    found = ((text, labels.get(text, alike.get(label_key(text)))) for text in spellings)
    return {text: label for text, label in found if label is not None}


def _replaced(texts: pl.Series, labels: Mapping[str, str]) -> pl.Series:
    return texts.replace(labels).replace("", None) if labels else texts


def declared_category(name: str, cells: pl.Series, declared: Declared) -> Column | None:
    """A column of labels in their declared order, or None if it has too many to be a category."""
    texts = as_texts(cells)
    if texts.n_unique() > MAX_TERMS:
        return None
    labels = _label_of_each(texts, declared.labels)
    tally = texts.drop_nulls().alias("text").value_counts().iter_rows()
    others = {text: n for text, n in tally if text not in labels and text.lower() not in MISSING}
    undeclared, places = merge_spellings(list(others), list(others.values()), name)
    used = {*labels.values()}
    levels = [each for each in dict.fromkeys(declared.labels.values()) if each in used]
    levels += [each for each in undeclared if each not in used]
    labels |= {text: undeclared[int(place)] for text, place in zip(others, places, strict=True)}
    if cells.dtype.is_numeric() and declared.coding:  # a code with no label keeps its place
        levels = list(dict.fromkeys(labels[code] for code in sorted(labels, key=float)))
    if len(levels) == 2:  # surveys code 1 = yes and 2 = no
        levels = list(event_last(levels, name))
    position = {level: n for n, level in enumerate(levels)}
    values = texts.replace_strict(
        list(labels), [position[n] for n in labels.values()], default=None, return_dtype=pl.Float64
    )
    return Column(name, "category", values.to_numpy(), tuple(levels), is_confirmed=True)


def labelled(cells: pl.Series, declared: Declared) -> pl.Series:
    """A category's cells with each code replaced by its label. Other cells stay as they are."""
    if declared.kind != "category" or not declared.coding:
        return cells
    texts = as_texts(cells)
    return _replaced(texts, _label_of_each(texts, declared.labels))


def coded_like(known: Column, cells: pl.Series, declared: Declared) -> pl.Series:
    """A new file's cells as `known` has them, whichever of the two holds codes or labels."""
    if not (known.coding or known.missing_ranges or declared.coding):
        return cells
    texts = as_texts(cells)
    own = _label_of_each(texts, declared.labels)
    if known.kind == "number":
        codes = {label: code for code, label in known.coding.items() if label}
        missing = {code: "" for code, label in known.coding.items() if not label}
        numbers = _replaced(texts, _label_of_each(texts, codes | missing))
        for low, high in known.missing_ranges:
            is_gone = numbers.str.strip_chars().cast(pl.Float64, strict=False).is_between(low, high)
            numbers = numbers.set(is_gone.fill_null(False), None)
        return numbers.cast(cells.dtype, strict=False)
    levels = {label_key(level) for level in (*known.levels, *known.original_levels)}
    as_levels = {text for text in texts.drop_nulls().unique() if label_key(text) in levels}
    as_codes = _label_of_each(texts, known.coding)
    # Labels can be numbers too. Then the reading that explains more of the column is taken.
    if len(as_codes) <= len(as_levels):
        as_codes = {text: label for text, label in as_codes.items() if text not in as_levels}
    for text in as_levels & own.keys():  # the model may have been trained on the bare codes
        if label_key(own[text]) not in levels and known.coding.get(text, own[text]) == own[text]:
            del own[text]
    return _replaced(texts, as_codes | own)


def values_coded_like(known: Column, values: Vector | list[str | None]) -> list[Any]:
    """`coded_like` for Python values, which declare nothing themselves."""
    dtype = pl.String if isinstance(values, list) else pl.Float64
    return coded_like(known, pl.Series(values, dtype=dtype, nan_to_null=True), Declared()).to_list()
