"""Which spellings are the same label, and the order that labels come in."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from logreg_core.arrays import Indices, Vector

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+|\d*,(?!\d{3}$)\d+)([eE][+-]?\d{1,3})?", re.ASCII)

LabelKey = tuple[int, Decimal, tuple[str | int, ...]]


def tidy(text: str) -> str:
    """One Unicode form, on one line, with no outer spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def label_key(label: str) -> LabelKey:
    """Equal for labels that differ by case, spaces, Unicode form, a last full stop or 1 and 1.0.

    Numbers sort by value and before words, and "size 2" sorts before "size 10".
    """
    text = unicodedata.normalize("NFKC", tidy(label)).casefold()
    if _NUMBER.fullmatch(text):
        return 0, Decimal(text.replace(",", ".")), ()
    parts = re.split(r"([1-9][0-9]{0,17})", text.removesuffix(".") or text)
    return 1, Decimal(0), tuple(int(part) if n % 2 else part for n, part in enumerate(parts))


def merge_spellings(
    spellings: Sequence[str], counts: Indices | Sequence[int]
) -> tuple[tuple[str, ...], Vector]:
    """Sorted levels, each in its commonest spelling, and the level of each given spelling."""
    keys = [label_key(spelling) for spelling in spellings]
    names: dict[LabelKey, str] = {}
    for n in sorted(range(len(keys)), key=lambda n: (-counts[n], len(spellings[n]), spellings[n])):
        names.setdefault(keys[n], tidy(spellings[n]))
    position = {key: n for n, key in enumerate(sorted(names))}
    return tuple(names[key] for key in position), np.array([position[k] for k in keys], float)
