"""A saved file may have come from anywhere, so each value is checked as it is taken."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

Value = TypeVar("Value")


def require(condition: object) -> None:
    if not condition:
        raise ValueError("not what a saved experiment holds")


def of_type(kind: type[Value], value: Any) -> Value:
    require(type(value) is kind)
    result: Value = value
    return result


def text(value: Any) -> str:
    return of_type(str, value).encode().decode()  # which half of a surrogate pair fails


def number(value: Any) -> float:
    require(type(value) in (int, float) and math.isfinite(value))
    return float(value)


def count(value: Any, below: float = 2**53) -> int:
    require(0 <= of_type(int, value) < below)
    return int(value)


def item_at(items: Sequence[Value], place: Any) -> Value:
    return items[count(place, len(items))]
