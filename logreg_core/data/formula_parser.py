"""The one parser of formulas and conditions. It builds a tree, and never runs the text as code.

A column's name may hold spaces and signs, so the longest name that matches is taken. Any name or
label can also be written in quotes.
"""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NoReturn

from logreg_core.data.formula import (
    AND,
    COMPARISON,
    COMPARISONS,
    FUNCTIONS,
    NEGATION,
    NOT,
    OPERATIONS,
    OR,
    POWER,
    PRODUCT,
    SUM,
    Formula,
    Label,
    Operand,
    Variable,
)
from logreg_core.data.labels import is_number, label_key, tidy
from logreg_core.data.table import Column, Table
from logreg_core.errors import InputError
from logreg_core.formatting import listed, quoted

MAX_PARTS = 200  # names, numbers and brackets in one formula
_MAX_UNQUOTED_LEVELS = 5000
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?(?!\w)")
_QUOTED = re.compile(r""""((?:[^"]|"")*)"|'([^']*)'|`([^`]*)`|“([^”]*)”""")
_WORD = re.compile(r"[^\s()&|,]+")
_NAME = re.compile(r"\w[\w.]*")
_AFTER_OPERAND = re.compile(r"\s*($|[-−+*×:/^<>=≠≤≥!&|,)]|(and|or|in)\b)", re.IGNORECASE)
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d.*)?")
# Each way to write an operator, longest first → its operation.
_SPELLINGS = {
    OR: {"or": "or", "||": "or", "|": "or"},
    AND: {"and": "and", "&&": "and", "&": "and"},
    COMPARISON: {"<>": "!=", **{sign: sign for sign in COMPARISONS}}
    | {"=": "==", "≠": "!=", "≤": "<=", "≥": ">="},
    SUM: {"+": "+", "-": "-", "−": "-"},
    PRODUCT: {"*": "*", "×": "*", ":": "*", "/": "/"},
}
_NOT_COUNTS = "It cannot use the trials or failures of a group. Use another column."
_PREFIXES = "not", "!", "-", "−", "("
_FUNCTION_NAMES = {"ln": "log", **{name: name for name in (*FUNCTIONS, "missing")}}


def parse_factors(table: Table, text: str) -> list[Formula | Variable]:
    """Parse a feature: one formula, or the factors of an interaction that has a category in it."""
    parser = _Parser(table, text, "a feature")
    if isinstance(whole := parser.parse(), Formula) and not whole.sources:
        parser = _Parser(table, text, "a feature", numbers_are_names=True)  # as in 2019/2020
        whole = parser.parse()
    factors = _factors_of(whole)
    if not any(map(parser.is_category, factors)):
        factors = [whole]
    elif any(isinstance(each, float) for each in factors):
        parser.fail("A category can be multiplied by a column, but not by a number.")
    checked = [each for each in factors if isinstance(each, Formula | Variable)]
    for formula in (each for each in checked if isinstance(each, Formula)):
        parser.check(formula)
    if not checked or (len(checked) == 1 and isinstance(whole, Variable)):
        parser.fail("Write a formula such as a/b, a*b, log(a + 1), a^2 or a > 10.")
    return checked


def parse_condition(table: Table, text: str) -> Formula:
    """Parse a condition on a table's rows, such as `Year == 2005 and Sex != male`."""
    parser = _Parser(table, text, "a condition")
    condition = parser.parse()
    if not (isinstance(condition, Formula) and condition.is_condition):
        parser.fail("It needs a comparison, with ==, !=, <, <=, > or >=.")
    parser.check(condition)
    return condition


def as_typed(formula: Formula | Variable, table: Table) -> str:
    """A formula or a column as text that parses to the same thing."""

    def in_quotes(text: str) -> str:
        return '"' + text.replace('"', '""') + '"'

    def literal(text: str) -> str:
        is_plain = re.fullmatch(r"[^\W\d]\w*", text) and text.lower() not in OPERATIONS
        return text if is_plain else in_quotes(text)

    names = [literal(column.name) for column in table.columns]
    if isinstance(formula, Variable):
        return names[formula.column]
    plain = formula.format(names, lambda text: text if _NUMBER.fullmatch(text) else literal(text))
    with suppress(InputError):
        if _Parser(table, plain, "").parse() == formula:
            return plain
    # Some of it reads as a longer name, as "a + b" does if a column is called that.
    return formula.format([in_quotes(column.name) for column in table.columns], in_quotes)


def _factors_of(operand: Operand) -> list[Operand]:
    if isinstance(operand, Formula) and operand.operation == "*":
        return [factor for each in operand.operands for factor in _factors_of(each)]
    return [operand]


