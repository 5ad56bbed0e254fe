"""Formulas and conditions on a table's columns, as trees that are evaluated with NumPy.

A comparison is 1 where it holds, 0 where it does not, and NaN where a value is missing.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from logreg_core.arrays import Vector
from logreg_core.formatting import short_number

# How tightly each kind of operation binds its operands.
OR, AND, NOT, COMPARISON, SUM, PRODUCT, NEGATION, POWER, CALL = range(9)


class Operation(NamedTuple):
    """How an operation is written, with {} for each operand, and how it is computed."""

    template: str
    precedence: int
    function: Callable[..., Any]


def _comparison(sign: str, compare: Callable[..., Any]) -> Operation:
    def function(a: Vector, b: Vector) -> Vector:
        return np.where(np.isnan(a) | np.isnan(b), np.nan, compare(a, b))

    return Operation(f"{{}} {sign} {{}}", COMPARISON, function)


COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "<": np.less,
    ">": np.greater,
}
FUNCTIONS = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
}
# Saved files name an operation by its key.
OPERATIONS = {
    # As in SQL, "true or missing" is true, and "false and missing" is false.
    "or": Operation("{} or {}", OR, lambda a, b: np.where((a == 1) | (b == 1), 1.0, a + b)),
    "and": Operation("{} and {}", AND, lambda a, b: np.where((a == 0) | (b == 0), 0.0, a * b)),
    "not": Operation("not {}", NOT, lambda a: 1 - a),
    **{sign: _comparison(sign, compare) for sign, compare in COMPARISONS.items()},
    "+": Operation("{} + {}", SUM, np.add),
    "-": Operation("{} - {}", SUM, np.subtract),
    "*": Operation("{} * {}", PRODUCT, np.multiply),
    "/": Operation("{} / {}", PRODUCT, np.divide),
    "negative": Operation("-{}", NEGATION, np.negative),
    "^": Operation("{}^{}", POWER, lambda a, b: np.where(np.isnan(a + b), np.nan, np.power(a, b))),
    **{name: Operation(f"{name}({{}})", CALL, function) for name, function in FUNCTIONS.items()},
    "missing": Operation("missing({})", CALL, lambda a: np.isnan(a).astype(float)),
}


@dataclass(frozen=True)
class Variable:
    """A column of the table, as an operand."""

    column: int


@dataclass(frozen=True)
class Label:
    """The text that a category is compared with, and the levels that equal it.

    After <, <=, > or >=, they are the levels for which the comparison holds.
    """

    text: str
    levels: tuple[int, ...]


@dataclass(frozen=True)
class Formula:
    """One operation, on columns, constants and other formulas."""

    operation: str
    operands: tuple["Operand", ...]

    @cached_property
    def sources(self) -> tuple[int, ...]:
        """The columns that the formula uses, in order of appearance."""
        return tuple(dict.fromkeys(each.column for each in self._variables()))

    @property
    def is_condition(self) -> bool:
        """Whether every value is true, false or missing."""
        return OPERATIONS[self.operation].precedence <= COMPARISON or self.operation == "missing"

    @property
    def is_interaction(self) -> bool:
        """Whether it is the product of two different columns."""
        return (
            self.operation == "*"
            and len({each for each in self.operands if isinstance(each, Variable)}) == 2
        )

    def evaluate(self, values: Mapping[int, Vector]) -> Vector:
        """The formula's value for each row, or NaN where it has none, as for log(0)."""
        operands = [_value_of(each, values) for each in self.operands]
        if isinstance(label := self.operands[-1], Label):
            holds = np.isin(operands[0], label.levels, invert=self.operation == "!=")
            return np.where(np.isnan(operands[0]), np.nan, holds)
        with np.errstate(all="ignore"):
            result = OPERATIONS[self.operation].function(*operands)
        return np.where(np.isfinite(result), result, np.nan)

    def format(self, names: Sequence[str], label_text: Callable[[str], str] = str) -> str:
        """The formula as text, with brackets only where they are needed."""
        template, precedence, _ = OPERATIONS[self.operation]

        def text_of(position: int, operand: Operand) -> str:
            if isinstance(operand, Variable):
                return names[operand.column]
            if isinstance(operand, Label):
                return label_text(operand.text)
            if isinstance(operand, Formula):
                text = operand.format(names, label_text)
                own = OPERATIONS[operand.operation].precedence
            else:
                text, own = _exact_text(operand), NEGATION if operand < 0 else CALL
            is_grouped = position > 0 or precedence in (POWER, COMPARISON)
            needs_brackets = own < precedence or (own == precedence and is_grouped)
            return f"({text})" if needs_brackets and precedence != CALL else text

        return template.format(*(text_of(n, each) for n, each in enumerate(self.operands)))

    def mapped(self, change: Callable[["Operand", "Formula"], "Operand"]) -> "Formula":
        """A copy with each column, label and constant replaced by `change(it, its formula)`."""
        operands = (
            each.mapped(change) if isinstance(each, Formula) else change(each, self)
            for each in self.operands
        )
        return Formula(self.operation, tuple(operands))

    def _variables(self) -> Iterator[Variable]:
        for operand in self.operands:
            if isinstance(operand, Formula):
                yield from map(Variable, operand.sources)
            elif isinstance(operand, Variable):
                yield operand


Operand = Formula | Variable | Label | float


def _exact_text(number: float) -> str:
    """A constant with all its digits, since a timestamp has more than `short_number` keeps."""
    text = short_number(number)
    return text if float(text) == number else repr(number).removesuffix(".0")


def _value_of(operand: Operand, values: Mapping[int, Vector]) -> Vector:
    if isinstance(operand, Formula):
        return operand.evaluate(values)
    if isinstance(operand, Variable):
        return values[operand.column]
    return np.array(np.nan if isinstance(operand, Label) else operand)