class _Parser:
    """A recursive-descent parser of one text, against one table's columns."""

    def __init__(
        self, table: Table, text: str, purpose: str, numbers_are_names: bool = False
    ) -> None:
        self._columns, self._text, self._purpose = table.columns, tidy(str(text)), purpose
        self._numbers_are_names = numbers_are_names
        self._stacked_cases = table.count_column if table.rows_per_group > 1 else None
        self._at = self._parts = 0

    def parse(self) -> Operand:
        whole = self._expression(OR)
        if self._rest:
            self.fail(f"It goes wrong at {quoted(self._rest, 20)}.")
        return whole

    def fail(self, why: str) -> NoReturn:
        raise InputError(f"Cannot make {self._purpose} of {quoted(self._text)}. {why}")

    def is_category(self, operand: Operand) -> bool:
        return isinstance(operand, Variable) and self._columns[operand.column].kind != "number"

    def check(self, formula: Formula) -> None:
        """Refuse a formula of no column, or one that computes with a category."""
        if not formula.sources:
            self.fail("It names no column. A name that is a number goes in double quotes.")
        if self._stacked_cases in formula.sources:  # it would judge half of a group at a time
            self.fail(_NOT_COUNTS)

        def check_operand(operand: Operand, parent: Formula) -> Operand:
            is_compared = isinstance(parent.operands[-1], Label) or parent.operation == "missing"
            if isinstance(operand, Variable) and self.is_category(operand) and not is_compared:
                column = self._columns[operand.column]
                example = f"{column.name} == {next(iter(column.levels), 'a')}"
                self.fail(
                    f"{quoted(column.name)} is a category, so it can only be multiplied by another "
                    f"column, or compared, as in {quoted(example)}."
                )
            return operand

        formula.mapped(check_operand)

    @property
    def _rest(self) -> str:
        return self._text[self._at :].lstrip()

    def _skip(self, length: int) -> None:
        self._at = len(self._text) - len(self._rest) + length

    def _take(self, spellings: Iterable[str]) -> str | None:
        """Consume and return the first of the spellings that comes next, if any does."""
        rest = self._rest
        found = next((each for each in spellings if _begins_with(rest, each)), None)
        self._skip(len(found or ""))
        return found

    def _expect(self, sign: str) -> None:
        if not self._take([sign]):
            self.fail(f"It lacks a {quoted(sign)}.")

    def _count_part(self) -> None:
        self._parts += 1
        if self._parts > MAX_PARTS:
            self.fail(f"The limit is {MAX_PARTS} names, numbers and brackets.")

    def _expression(self, precedence: int) -> Operand:
        """Parse operations that bind at least as tightly as `precedence`."""
        self._count_part()
        if precedence <= NOT and self._column_next() is None and self._take(["not", "!"]):
            left: Operand = self._logical("not", self._expression(NOT))
        elif self._column_next() is None and self._take(["-", "−"]):
            inner = self._expression(NEGATION)
            left = -inner if isinstance(inner, float) else Formula("negative", (inner,))
        else:
            left = self._atom()
        while (extended := self._extended(left, precedence)) is not None:
            left = extended
        return left

    def _extended(self, left: Operand, precedence: int) -> Operand | None:
        """Apply the next operator to `left`, unless it binds less tightly than `precedence`."""
        if precedence <= POWER and self._take(["^", "**"]):
            return Formula("^", (left, self._expression(NEGATION)))
        if precedence <= COMPARISON and self._take(["in"]):
            return self._any_of(left)
        for level, spellings in _SPELLINGS.items():
            if level >= precedence and (sign := self._take(spellings)):
                if level == COMPARISON:
                    return self._compared(left, spellings[sign])
                right = self._expression(level + 1)
                if level in (OR, AND):
                    return self._logical(spellings[sign], left, right)
                return Formula(spellings[sign], (left, right))
        return None

    def _logical(self, operation: str, *operands: Operand) -> Formula:
        if not all(isinstance(each, Formula) and each.is_condition for each in operands):
            self.fail(f"{quoted(operation)} takes whole comparisons, as in a > 1 or a < -1.")
        return Formula(operation, operands)

    def _any_of(self, left: Operand) -> Formula:
        self._expect("(")
        found = self._compared(left, "==")
        while self._take([","]):
            self._count_part()  # as it would count if it were written out with "or"
            found = Formula("or", (found, self._compared(left, "==")))
        self._expect(")")
        return found

    def _compared(self, left: Operand, sign: str) -> Formula:
        if isinstance(left, Variable) and self.is_category(left):
            return Formula(sign, (left, self._label(self._columns[left.column], sign)))
        formula = Formula(sign, (left, self._expression(COMPARISON + 1)))
        if self._take(_SPELLINGS[COMPARISON]):
            self.fail("Write a range as two comparisons, such as a > 1 and a < 5.")
        return formula

    def _label(self, column: Column, sign: str) -> Label:
        self._count_part()
        levels = column.levels
        text = self._quoted() if _QUOTED.match(self._rest) else None
        if text is None:
            known = levels if len(levels) <= _MAX_UNQUOTED_LEVELS else ()
            word = _WORD.match(self._rest)
            begun = (each for each in known if _begins_with(self._rest, each))
            text = self._rest[: max([word.end() if word else 0, *map(len, begun)])]
            self._skip(len(text))
        if sign in ("==", "!="):
            if (level := column.level_named(text)) is None:
                names = listed(map(quoted, levels[:100]))
                self.fail(f"{quoted(column.name)} has no level {quoted(text)}, only {names}.")
            return Label(levels[level], (level,))
        levels = column.original_levels or levels  # new names leave the order as it was
        if all(map(is_number, (text, *levels))):
            keys = [float(label_key(each)) for each in levels]
            holds = COMPARISONS[sign](keys, float(label_key(text)))
        elif all(map(_ISO_DATE.fullmatch, (text, *levels))):
            holds = COMPARISONS[sign]([each[: len(text)] for each in levels], text)
        else:
            self.fail(
                f"Only numbers, and dates such as 2024-12-31, have an order. Compare "
                f"{quoted(column.name)} with ==, != or in (a, b)."
            )
        return Label(text, tuple(holds.nonzero()[0].tolist()))

    def _quoted(self) -> str:
        match = _QUOTED.match(self._rest)
        assert match is not None
        self._skip(match.end())
        return match[1].replace('""', '"') if match[1] is not None else match[match.lastindex or 0]

    def _column_next(self) -> int | None:
        """The column with the longest name that comes next, preferring one in the same case.

        A name that no operator follows is the last choice, so a*b is a product beside "a*".
        """
        rest = self._rest
        matches = [
            (
                bool(_AFTER_OPERAND.match(rest, len(column.name))),
                len(column.name),
                rest.startswith(column.name),
                n,
            )
            for n, column in enumerate(self._columns)
            if _begins_with(rest, column.name)
            and (self._numbers_are_names or not _NUMBER.fullmatch(column.name))
            and not (column.formula or len(column.name) == len(self._text))
        ]
        if not matches:
            return None
        is_operand, length, _, n = max(matches)
        return n if is_operand or rest[:length].lower() not in _PREFIXES else None

    def _atom(self) -> Operand:
        rest, column = self._rest, self._column_next()
        name, number = _NAME.match(rest), _NUMBER.match(rest)
        length = 0 if column is None else len(self._columns[column].name)
        is_call = name and name.end() >= length and rest[name.end() :].lstrip().startswith("(")
        if name and is_call and name[0].lower() in _FUNCTION_NAMES:
            self._skip(name.end())
            return Formula(_FUNCTION_NAMES[name[0].lower()], (self._in_brackets(),))
        if column is not None:
            self._skip(length)
            return Variable(column)
        if rest.startswith("("):
            return self._in_brackets()
        if number and math.isfinite(float(number[0])):
            self._skip(number.end())
            return float(number[0])
        if _QUOTED.match(rest):
            return self._column_named(self._quoted())
        if name and is_call:
            self.fail(f"The functions are {listed(_FUNCTION_NAMES, 12)}, not {quoted(name[0])}.")
        if not name:
            self.fail(f"It goes wrong at {quoted(rest, 20)}." if rest else "It ends too soon.")
        self._skip(name.end())
        return self._column_named(name[0])

    def _in_brackets(self) -> Operand:
        self._expect("(")
        inner = self._expression(OR)
        self._expect(")")
        return inner

    def _column_named(self, name: str) -> Operand:
        names = [column.name for column in self._columns]
        folded = [each.casefold() for each in names]
        if name.casefold() not in folded:
            cases = None if self._stacked_cases is None else self._columns[self._stacked_cases]
            if cases and cases.original_name.casefold() == name.casefold():
                self.fail(_NOT_COUNTS)
            known = listed(map(quoted, names), most=12)
            self.fail(f"There is no column {quoted(name)}. The columns are {known}.")
        n = names.index(name) if name in names else folded.index(name.casefold())
        return self._columns[n].formula or Variable(n)


def _begins_with(text: str, start: str) -> bool:
    """Whether `text` begins with `start`, in any case, and not in the middle of a word."""
    if not start or text[: len(start)].casefold() != start.casefold():
        return False
    return not re.fullmatch(r"\w\w", text[len(start) - 1 : len(start) + 1])
